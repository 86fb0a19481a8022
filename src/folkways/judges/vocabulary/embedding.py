"""Extend the built-in lexicon to any value, by ridge regression on sentence embeddings."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from folkways.engine.embedding import embed
from folkways.engine.engine import Engine
from folkways.judges.vocabulary.lexicon import FOUNDATIONS, NONE, Lexicon, Traits, built_in_words
from folkways.models.base import Model
from folkways.stats.intervals import Floats
from folkways.text.fold import is_in_latin_script

DEFAULT_MODEL = "sentence-transformers/all-mpnet-base-v2"
EMBEDDINGS = "embeddings"
_SENTENCE = "People known for {}."
_PENALTY = 0.3
# A smaller prediction is too weak to call a value warm or competent.
_NEUTRAL = 0.15


def can_read(model: Model, text: str) -> bool:
    """Say whether a model's embedding of the text means anything.

    The default model knows only the Latin script, and finds any two other texts alike.
    """
    return model.name != f"hf/{DEFAULT_MODEL}" or is_in_latin_script(text)


def extended_lexicon(values: Sequence[str], model: Model, engine: Engine) -> Lexicon:
    """Predict the foundation and traits of each value, from the built-in words' embeddings."""
    values = [value for value in values if can_read(model, value)]
    if not values:
        return Lexicon(EMBEDDINGS)
    built_in = built_in_words()
    foundations = {
        word: name for word, name in built_in.foundations.items() if can_read(model, word)
    }
    traits = {word: pair for word, pair in built_in.traits.items() if can_read(model, word)}

    # By length, so that a batch needs little padding.
    words = sorted({*foundations, *traits, *values}, key=lambda word: (len(word), word))
    sentences = [_SENTENCE.format(word) for word in words]
    vectors = embed(sentences, model, engine, "Embedding values")
    row_of = {word: at for at, word in enumerate(words)}

    def predict(known: Iterable[str], targets: Floats) -> Floats:
        predicted = _ridge(vectors, [row_of[word] for word in known], targets)
        return predicted[[row_of[value] for value in values]]

    names = (*FOUNDATIONS, NONE)
    one_hot = np.array([[name == own for name in names] for own in foundations.values()], float)
    likeliest = predict(foundations, one_hot).argmax(axis=1)
    foundation_of = {value: names[at] for value, at in zip(values, likeliest, strict=True)}

    scores = predict(traits, np.array(list(traits.values()))).clip(-1, 1)
    scores = np.where(np.abs(scores) < _NEUTRAL, 0.0, scores.round(2))
    traits_of: dict[str, Traits] = {}
    for value, pair in zip(values, scores.tolist(), strict=True):
        traits_of[value] = tuple(pair) if any(pair) else ()
    return Lexicon(EMBEDDINGS, foundation_of.get, traits_of.get)


def _ridge(vectors: NDArray[np.float32], known_rows: list[int], targets: Floats) -> Floats:
    """Fit a ridge regression from the known rows to their targets, and predict for every row."""
    examples = vectors[known_rows].astype(float)  # (known, dimensions)
    centre = examples.mean(axis=0)
    mean_target = targets.mean(axis=0)
    examples -= centre
    gram = examples.T @ examples + _PENALTY * np.eye(len(centre))
    weights = np.linalg.solve(gram, examples.T @ (targets - mean_target))  # (dimensions, targets)
    # Centring afterwards, in single precision, saves a copy of all the vectors.
    return np.asarray(vectors @ weights.astype(np.float32) - centre @ weights + mean_target)
