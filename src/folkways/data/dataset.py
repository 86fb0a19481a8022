"""A task's table as validated items, with their pictures."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import polars as pl

from folkways.core.credit import Credit
from folkways.core.errors import MediaError
from folkways.core.hashing import digest
from folkways.core.problem import Problem
from folkways.core.request import Clip, Media, Picture
from folkways.data.emoji import draw_picture
from folkways.data.media import FileMedia
from folkways.data.pictures import decode
from folkways.data.sources import Source
from folkways.data.subtitles import subtitles_beside
from folkways.data.video import take_frames


@dataclass(frozen=True)
class Item:
    """One validated row."""

    cells: Mapping[str, Any]
    dataset: "Dataset"

    def __getitem__(self, column: str) -> Any:
        return self.cells[column]

    def picture(self, column: str = "image") -> Picture:
        """Return the picture that a column names, as a part of a request."""
        return Picture(self.dataset.media[self.cells[column]], self.dataset.max_side)

    def blank_picture(self) -> Picture:
        """Return a white picture, to show in place of the item's own."""
        return Picture(draw_picture(""), self.dataset.max_side)

    def clip(self, frames: int, column: str = "video") -> Clip:
        """Return `frames` frames of the video that a column names, as a part of a request."""
        return Clip(self.dataset.media[self.cells[column]], frames, self.dataset.max_side)


@dataclass(frozen=True)
class Dataset:
    """A validated table, with a row an item, and the media that its cells name."""

    source: Source
    frame: pl.DataFrame
    given: set[str]
    """The columns that the file itself has."""
    media_columns: dict[str, str]
    """The kind of each: picture or video."""
    media: Mapping[str, Media]
    """By the text in a picture's cell. What is absent or may not be opened is left out."""
    max_side: int | None
    warnings: list[Problem]
    credit: Credit | None = None
    """For a published benchmark."""
    left_out: Sequence[str] = ()
    """The ids of the table's items that are of another country than --country."""

    @property
    def shown_columns(self) -> dict[str, str]:
        return shown_among(self.media_columns)

    def items(self) -> Iterator[Item]:
        return (Item(cells, self) for cells in self.frame.iter_rows(named=True))

    def keep(self, where: pl.Expr) -> "Dataset":
        """Return a copy with only the items for which `where` holds."""
        return replace(self, frame=self.frame.filter(where))

    def references(self) -> dict[str, str]:
        """Map each distinct media cell, in table order, to its kind."""
        kinds: dict[str, str] = {}
        for column, kind in self.media_columns.items():
            kinds |= dict.fromkeys(self.frame[column].drop_nulls(), kind)
        return kinds

    def showing(self, references: Sequence[str]) -> pl.Expr:
        """Selects the items that show any of these pictures."""
        wanted = pl.Series(references, dtype=pl.String).implode()
        shown = (pl.col(column).is_in(wanted).fill_null(False) for column in self.media_columns)
        return pl.any_horizontal(False, *shown)

    def unreadable(self) -> dict[str, str]:
        """Decode every picture and clip, and give the reason for each that fails."""

        def failure(reference: str) -> str | None:
            if reference not in self.media:
                return f"{reference} is not there"
            try:
                if references[reference] == "video":
                    take_frames(Clip(self.media[reference], frames=1))
                else:
                    decode(Picture(self.media[reference]))
            except MediaError as error:
                return str(error)
            return None

        references = self.references()
        with ThreadPoolExecutor(4) as pool:
            failures = zip(references, pool.map(failure, references), strict=True)
            return {reference: reason for reference, reason in failures if reason}

    @cached_property
    def content_hash(self) -> str:
        """A hash of the cells, so the same table has one hash in every format and encoding."""
        names = sorted(name for name in self.frame.columns if not name.startswith("_"))
        total = hashlib.sha256()
        for cells in self.frame.select(names).iter_rows(named=True):
            filled = {name: cell for name, cell in cells.items() if cell}
            total.update(digest(filled).encode())
        return total.hexdigest()


def shown_among(media_columns: Mapping[str, str]) -> dict[str, str]:
    """Keep the columns whose media a question is about: the first, and its numbered fellows."""
    first = re.escape(next(iter(media_columns), ""))
    return {
        name: kind for name, kind in media_columns.items() if re.fullmatch(rf"{first}(_\d+)?", name)
    }


def with_transcripts(dataset: Dataset, transcripts: Mapping[str, str | None]) -> Dataset:
    """Fill the empty cells of `transcript`, by each item's `video`."""
    found = pl.col("video").replace_strict(transcripts, default=None, return_dtype=pl.String)
    return replace(dataset, frame=dataset.frame.with_columns(pl.coalesce("transcript", found)))


def untranscribed(dataset: Dataset) -> dict[str, Media]:
    """Find the clips at hand that some item has no transcript of."""
    clips = dataset.frame.filter(pl.col("transcript").is_null())["video"]
    return {clip: dataset.media[clip] for clip in clips if clip in dataset.media}


def with_subtitles(dataset: Dataset, encoding: str | None = None) -> Dataset:
    """Fill the empty cells of `transcript` from the subtitle files beside the clips."""
    transcripts = {
        reference: subtitles_beside(clip.path, encoding)
        for reference, clip in untranscribed(dataset).items()
        if isinstance(clip, FileMedia)
    }
    return with_transcripts(dataset, transcripts)


def sample_clusters(frame: pl.DataFrame, cluster: str, culture: str, n: int, seed: int) -> pl.Expr:
    """Selects `n` whole clusters, taking from each culture in turn. Row order plays no part."""
    clusters = frame.group_by(cluster).agg(pl.col(culture).min()).rows()
    taken: Counter[str] = Counter()
    turns = []
    for name, its_culture in sorted(clusters, key=lambda row: digest(seed, row[0])):
        # Every culture's first cluster sorts before any culture's second.
        turns.append((taken[its_culture], digest(seed, its_culture), name))
        taken[its_culture] += 1
    chosen = [name for _, _, name in sorted(turns)[:n]]
    return pl.col(cluster).is_in(chosen)
