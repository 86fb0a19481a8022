"""The tables of a report across runs as CSV, Markdown and LaTeX, and its charts as SVG."""

import re
from collections.abc import Sequence
from typing import Any

import polars as pl

from folkways.core.metric import Metric
from folkways.core.wording import metric_words, printable
from folkways.reporting.chart import svg_chart
from folkways.reporting.overview import Entry, Leaderboard, MapSection, Overview
from folkways.storage.card import plain
from folkways.storage.spreadsheet import spreadsheet_csv

_LATEX_ESCAPES = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "*": "{*}",
} | {mark: f"\\{mark}" for mark in "&%$#_{}"}

Grid = list[list[str]]
"""A table for people to read. Its first row is the header."""
CsvRow = dict[str, Any]


def exported_tables(overview: Overview) -> dict[str, str]:
    """Return the content of each file, by its name.

    A CSV file has one value a row, at full precision. Markdown and LaTeX are rounded for reading.
    """
    files = {}
    for name, grid in _grids(overview).items():
        files[f"{name}.md"] = _markdown(grid)
        files[f"{name}.tex"] = _latex(grid)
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


def _grids(overview: Overview) -> dict[str, Grid]:
    grids = {}
    boards = [board for board in overview.leaderboards if board.is_scored]
    if ranks := [_rank_cells(board, entry) for board in boards for entry in board.ranked]:
        grids["ranks"] = [["task", "model", "metric", "value (95% interval)", "n", "rank"], *ranks]
    for section in overview.sections:
        grids[_file_name(section.title)] = _section_grid(section)
    if diagnoses := _diagnoses(overview):
        header = list(diagnoses[0])
        grids["diagnoses"] = [header, *(list(row.values()) for row in diagnoses)]
    return grids


def _rank_cells(board: Leaderboard, entry: Entry) -> list[str]:
    headline = entry.headline
    value = entry.in_words(headline) + _incomplete_mark(entry)
    metric = metric_words(headline.name)
    return [board.name, entry.model, metric, value, f"{headline.n:,}", entry.place]


def _section_grid(section: MapSection) -> Grid:
    models = [entry.model + _incomplete_mark(entry) for entry, _ in section.models]
    grid = [[section.title, *models]]
    for culture in section.row_names:
        cells = [
            entry.in_words(by_culture[culture]) if culture in by_culture else "n/a"
            for entry, by_culture in section.models
        ]
        grid.append([culture, *cells])
    return grid


def _incomplete_mark(entry: Entry) -> str:
    return "" if entry.run.results.complete else ", incomplete"


def _diagnoses(overview: Overview) -> list[CsvRow]:
    return [
        {"task": board.name, "model": entry.model, "dimension": dimension, "diagnosis": name}
        for board, entry in overview.entries
        for dimension, name in entry.run.results.diagnosis.items()
    ]


def _csv_tables(overview: Overview) -> dict[str, list[CsvRow]]:
    ranks = []
    cells = []
    changes = []
    for board, entry in overview.entries:
        if not board.is_scored:
            continue
        headline = _metric_row(board, entry, entry.headline)
        ranks.append(headline | {"rank": entry.rank, "tied": entry.is_tied})
        for name in board.metrics:
            for culture, metric in entry.by_culture(name).items():
                cells.append({"culture": culture} | _metric_row(board, entry, metric))
        compared = {"task": board.name, "model": board.first.model, "model_after": entry.model}
        changes += [compared | row for row in board.changes(entry).to_dicts()]
    return {"ranks": ranks, "map": cells, "changes": changes, "diagnoses": _diagnoses(overview)}


def _metric_row(board: Leaderboard, entry: Entry, metric: Metric) -> CsvRow:
    about_run = {"task": board.name, "model": entry.model, "complete": entry.run.results.complete}
    return about_run | metric.model_dump(exclude={"slice", "p"})


def _markdown(grid: Grid) -> str:
    header, *rows = (f"| {' | '.join(map(plain, row))} |" for row in grid)
    rule = "|---" * len(grid[0]) + "|"
    return "\n".join([header, rule, *rows]) + "\n"


def _latex(grid: Grid) -> str:
    """Write a `tabular`, which needs the booktabs package."""
    header, *rows = map(_latex_row, grid)
    alignment = "l" + "r" * (len(grid[0]) - 1)
    lines = [
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        header,
        r"\midrule",
        *rows,
        r"\bottomrule",
        r"\end{tabular}",
    ]
    return "\n".join(lines) + "\n"


def _latex_row(cells: list[str]) -> str:
    escapes = str.maketrans(_LATEX_ESCAPES)
    escaped = [printable(" ".join(cell.split())).translate(escapes) for cell in cells]
    return " & ".join(escaped) + r" \\"
