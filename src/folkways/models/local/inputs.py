"""From requests to a processor's tensors."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
from PIL import Image

from folkways.core.errors import ModelError
from folkways.core.request import Clip, Part, Picture, Request
from folkways.data.pictures import decode
from folkways.data.video import Frames, take_frames
from folkways.models.base import Thinking
from folkways.models.timed_pictures import timed_pictures

_OPENING_TAGS = ("<think>", "[THINK]")
_REASONING_TAGS = (*_OPENING_TAGS, "</think>", "[/THINK]")
_TICKS_A_SECOND = 1000

Piece = str | Image.Image | Frames


class Inputs:
    """Renders requests with a model's chat template, and runs its processor on them."""

    def __init__(
        self, name: str, processor: Any, tokenizer: Any, thinking: Thinking | None = None
    ) -> None:
        self._name = name
        self._processor = processor
        self._tokenizer = tokenizer
        self._sees = processor is not tokenizer
        self._switches = _thinking_switches(name, str(processor.chat_template), thinking)
        special = {t.content for t in tokenizer.added_tokens_decoder.values() if t.special}
        controls = (special | set(tokenizer.all_special_tokens)) - set(_REASONING_TAGS)
        longest_first = sorted(controls, key=len, reverse=True)
        self.controls = re.compile("|".join(map(re.escape, longest_first)) or "(?!)")
        self.takes_video = self._sees and self._template_knows_video()

    @cached_property
    def opened_thinking(self) -> str:
        """The tag with which the chat template begins the model's thinking, if it does."""
        end = self._prompt(None, ["?"]).rstrip()
        return next((tag for tag in _OPENING_TAGS if end.endswith(tag)), "")

    def prompts(self, requests: Sequence[Request]) -> tuple[list[str], dict[str, Any]]:
        """Render each request's text, and gather the media of all as the processor's arguments."""
        return self._rendered(requests, [self._all_pieces(request.parts) for request in requests])

    def prompts_by_kind(
        self, requests: Sequence[Request]
    ) -> Iterator[tuple[list[int], list[str], dict[str, Any]]]:
        """Do as `prompts` for the requests with each number of pictures and of clips.

        Processors cannot mix the kinds, and Llama 3.2 Vision would look at the pictures that pad
        a row. Each part starts with the places of its requests.
        """
        rows = [self._all_pieces(request.parts) for request in requests]
        kinds: dict[tuple[bool, ...], list[int]] = {}
        for at, row in enumerate(rows):
            kind = tuple(isinstance(one, Frames) for one in row if not isinstance(one, str))
            kinds.setdefault(kind, []).append(at)
        for places in kinds.values():
            yield (
                places,
                *self._rendered([requests[at] for at in places], [rows[at] for at in places]),
            )

    def _rendered(
        self, requests: Sequence[Request], rows: list[list[Piece]]
    ) -> tuple[list[str], dict[str, Any]]:
        if requests[0].media and not self._sees:
            raise ModelError(
                f"{self._name} reads only text. Use it as a judge, or with a blind condition."
            )
        texts = [
            self._prompt(request.system, row, request.prefill)
            for request, row in zip(requests, rows, strict=True)
        ]
        return texts, self._media(rows)

    def shared_prompts(self, requests: Sequence[Request]) -> tuple[list[str], dict[str, Any]]:
        """Render each request's text, and gather the one set of media that they all start with."""
        system = requests[0].system
        start = requests[0].start
        shown = self._all_pieces(start)
        rests = [(request.parts[len(start) :], request.prefill) for request in requests]
        texts = {
            (parts, prefill): self._prompt(system, shown + self._all_pieces(parts), prefill)
            for parts, prefill in set(rests)
        }
        return [texts[rest] for rest in rests], self._media([shown])

    def answer_tokens(self, answer: str, ends: Collection[int]) -> list[int]:
        """Tokenise an answer as the chat template writes it, to the token that ends the turn."""
        turns = [{"role": "user", "content": self._content(["?"])}]
        prompt = self._render(turns)
        turns.append({"role": "assistant", "content": self._content(list(self._pieces(answer)))})
        whole = self._render(turns, is_open=False)
        gap = "" if prompt[-1].isspace() else " "
        templated = whole.removeprefix(prompt) if whole.startswith(prompt) else ""
        for text in (templated, gap + answer):
            tokens: list[int] = self._tokenizer.encode(text, add_special_tokens=False)
            for at, token in enumerate(tokens):
                if token in ends:
                    return tokens[: at + 1]
        return [*tokens, self._tokenizer.eos_token_id]

    def bare_tokens(self, prompt: str) -> tuple[int, ...]:
        """Tokenise a prompt without the processor, so with one placeholder for each picture."""
        return tuple(self._tokenizer.encode(prompt, add_special_tokens=self._lacks_start(prompt)))

    def _lacks_start(self, prompt: str) -> bool:
        """Whether the start token must be added. Some templates write it themselves."""
        return not prompt.startswith(self._tokenizer.bos_token or "\0")

    def _media(self, rows: list[list[Piece]]) -> dict[str, Any]:
        images = [[piece for piece in row if isinstance(piece, Image.Image)] for row in rows]
        clips = [[piece for piece in row if isinstance(piece, Frames)] for row in rows]
        media: dict[str, Any] = {"images": images} if images[0] else {}
        if clips[0]:
            media |= {
                "videos": [[_pixels(clip) for clip in row] for row in clips],
                "video_metadata": [_metadata(clip) for row in clips for clip in row],
                "do_sample_frames": False,
            }
        return media

    def tensors(self, prompts: list[str], media: dict[str, Any], network: Any) -> Any:
        """Run the processor, and move its padded batch to the network's device and dtype."""
        return self.processed(prompts, media, network.dtype).to(network.device)

    def processed(self, prompts: list[str], media: dict[str, Any], dtype: Any) -> Any:
        """Run the processor. Its padded batch stays on the CPU."""
        inputs = self._processor(
            text=prompts,
            **media,
            add_special_tokens=self._lacks_start(prompts[0]),
            padding=True,
            return_tensors="pt",
        )
        for name, value in inputs.items():
            if name.startswith("pixel_values"):
                inputs[name] = value.to(dtype)
        return inputs

    def _all_pieces(self, parts: Sequence[Part]) -> list[Piece]:
        return [piece for part in parts for piece in self._pieces(part)]

    def _pieces(self, part: Part) -> Iterator[Piece]:
        """Decode a part into the texts, images and videos that this model takes."""
        if isinstance(part, str):
            yield self._as_text(part)
        elif isinstance(part, Picture):
            yield decode(part)
        elif not isinstance(part, Clip):
            raise ModelError(f"{self._name} cannot listen.")
        elif self.takes_video and len((frames := take_frames(part)).images) > 1:
            yield frames
        else:
            yield from timed_pictures(part)

    def _as_text(self, text: str) -> str:
        """Break up "<image>" or an end-of-turn marker, so that text stays text."""
        return self.controls.sub(lambda token: f"{token[0][0]} {token[0][1:]}", text)

    def _prompt(self, system: str | None, pieces: list[Piece], prefill: str = "") -> str:
        messages = []
        if system:
            messages.append(
                {"role": "system", "content": self._content(self._all_pieces([system]))}
            )
        messages.append({"role": "user", "content": self._content(pieces)})
        try:
            prompt = self._render(messages)
        except Exception as error:  # a template may raise anything
            raise ModelError(f"The chat template of {self._name} failed: {error}") from error
        gap = " " if prefill and not prompt[-1].isspace() else ""
        return prompt + gap + self._as_text(prefill)

    def _content(self, pieces: list[Piece]) -> Any:
        if not self._sees:
            return "\n".join(map(str, pieces))
        return [_content_block(piece) for piece in pieces]

    def _render(self, messages: list[dict[str, Any]], is_open: bool = True) -> str:
        template = self._processor.apply_chat_template
        return str(
            template(messages, add_generation_prompt=is_open, tokenize=False, **self._switches)
        )

    def _template_knows_video(self) -> bool:
        """Whether the chat template writes videos. If not, it would drop a clip without a word."""
        token = getattr(self._processor, "video_token", None)
        if token and hasattr(self._processor, "video_processor"):
            content = [{"type": "video"}, {"type": "text", "text": "?"}]
            with suppress(Exception):
                return str(token) in self._render([{"role": "user", "content": content}])
        return False


