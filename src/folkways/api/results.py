"""The functions that work on stored runs: `compare` and `report`."""

from collections.abc import Sequence
from pathlib import Path

from folkways.api.documentation import command
from folkways.api.types import Many, StrPath
from folkways.config.measuring import (
    CompareConfig,
    ReportConfig,
)
from folkways.storage.results import Comparison


@command(CompareConfig)
def compare(
    runs: StrPath | Sequence[StrPath],
    *,
    out: StrPath | None = None,
    overwrite: bool = False,
    by: Many = (),
) -> Comparison:
    """Test whether runs really differ from the first, or one run's conditions from its first."""
    config = CompareConfig.of(runs=runs, out=out, overwrite=overwrite, by=by)
    from folkways.comparison.run import compare_runs

    return compare_runs(config)


@command(ReportConfig)
def report(
    runs: StrPath | Sequence[StrPath],
    *,
    out: StrPath,
    tables: StrPath | None = None,
    no_media: bool = False,
    overwrite: bool = False,
) -> Path:
    """Write one offline page for one or more runs."""
    config = ReportConfig.of(
        runs=runs, out=out, tables=tables, no_media=no_media, overwrite=overwrite
    )
    from folkways.comparison.report import write_report

    return write_report(config)
