"""The sentence model, by which a build compares the meanings of norms."""

import logging
from collections.abc import Iterable
from functools import cached_property

from folkways.building.models import was_used
from folkways.config.making import BuildConfig
from folkways.core.request import Decoding, Request
from folkways.engine.cache import identity_of, request_key
from folkways.engine.engine import Engine
from folkways.judges.vocabulary.embedding import DEFAULT_MODEL, can_read
from folkways.loading.backends import model_settings
from folkways.loading.judges import open_text_embedder, wants_text_embedder
from folkways.loading.leaks import BY_WORDS, Vector, embeddings
from folkways.models.base import Model


class Sentences:
    def __init__(self, config: BuildConfig, engine: Engine) -> None:
        self._config = config
        self._engine = engine
        # Beside --pool, --embedder names the model that finds the photos.
        self._name = None if config.recipe.pool else config.recipe.embedder
        self.is_guessing = False
        """Whether a dry run went by words where the build will go by meaning."""

    @cached_property
    def model(self) -> Model | None:
        if self._config.cost.dry_run and wants_text_embedder(self._name) and not self._was_used():
            self.is_guessing = True  # opening it may need a download
            return None
        model = open_text_embedder(self._name, model_settings(self._config.backend))
        if not model:
            logging.getLogger("folkways").warning(BY_WORDS)
        return model

    def vectors(self, texts: Iterable[str]) -> dict[str, Vector]:
        """Embed the texts that the model can read. A dry run has only those that are cached."""
        model = self.model
        if model is None:
            return {}
        wanted = [text for text in sorted(set(texts)) if can_read(model, text)]
        if self._config.cost.dry_run:
            identity = identity_of(model)
            keys = (request_key(identity, Request((text,), Decoding(1))) for text in wanted)
            if not all(map(self._engine.cache.get, keys)):
                self.is_guessing = True
                return {}
        return embeddings(wanted, model, self._engine)

    def _was_used(self) -> bool:
        name = (self._name or DEFAULT_MODEL).removeprefix("hf/")
        return was_used(name, self._engine.cache)
