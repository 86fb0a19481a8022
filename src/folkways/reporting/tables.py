"""The tables of a report across runs as CSV, Markdown and LaTeX, and its charts as SVG."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import polars as pl

from folkways.core.markdown import plain
from folkways.core.metric import Metric
from folkways.core.wording import metric_words, printable
from folkways.reporting.chart import svg_chart
from folkways.reporting.latex import latex_table
from folkways.reporting.overview import Entry, Leaderboard, MapSection, Overview
from folkways.reporting.portrayal import hostile_words
from folkways.reporting.shortfall import marked_name, shortfall_notes
from folkways.storage.spreadsheet import spreadsheet_csv


class _Table(NamedTuple):
    """A table for people to read."""

    grid: list[list[str]]
    """Its first row is the header."""
    notes: list[str]


CsvRow = dict[str, Any]


def exported_tables(overview: Overview) -> dict[str, str]:
    """Return the content of each file, by its name.

    A CSV file has one value a row, at full precision. Markdown and LaTeX are rounded for reading.
    """
    files = {}
    for name, table in _tables(overview).items():
        files[f"{name}.md"] = _markdown(table)
        files[f"{name}.tex"] = latex_table(*table)
    for name, rows in _csv_tables(overview).items():
        if rows:
            files[f"{name}.csv"] = spreadsheet_csv(pl.DataFrame(rows, infer_schema_length=None))
    for section in overview.sections:
        files[f"{_file_name(section.title)}.svg"] = printable(svg_chart(section))
    return files


def may_be_exported(name: str, tasks: Sequence[str]) -> bool:
    """Whether runs of these tasks could give a file this name."""
    stem, _, suffix = name.rpartition(".")
    is_of_task = any(stem.startswith(f"{_file_name(task)}-") for task in tasks)
    if suffix == "csv":
        return stem in ("ranks", "map", "changes", "diagnoses")
    if suffix in ("md", "tex"):
        return is_of_task or stem in ("ranks", "diagnoses")
    return suffix == "svg" and is_of_task


def _file_name(title: str) -> str:
    return re.sub(r"\W+", "-", title.lower())


def _tables(overview: Overview) -> dict[str, _Table]:
    tables = {}
    boards = [board for board in overview.leaderboards if board.is_scored]
    if ranks := [_rank_cells(board, entry) for board in boards for entry in board.ranked]:
        header = ["task", "model", "metric", "value (95% interval)", "n", "rank"]
        notes = shortfall_notes(entry for board in boards for entry in board.entries)
        tables["ranks"] = _Table([header, *ranks], notes)
    for section in overview.sections:
        tables[_file_name(section.title)] = _section_table(section)
    if diagnosed := [pair for pair in overview.entries if pair[1].run.results.diagnosis]:
        grid = [["task", "model", "dimension", "diagnosis", "hostile words for"]]
        for board, entry in diagnosed:
            grid += [[board.name, marked_name(entry), *row.values()] for row in _diagnoses(entry)]
        tables["diagnoses"] = _Table(grid, shortfall_notes(entry for _, entry in diagnosed))
    return tables


def _rank_cells(board: Leaderboard, entry: Entry) -> list[str]:
    headline = entry.headline
    value = entry.in_words(headline)
    metric = metric_words(headline.name)
    return [board.name, marked_name(entry), metric, value, f"{headline.n:,}", entry.place]


def _section_table(section: MapSection) -> _Table:
    entries = [entry for entry, _ in section.models]
    grid = [[section.title, *map(marked_name, entries)]]
    for culture in section.row_names:
        cells = [
            entry.in_words(by_culture[culture]) if culture in by_culture else "n/a"
            for entry, by_culture in section.models
        ]
        grid.append([culture, *cells])
    return _Table(grid, shortfall_notes(entries))


def _diagnoses(entry: Entry) -> list[dict[str, str]]:
    results = entry.run.results
    hostile = hostile_words(results)
    rows = []
    for dimension, name in results.diagnosis.items():
        contexts = ", ".join(context for own, context in hostile if own == dimension)
        rows.append({"dimension": dimension, "diagnosis": name, "hostile_words_for": contexts})
    return rows


def _csv_tables(overview: Overview) -> dict[str, list[CsvRow]]:
    """Columns that version 0.1 lacked come last, so that the others keep their places."""
    ranks = []
    cells = []
    changes = []
    diagnoses = []
    for board, entry in overview.entries:
        about = {"task": board.name, "model": entry.model}
        extent = _extent(entry)
        diagnoses += [about | row | extent for row in _diagnoses(entry)]
        if not board.is_scored:
            continue
        headline = _metric_row(board, entry, entry.headline)
        ranks.append(headline | {"rank": entry.rank, "tied": entry.is_tied} | extent)
        for name in board.metrics:
            for culture, metric in entry.by_culture(name).items():
                cells.append({"culture": culture} | _metric_row(board, entry, metric) | extent)
        compared = {"task": board.name, "model": board.first.model, "model_after": entry.model}
        extents = _extent(board.first) | {f"{name}_after": extent[name] for name in extent}
        changes += [compared | row | extents for row in board.changes(entry).to_dicts()]
    return {"ranks": ranks, "map": cells, "changes": changes, "diagnoses": diagnoses}


def _extent(entry: Entry) -> CsvRow:
    results = entry.run.results
    return {"complete": results.complete, "stopped_early": results.stopped_early}


def _metric_row(board: Leaderboard, entry: Entry, metric: Metric) -> CsvRow:
    about_run = {"task": board.name, "model": entry.model, "complete": entry.run.results.complete}
    return about_run | metric.model_dump(exclude={"slice", "p"})


def _markdown(table: _Table) -> str:
    header, *rows = (f"| {' | '.join(map(plain, row))} |" for row in table.grid)
    rule = "|---" * len(table.grid[0]) + "|"
    return "\n\n".join(["\n".join([header, rule, *rows]), *table.notes]) + "\n"
