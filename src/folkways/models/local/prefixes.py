"""Encode and prefill, once, what the prompts about one picture or clip have in common."""

import inspect
from collections.abc import Sequence
from dataclasses import dataclass
from os.path import commonprefix
from typing import Any

from transformers import DynamicCache

from folkways.core.request import Request
from folkways.models.local.inputs import Inputs
from folkways.models.local.prefix_cache import Prefix
from folkways.models.local.soundness import require_room

_FAMILIES = {
    "smolvlm",
    "idefics3",
    "llava",
    "qwen2_vl",
    "qwen2_5_vl",
    "qwen3_vl",
    "gemma3",
    "internvl",
}
_DECODERS = {"llama", "mistral", "qwen2", "gemma3", "qwen2_vl", "qwen2_5_vl", "qwen3_vl"}
BY_TOKEN = ("input_ids", "attention_mask", "token_type_ids", "mm_token_type_ids")

Tokens = tuple[int, ...]


def can_share(config: Any) -> bool:
    """Whether plain causal attention follows the picture, at positions that no length rescales."""
    text = config.get_text_config()
    rope = str(getattr(text, "rope_parameters", ""))
    return (
        config.model_type in _FAMILIES
        and text.model_type.removesuffix("_text") in _DECODERS
        and not getattr(config, "auto_map", None)
        and not getattr(text, "attn_logit_softcapping", None)
        and "dynamic" not in rope
        and "longrope" not in rope
    )


@dataclass(frozen=True)
class Group:
    """The prompts about one picture or clip, split where they part."""

    inputs: dict[str, Any]
    """The processor's tensors for the common start, which holds all the media."""
    rests: list[Tokens]
    """What follows it in each request: a token or more."""


def prepare(requests: Sequence[Request], inputs: Inputs, network: Any) -> Group:
    """Tokenise requests that differ only after their media, and split off their common start."""
    prompts, media = inputs.shared_prompts(requests)
    first = prompts[0]
    tensors = inputs.tensors([first], media, network)
    tokens = {first: _tokens_in(tensors)}
    for prompt in prompts:
        if prompt not in tokens:
            spliced = _spliced(tokens[first], first, prompt, inputs)
            tokens[prompt] = spliced or _tokens_in(inputs.tensors([prompt], media, network))
    require_room(max(map(len, tokens.values())), network.config)
    # Each prompt keeps its last token, from which its first new one is predicted.
    length = _common([row[:-1] for row in tokens.values()])
    start = {name: x[:, :length] if name in BY_TOKEN else x for name, x in tensors.items()}
    return Group(start, [tokens[prompt][length:] for prompt in prompts])


def prefill(group: Group, network: Any) -> Prefix:
    """Run a group's common start through the model, and keep its keys and values.

    This is the model's own forward pass, which knows its picture's positions and attention.
    """
    positions: list[Any] = []

    def note(module: Any, arguments: Any, named: dict[str, Any]) -> None:
        positions.append(named.get("position_ids"))

    # With no config the cache keeps every token, even for a layer with a sliding window.
    cache = DynamicCache()
    with network.get_decoder().register_forward_pre_hook(note, with_kwargs=True):
        network.model(**group.inputs, use_cache=True, **{cache_argument(network): cache})
    layers = [(layer.keys[0], layer.values[0]) for layer in cache.layers]  # type: ignore
    if positions[0] is None:
        return Prefix(layers, next_position=group.inputs["input_ids"].shape[1])
    last_position = int(positions[0][..., -1].max())
    return Prefix(layers, next_position=last_position + 1)


def cache_argument(network: Any) -> str:
    """Name the forward pass's argument for its cache.

    transformers is renaming it, and would silently ignore the wrong name.
    """
    is_renamed = "cache" in inspect.signature(network.forward).parameters
    return "cache" if is_renamed else "past_key_values"


def _spliced(whole: Tokens, first: str, other: str, inputs: Inputs) -> Tokens | None:
    """Derive the tokens of `other` from those of `first`, without processing the media again.

    None where the two part within what the processor wrote for the media, or could merge with it.
    """
    mine = inputs.bare_tokens(first)
    theirs = inputs.bare_tokens(other)
    shared = _common([mine, theirs])
    replaced = len(mine) - shared
    untouched = _common([whole[::-1], mine[::-1]])  # the last tokens, which the processor left
    at = _common([first, other])
    parts_at_space = first[at : at + 1].isspace() or other[at : at + 1].isspace()
    may_merge = replaced == untouched and parts_at_space
    if replaced > untouched or may_merge:
        return None
    return whole[: len(whole) - replaced] + theirs[shared:]


def _tokens_in(tensors: Any) -> Tokens:
    return tuple(tensors["input_ids"][0].tolist())


def _common(rows: Sequence[Any]) -> int:
    """Count the first elements that all the rows share."""
    return len(commonprefix(rows))  # noqa: RUF071 (it compares any sequences, not only paths)
