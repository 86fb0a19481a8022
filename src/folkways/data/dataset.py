"""A task's table as validated items, with their pictures."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from folkways.core.credit import Credit
from folkways.core.errors import InputError, MediaError
from folkways.core.hashing import digest
from folkways.core.problem import Problem
from folkways.core.request import Clip, Media, Picture
from folkways.core.wording import shorten
from folkways.data import media as sources
from folkways.data.countries import region_of
from folkways.data.downloads import Downloads, UrlMedia
from folkways.data.emoji import draw_clip, draw_picture
from folkways.data.one_country import keep_country
from folkways.data.pictures import decode
from folkways.data.sources import Source
from folkways.data.subtitles import subtitles_beside
from folkways.data.tables.cells import merge_spellings
from folkways.data.tables.read import Table, read_table
from folkways.data.tables.schema import FILE, Column, Dialect, Schema, TableOptions
from folkways.data.video import take_frames

_EVERY_TASK = (Column("id", aliases=("u_id", "item_id")), Column("language"), Column("parallel"))


@dataclass(frozen=True)
class MediaOptions:
    """Where a table's pictures and clips are, and how they are opened."""

    root: Path | None = None
    allow_urls: bool = False
    needed: bool = True
    """Whether the pictures will be opened. Scoring replies made elsewhere needs none."""
    skip_missing: bool = False
    max_side: int | None = None
    kept_downloads: Path | None = None
    """Where the pictures of a published benchmark are kept, once they have been fetched."""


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


def load_dataset(
    source: Source,
    columns: Sequence[Column],
    table_options: TableOptions,
    media: MediaOptions,
    validate: Callable[[Table], None] = lambda table: None,
    country: str | None = None,
    dialects: Sequence[Dialect] = (),
) -> Dataset:
    """Read and validate a table. Raises `TableError` with all of its faults."""
    if media.root and not media.root.is_dir():
        raise InputError(f"--media-root {media.root} is not a folder.")
    if country:
        columns = [replace(c, required=False) if c.name == "country" else c for c in columns]
    table = read_table(source.files, Schema([*_EVERY_TASK, *columns], table_options, dialects))
    _give_ids(table)
    if country:
        keep_country(table, country, source.name)
    if any(column.kind == "country" for column in columns):
        _give_regions(table)
    validate(table)
    columns = [column for column in columns if column.name in table.frame.columns]
    pictures = {c.name: str(c.kind) for c in columns if c.kind in ("picture", "video")}
    found: dict[str, Media] = dict(table.embedded)
    for column, kind in pictures.items():
        if source.is_starter:
            draw = draw_clip if kind == "video" else draw_picture
            found |= {cell: draw(cell) for cell in table.frame[column].drop_nulls().unique()}
        else:
            found |= _find_media(table, column, source, media)
    table.raise_faults()
    return Dataset(
        source,
        table.frame,
        table.given,
        pictures,
        found,
        media.max_side,
        table.warnings,
        credit=table.dialect.credit if table.dialect else None,
        left_out=table.left_out,
    )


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
        if isinstance(clip, sources.FileMedia)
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


def _give_ids(table: Table) -> None:
    if table.frame["id"].is_null().all():
        table.frame = table.frame.with_columns(id=pl.int_range(1, pl.len() + 1).cast(pl.String))
    empty = ("this cell is empty", "Give every row an id, or none")
    table.flag(pl.col("id").is_null(), "id", lambda _: empty)
    table.flag_repeats(["id"], "Give each row its own id")


def _give_regions(table: Table) -> None:
    """Fill in each country's region. A table's own come first, as they can place any culture."""
    frame = table.frame
    known = {country: region_of(country) for country in frame["country"].drop_nulls().unique()}
    region = pl.col("country").replace_strict(known, default=None, return_dtype=pl.String)
    if "region" in frame.columns:
        region = pl.coalesce("region", region)
    regions = frame.select(region=region).to_series()
    table.frame = frame.with_columns(merge_spellings(regions))


def _find_media(
    table: Table, column: str, source: Source, options: MediaOptions
) -> dict[str, Media]:
    """Find the file or URL of each cell in a column, and flag those that cannot be used."""
    cells = table.frame[column]
    plain = [cell and sources.plain_path(cell) for cell in cells]
    table.frame = table.frame.with_columns(pl.Series(column, plain, pl.String))
    found: dict[str, Media] = {}
    refused: dict[str, dict[str, tuple[str, str]]] = {"missing_media": {}, "bad_table": {}}
    downloads = Downloads(options.kept_downloads if table.dialect else None)
    locator = sources.Locator()
    paths: dict[str, Path] = {}
    for file, cell in table.frame.select(FILE, column).drop_nulls().unique().iter_rows():
        folder = options.root or Path(file).parent
        if cell in table.embedded:
            continue
        if sources.is_url(cell):
            if options.allow_urls or source.may_fetch:
                found[cell] = UrlMedia(cell, downloads)
            elif options.needed:
                remedy = "Pass --allow-urls to fetch it, or download it and give its path"
                refused["bad_table"][cell] = (f"'{shorten(cell)}' is a URL", remedy)
            continue
        path = locator.locate(cell, folder)
        if source.root and sources.escapes(cell, path, options.root or source.root):
            problem = f"'{shorten(cell)}' lies outside the downloaded data set"
            refused["bad_table"][cell] = (problem, "A data set may only name its own files")
        elif sources.exists(path) and not path.samefile(paths.setdefault(cell, path)):
            problem = f"'{shorten(cell)}' names two files, in the folders of two tables"
            refused["bad_table"][cell] = (problem, "Use one table, or give them different names")
        elif sources.exists(path):
            found[cell] = sources.FileMedia(cell, path)
        elif options.needed and not options.skip_missing:
            remedy = "Mend the path, or pass --media-root DIR or --skip-missing"
            refused["missing_media"][cell] = (f"there is no file {shorten(str(path), 200)}", remedy)
    for kind, reasons in refused.items():
        if reasons:
            table.flag(pl.col(column).is_in(list(reasons)), column, reasons.__getitem__, kind)
    return found
