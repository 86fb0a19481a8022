"""How often a model erred on the tested norms that are nearest to another norm."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from folkways.loading.leaks import Vector
from folkways.text.fold import fold

_NEIGHBOURS = 5
_PRIOR = 0.05
"""The usual rate weighs as much as a neighbour with a similarity of about 0.22."""


def rates_nearby(
    texts: Iterable[str], tested: Mapping[str, float], usual: float, vectors: Mapping[str, Vector]
) -> dict[str, float]:
    """Average the error rates of each text's nearest `tested` texts, by squared similarity.

    Two texts are compared by meaning if both have a vector, and else by their words.
    """
    known = sorted(tested)
    rates = np.array([tested[text] for text in known])
    words = _Words(known)
    embedded = [at for at, text in enumerate(known) if text in vectors]
    matrix = np.array([vectors[known[at]] for at in embedded])

    nearby = {}
    for text in texts:
        similarities = words.similarities(text)
        if embedded and text in vectors:
            # Rounded, as the last digits of an embedding depend on its batch.
            similarities[embedded] = np.round(matrix @ vectors[text], 3).clip(0)
        nearest = np.argsort(-similarities, kind="stable")[:_NEIGHBOURS]
        weights = similarities[nearest] ** 2
        nearby[text] = float((weights @ rates[nearest] + _PRIOR * usual) / (weights.sum() + _PRIOR))
    return nearby


class _Words:
    """Cosine similarity to some texts, in which a word that few of them have counts more."""

    def __init__(self, texts: Sequence[str]) -> None:
        places: defaultdict[str, list[int]] = defaultdict(list)
        for at, text in enumerate(texts):
            for word in set(fold(text)):
                places[word].append(at)
        self._places = {word: np.array(found) for word, found in places.items()}
        self._size = len(texts)
        self._lengths = np.array([self._length(text) for text in texts])

    def similarities(self, text: str) -> NDArray[np.float64]:
        shared = np.zeros(self._size)
        for word in sorted(self._places.keys() & set(fold(text))):
            shared[self._places[word]] += self._rarity(word) ** 2
        shared /= self._lengths * self._length(text)
        return shared

    def _rarity(self, word: str) -> float:
        having = len(self._places.get(word, ()))
        return math.log((self._size + 1) / max(having, 1))

    def _length(self, text: str) -> float:
        return math.hypot(*map(self._rarity, sorted(set(fold(text))))) or 1.0
