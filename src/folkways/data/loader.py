"""Read a task's table, and find the pictures and clips that its cells name."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from folkways.core.errors import InputError
from folkways.core.request import Media
from folkways.core.wording import shorten
from folkways.data import media as sources
from folkways.data.countries import region_of
from folkways.data.dataset import Dataset
from folkways.data.downloads import Downloads, UrlMedia
from folkways.data.emoji import draw_clip, draw_picture
from folkways.data.one_country import keep_country
from folkways.data.sources import Source
from folkways.data.tables.cells import merge_spellings
from folkways.data.tables.read import Table, read_table
from folkways.data.tables.schema import FILE, Column, Dialect, Schema, TableOptions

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
