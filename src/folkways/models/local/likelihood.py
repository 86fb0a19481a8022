"""The log-probability of each of a few continuations, with one pass over the prompt."""

import copy
from typing import Any

import torch

from folkways.models.local.prefixes import cache_argument
from folkways.models.local.soundness import forget_positions, require_numbers


def loglikelihood(network: Any, inputs: Any, choices: list[list[int]]) -> list[float]:
    """Sum the log-probabilities of each choice's tokens after the one prompt in `inputs`."""
    forget_positions(network)
    prompt = network(**inputs, use_cache=True, logits_to_keep=1)
    totals = []
    for choice in choices:
        tokens = torch.tensor([choice], device=network.device)  # (1, length)
        logits = prompt.logits[:, -1:]  # (1, 1, vocabulary)
        if len(choice) > 1:
            further = {cache_argument(network): copy.deepcopy(prompt.past_key_values)}
            # In Llama 3.2 Vision, each further token sees the tiles of the prompt's last one.
            if "cross_attention_mask" in inputs:
                last = inputs["cross_attention_mask"][:, -1:]
                further["cross_attention_mask"] = last.expand(-1, len(choice) - 1, -1, -1)
            rest = network(input_ids=tokens[:, :-1], **further)
            logits = torch.cat([logits, rest.logits], dim=1)  # (1, length, vocabulary)
        require_numbers(logits)
        logprobs = logits.float().log_softmax(-1)
        of_choice = logprobs.gather(-1, tokens[..., None])  # (1, length, 1)
        totals.append(float(of_choice.sum()))
    return totals
