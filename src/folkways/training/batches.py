"""The batches that transformers' `Trainer` gets: which examples they hold, and their tensors."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import torch
from torch.nn.utils.rnn import pad_sequence

from folkways.core.errors import ModelError
from folkways.models.local.inputs import Inputs
from folkways.models.local.prefixes import BY_TOKEN
from folkways.training.examples import Example

NO_LOSS = -100
# In Llama 3.2 Vision, this says which pictures each token may look at.
_SEEN_BY_TOKEN = "cross_attention_mask"


class MicroBatch(NamedTuple):
    """The examples of one forward pass, and what the loss of each is multiplied by."""

    examples: Sequence[Example]
    weight: float


@dataclass(frozen=True)
class TrainingBatches(torch.utils.data.Dataset[MicroBatch]):
    """Every micro-batch of a training, in order.

    A step's examples follow from the seed and its number alone. So a training makes the same steps
    however it is split into passes and processes, and wherever it is resumed.
    """

    examples: Sequence[Example]
    steps: int
    batch_size: int
    parts: int
    """How many micro-batches a step has, over all processes. `Trainer` averages their losses."""
    seed: int

    def __len__(self) -> int:
        return self.steps * self.parts

    def __getitem__(self, index: int) -> MicroBatch:
        step, part = divmod(index, self.parts)
        positions = range(step * self.batch_size, (step + 1) * self.batch_size)[part :: self.parts]
        if not positions:  # every process must make a pass
            return MicroBatch(self.examples[:1], 0.0)
        return MicroBatch(
            [self._at(position) for position in positions], self.parts / self.batch_size
        )

    def _at(self, position: int) -> Example:
        epoch, at = divmod(position, len(self.examples))
        return self.examples[_order(self.seed, epoch, len(self.examples))[at]]


def validation_batches(
    examples: Sequence[Example], most: int, size: int, seed: int
) -> list[MicroBatch]:
    """Draw up to `most` examples, weighted so that the batches' mean is the examples' mean."""
    drawn = [examples[at] for at in _order(seed, 0, len(examples))[:most]]
    batches = math.ceil(len(drawn) / size)
    return [MicroBatch(drawn[at::batches], batches / len(drawn)) for at in range(batches)]


@dataclass(frozen=True)
class Collator:
    """Turns a micro-batch into padded tensors, with a group of them for each kind of media."""

    inputs: Inputs
    ends: Collection[int]
    dtype: torch.dtype
    most_tokens: float

    def __call__(self, drawn: Sequence[MicroBatch]) -> dict[str, Any]:
        [(examples, weight)] = drawn
        groups = []
        for places, prompts, media in self.inputs.prompts_by_kind([e.request for e in examples]):
            tensors = dict(self.inputs.processed(prompts, media, self.dtype))
            answers = [self.inputs.answer_tokens(examples[at].answer, self.ends) for at in places]
            groups.append(_with_answers(tensors, [torch.tensor(answer) for answer in answers]))
        longest = max(group["input_ids"].shape[1] for group in groups)
        if longest > self.most_tokens:
            raise ModelError(
                f"An example has {longest:,} tokens, and the model takes {self.most_tokens:,.0f}. "
                "Lower --frames or --max-side."
            )
        return {"groups": groups, "weight": torch.tensor([weight])}


def _with_answers(tensors: dict[str, Any], answers: Sequence[Any]) -> dict[str, Any]:
    """Put each answer right after its prompt, and pad on the right, which moves no position.

    `targets` has the token that follows each position of an answer, and elsewhere `NO_LOSS`.
    """
    is_real = tensors["attention_mask"].bool()  # (examples, tokens)
    grown = dict(tensors)
    for name in (*BY_TOKEN, _SEEN_BY_TOKEN):
        if name in tensors:
            prompts = [row[real] for row, real in zip(tensors[name], is_real, strict=True)]
            rows = [_continued(name, *pair) for pair in zip(prompts, answers, strict=True)]
            grown[name] = pad_sequence(rows, batch_first=True, padding_value=0)
    # Token 0 could stand for a picture, so the padding repeats an answer's ordinary last token.
    grown["input_ids"] = grown["input_ids"].where(grown["attention_mask"].bool(), answers[0][-1])
    targets = [
        torch.cat([torch.full((int(real.sum()) - 1,), NO_LOSS), answer])
        for real, answer in zip(is_real, answers, strict=True)
    ]
    grown["targets"] = pad_sequence(targets, batch_first=True, padding_value=NO_LOSS)
    return grown


def _continued(name: str, prompt: Any, answer: Any) -> Any:
    """Extend one row by an answer's tokens. The last is only predicted, and so is left out."""
    given = answer[:-1]
    if name == "input_ids":
        added = given
    elif name in ("attention_mask", _SEEN_BY_TOKEN):  # as for the prompt's last token
        added = prompt[-1:].expand(len(given), *prompt.shape[1:])
    else:  # the type of text is 0
        added = torch.zeros_like(given)
    return torch.cat([prompt, added.to(prompt.dtype)])


@lru_cache(maxsize=4)
def _order(seed: int, epoch: int, size: int) -> list[int]:
    """Return the shuffled indices of an epoch's examples."""
    return [int(at) for at in np.random.default_rng([seed, epoch]).permutation(size)]
