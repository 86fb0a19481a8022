"""The loss on each example's answer. Prompts, pictures and padding carry none."""

from collections.abc import Mapping
from typing import Any

import torch

from folkways.training.batches import NO_LOSS


def answer_losses(network: Any, group: Mapping[str, Any], can_limit_logits: bool) -> Any:
    """Compute each example's mean cross-entropy, so that a long answer weighs as a short one."""
    tensors = dict(group)
    targets = tensors.pop("targets")  # (examples, tokens)
    positions = (targets != NO_LOSS).any(dim=0).nonzero().flatten()
    if can_limit_logits:  # those of every token and word would fill the memory
        logits = network(**tensors, logits_to_keep=positions, use_cache=False).logits
    else:
        logits = network(**tensors, use_cache=False).logits[:, positions]
    targets = targets[:, positions].to(logits.device)  # (examples, positions)
    losses = torch.nn.functional.cross_entropy(
        logits.float().transpose(1, 2), targets, ignore_index=NO_LOSS, reduction="none"
    )
    return losses.sum(dim=1) / (targets != NO_LOSS).sum(dim=1)
