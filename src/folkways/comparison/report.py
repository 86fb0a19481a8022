"""`report`: one page, and tables for a paper, for any stored runs."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from folkways.comparison.decision import decide_overview
from folkways.comparison.ranks import make_overview
from folkways.config.measuring import ReportConfig
from folkways.core.decision import Decision
from folkways.reporting.overview import Overview
from folkways.reporting.page import render_report
from folkways.reporting.tables import exported_tables
from folkways.storage.folder import read_run
from folkways.storage.guard import Guard, GuardedFile
from folkways.storage.lock import locked
from folkways.storage.marks import Ownership, is_no_newer, is_unsealed_page, ours_if
from folkways.storage.results import Audit

# Version 0.1 wrote the tables right after their page.
_SECONDS_TO_WRITE = 10


def write_report(config: ReportConfig, file: GuardedFile) -> None:
    overview = read_overview(config.runs)
    page = render_overview(overview, config.no_media, decision=decide_overview(overview))
    tables = exported_tables(overview) if config.tables else {}
    if config.tables and tables:
        with locked(config.tables):
            Guard(config.tables, config.overwrite, partial(_recognise, config.out)).write(tables)
    file.write(page)


def read_overview(folders: Sequence[Path]) -> Overview:
    return make_overview([(str(folder), read_run(folder)) for folder in folders])


def render_overview(
    overview: Overview, no_media: bool, audit: Audit | None = None, decision: Decision | None = None
) -> str:
    """Render the page of some runs. One run alone has its own page."""
    runs = [entry.run for entry in overview.in_order]
    return render_report(runs, not no_media, overview if len(runs) > 1 else None, audit, decision)


def _recognise(page: Path, table: Path) -> Ownership:
    """Recognise a table that has no manifest, by the page that was written together with it."""
    if not is_unsealed_page(page):
        return Ownership.FOREIGN
    if abs(table.stat().st_mtime - page.stat().st_mtime) > _SECONDS_TO_WRITE:
        return Ownership.FOREIGN
    return ours_if(is_no_newer(table, [page]))
