"""Sampling in which each row has its own seed, so its batch mates do not matter."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from transformers import LogitsProcessor

from folkways.core.request import Decoding
from folkways.models.local.soundness import require_numbers

_BLOCK = 256


class SeededSampling(LogitsProcessor):
    """Draws a block of the vocabulary and then a token in it, each by Gumbel noise.

    That is exact, needs little noise, and unlike a draw from the cumulative sum is all but
    indifferent to rounding.
    """

    def __init__(self, rows: Sequence[Decoding]) -> None:
        self._temperatures = [row.temperature for row in rows]
        self._generators = [np.random.default_rng(row.seed) for row in rows]

    def choose(self, scores: Any, rows: Sequence[int]) -> Any:
        """Choose a token for each of these rows. `scores` is (rows, vocabulary)."""
        require_numbers(scores)
        sampled = [at for at, row in enumerate(rows) if self._temperatures[row] > 0]
        if len(sampled) == len(rows):
            return self._sample(scores, rows)
        tokens = scores.argmax(dim=-1)
        if sampled:
            tokens[sampled] = self._sample(scores[sampled], [rows[at] for at in sampled])
        return tokens

    def __call__(self, input_ids: Any, scores: Any) -> Any:
        tokens = self.choose(scores, range(len(scores)))
        return torch.full_like(scores, -torch.inf).scatter_(1, tokens[:, None], 0)

    def _sample(self, scores: Any, rows: Sequence[int]) -> Any:
        temperatures = torch.tensor([self._temperatures[row] for row in rows]).to(scores.device)
        scores = scores.float() / temperatures[:, None]
        if spare := -scores.shape[1] % _BLOCK:
            scores = torch.nn.functional.pad(scores, (0, spare), value=-torch.inf)
        blocks = scores.view(len(rows), -1, _BLOCK)
        draws = [self._generators[row].gumbel(size=_BLOCK + blocks.shape[1]) for row in rows]
        noise = torch.from_numpy(np.stack(draws)).float().to(scores.device)
        block = (blocks.logsumexp(dim=-1) + noise[:, _BLOCK:]).argmax(dim=-1)
        within = blocks[range(len(rows)), block] + noise[:, :_BLOCK]
        return block * _BLOCK + within.argmax(dim=-1)
