"""The norms and pictures of a test, which a training set must not have."""

import base64
import logging
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import islice

import polars as pl

from folkways.config.groups import DataConfig
from folkways.core.request import Media
from folkways.core.wording import count
from folkways.data.media import BytesMedia
from folkways.data.near_duplicates import Fingerprint, alike
from folkways.loading.items import load_whole, log_warnings
from folkways.loading.leaks import Norm, fingerprints, norms_of
from folkways.storage.folder import Run
from folkways.tasks.base import Task

_PICTURES_AT_ONCE = 2048


@dataclass
class HeldOut:
    norms: set[Norm] = field(default_factory=set)
    pictures: list[Fingerprint] = field(default_factory=list)
    test_hashes: set[str] = field(default_factory=set)
    """Of the tables of --exclude."""
    _files: set[str] = field(default_factory=set)

    def add_test(self, task: Task, name: str) -> None:
        test = load_whole(task, DataConfig(data=name), needs_media=False)
        log_warnings(test.source.warnings)
        self.test_hashes.add(test.content_hash)
        self._add_norms(test.frame, name)
        found = fingerprints(test.media)
        self.pictures += found.values()
        self._files.update(found)
        if lacking := len(test.references()) - len(found):
            _warn(f"{count(lacking, 'picture')} of {name} cannot be read, and so not kept out.")

    def add_run(self, run: Run, name: str) -> None:
        """A run does not say where its pictures lie, so its thumbnails stand in for them."""
        self._add_norms(run.items, name)
        thumbnails = {
            item: BytesMedia(item, base64.b64decode(images[0]))
            for item, images in run.thumbnails.items()
            if images
        }
        found = fingerprints(thumbnails)
        self.pictures += found.values()
        files = run.items.select("id", "image").rows()
        if lacking := sum(item not in found and file not in self._files for item, file in files):
            _warn(
                f"{name} has no thumbnail of {count(lacking, 'item')}. To keep their pictures "
                "out, name its data with --exclude."
            )

    def copies_among(self, pictures: Mapping[str, Media]) -> set[str]:
        """Name those of `pictures` that the test has too."""
        copies: set[str] = set()
        waiting = iter(pictures.items())
        while self.pictures and (some := dict(islice(waiting, _PICTURES_AT_ONCE))):
            found = fingerprints(some)
            names = list(found)
            copies.update(names[at] for at, _ in alike(list(found.values()), self.pictures))
        return copies

    def _add_norms(self, items: pl.DataFrame, name: str) -> None:
        self.norms.update(norms_of(items))
        if unnamed := items["norm"].null_count() if "norm" in items.columns else len(items):
            _warn(
                f"{name} names no norm for {count(unnamed, 'item')}, so those cannot be kept out."
            )


def _warn(message: str) -> None:
    logging.getLogger("folkways").warning("%s", message)
