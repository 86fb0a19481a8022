"""What would make a local model's reply look right and mean nothing."""

import math
from typing import Any

import torch

from folkways.core.reply import Finish, Reply
from folkways.core.request import Request

VERSION = 2
"""Marks the replies that were checked as below. Version 0.1 checked and marked none."""
_STRETCHING = ("linear", "dynamic", "yarn")


class UnsoundError(ValueError):
    """A request has no reply that could be trusted."""


def context_length(config: Any) -> float:
    """Count the tokens that a model can attend to. transformers runs on past them."""
    text = config.get_text_config()
    length = getattr(text, "max_position_embeddings", None) or math.inf
    rope = getattr(text, "rope_parameters", None) or {}
    is_stretched = rope.get("rope_type") in _STRETCHING
    if is_stretched and rope.get("original_max_position_embeddings", length) == length:
        return float(length * (rope.get("factor") or 1))
    return length


def require_room(prompt_length: int, config: Any) -> None:
    if prompt_length >= (length := context_length(config)):
        raise UnsoundError(
            f"the prompt has {prompt_length:,} tokens, and the model's context holds "
            f"{length:,.0f}. Lower --frames or --max-side, or shorten the text"
        )


def require_numbers(logits: Any) -> None:
    """Raise for NaN or infinite logits, whose largest would be the first token."""
    if not torch.isfinite(logits.amax(dim=-1)).all():
        raise UnsoundError(
            "the model's logits are not numbers (NaN). In float16 that is an overflow, so pass "
            "--dtype bfloat16 or float32. Otherwise its weights are damaged"
        )


def forget_positions(network: Any) -> None:
    """Clear what Qwen-VL keeps of the last picture, which would shift the next prompt."""
    if hasattr(network.base_model, "rope_deltas"):
        network.base_model.rope_deltas = None


def may_be_unsound(request: Request, reply: Reply, config: Any) -> bool:
    """Whether a stored reply that was never checked shows signs of one of these faults."""
    if (reply.version or 1) >= VERSION:
        return False
    rope = getattr(config.get_text_config(), "rope_parameters", None) or {}
    keeps_positions = "mrope_section" in rope or config.model_type.endswith("_vl")
    is_shifted = keeps_positions and bool(request.choices) and not request.media
    is_too_long = (reply.input_tokens or 0) + (reply.output_tokens or 0) > context_length(config)
    has_nan = any(map(math.isnan, (reply.logprobs or {}).values()))
    # From its first NaN on, a reply repeats the first token, which is "!" or prints nothing.
    is_stuck = reply.finish is Finish.LENGTH and (not reply.text or reply.text.endswith("!!"))
    return is_shifted or is_too_long or has_nan or is_stuck