def _thinking_switches(name: str, template: str, thinking: Thinking | None) -> dict[str, Any]:
    """Put --thinking in the terms of a chat template, which would ignore any others."""
    if thinking is None:
        return {}
    switches: dict[str, Any] = {}
    if "enable_thinking" in template:
        switches["enable_thinking"] = thinking != "off"
    if "reasoning_effort" in template and thinking != "off":
        switches["reasoning_effort"] = thinking
    thinks = "reasoning_effort" in template or any(tag in template for tag in _OPENING_TAGS)
    if not switches and thinks == (thinking == "off"):
        what = "cannot stop thinking" if thinks else "does not think"
        raise ModelError(f"By its chat template, {name} {what}. Leave out --thinking.")
    return switches


def _content_block(piece: Piece) -> dict[str, str]:
    if isinstance(piece, str):
        return {"type": "text", "text": piece}
    if isinstance(piece, Frames):
        return {"type": "video"}
    return {"type": "image"}


def _pixels(frames: Frames) -> Any:
    return np.stack([np.asarray(image) for image in frames.images])  # (frames, height, width, 3)


def _metadata(frames: Frames) -> dict[str, Any]:
    """Describe a clip to a processor, which times frames by number: here their milliseconds."""
    return {
        "fps": _TICKS_A_SECOND,
        "duration": frames.duration,
        "total_num_frames": max(1, round(frames.duration * _TICKS_A_SECOND)),
        "frames_indices": [round(time * _TICKS_A_SECOND) for time in frames.times],
    }
