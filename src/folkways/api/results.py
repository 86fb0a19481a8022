"""The functions that work on stored runs: `compare` and `report`."""

from collections.abc import Iterator, ValuesView
from pathlib import Path

from folkways.api.documentation import command
from folkways.api.types import Many, Pairs, Runs, StrPath
from folkways.config.measuring import (
    CheckConfig,
    CompareConfig,
    ReportConfig,
)
from folkways.storage.results import Audit, Comparison, Results


@command(CompareConfig)
def compare(
    runs: Runs,
    *,
    out: StrPath | None = None,
    overwrite: bool = False,
    by: Many = (),
    no_worse: Pairs = (),
    detect: float | None = None,
    summary: StrPath | None = None,
    no_media: bool = False,
) -> Comparison:
    """Test whether runs really differ from the first, or one run's conditions from its first."""
    config = CompareConfig.of(
        runs=_folders(runs),
        out=out,
        overwrite=overwrite,
        by=by,
        no_worse=no_worse,
        detect=detect,
        summary=summary,
        no_media=no_media,
    )
    from folkways.comparison.run import compare_runs

    return compare_runs(config)


@command(ReportConfig)
def report(
    runs: Runs,
    *,
    out: StrPath,
    tables: StrPath | None = None,
    no_media: bool = False,
    overwrite: bool = False,
) -> Path:
    """Write one offline page for one or more runs, or for a data set that was built."""
    config = ReportConfig.of(
        runs=_folders(runs), out=out, tables=tables, no_media=no_media, overwrite=overwrite
    )
    from folkways.comparison.report import write_report
    from folkways.reporting.draft import render_draft
    from folkways.reporting.draft_folder import read_draft
    from folkways.reporting.page_file import claim_page
    from folkways.validation.data import check_data

    file = claim_page(config)
    if draft := read_draft(config):
        checked = check_data(CheckConfig.of(task=draft.card.task, data=draft.path))
        file.write(render_draft(draft, checked.problems, config.out, not config.no_media))
    else:
        write_report(config, file)
    return config.out


def _folders(runs: object) -> object:
    """Put its folder in the place of each result. Raises if that no longer holds it."""
    if isinstance(runs, Results):
        return [runs._home.unchanged()]
    if isinstance(runs, Audit):
        return _folders(runs.runs)
    if not isinstance(runs, list | tuple | ValuesView | Iterator):
        return runs  # the config checks it
    folders: list[object] = []
    for found in map(_folders, runs):
        folders += found if isinstance(found, list) else [found]
    return folders
