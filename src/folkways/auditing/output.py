"""Write an audit's folder: its page, its tables, its suspect items and audit.json."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from folkways.auditing.analyses import analyse
from folkways.auditing.lineup import Member, lineups_of
from folkways.auditing.suspects import SUSPECTS, suspect_table
from folkways.auditing.traits import Traits
from folkways.comparison.report import render_overview
from folkways.config.measuring import RunConfig
from folkways.core.errors import InputError
from folkways.core.wording import listing
from folkways.data.dataset import Dataset
from folkways.reporting.overview import Overview
from folkways.reporting.tables import exported_tables, may_be_exported
from folkways.storage.files import Content
from folkways.storage.folder import REPORT
from folkways.storage.guard import Guard
from folkways.storage.marks import Ownership, is_no_newer, ours_if
from folkways.storage.results import Audit

_AUDIT = "audit.json"
_TABLES = "tables"


class AuditOutput:
    def __init__(
        self,
        folder: Path,
        runs: Sequence[RunConfig],
        beside: Sequence[Path | None],
        overwrite: bool,
    ) -> None:
        """Refuse a folder with anything in it but this audit, its data and what is `beside` it."""
        self._folder = folder
        self._earlier = _read_audit(folder)
        self._guard = Guard(folder, overwrite, self._recognise)

        tasks = [run.asking.task for run in runs]
        tables = sorted(path.name for path in (folder / _TABLES).glob("*"))
        in_the_way = [f"{_TABLES}/{name}" for name in tables if may_be_exported(name, tasks)]
        if (folder / _TABLES).is_file():
            in_the_way = [_TABLES]
        suspects = {f"{SUSPECTS}/{run.output.out.parent.name}.csv" for run in runs}
        in_the_way += [SUSPECTS] if (folder / SUSPECTS).is_file() else sorted(suspects)
        self._guard.claim([_AUDIT, REPORT, *in_the_way])
        if overwrite or self._earlier:
            return

        expected = {run.output.out.parent.name for run in runs}
        for path in filter(None, [*beside, *(Path(run.dataset.data) for run in runs)]):
            if path.exists() and path.resolve().is_relative_to(folder.resolve()):
                expected.update(path.resolve().relative_to(folder.resolve()).parts[:1])
        if others := [name for name in self._guard.others() if name not in expected]:
            raise InputError(
                f"{folder} holds other files ({listing(others)}). Choose another --out, or pass "
                "--overwrite."
            )

    def write(
        self,
        audit: Audit,
        overview: Overview,
        traits: Sequence[Traits],
        datasets: Sequence[Dataset | None],
        no_media: bool,
    ) -> None:
        """Write the files, name them in `audit`, and delete those that it no longer has.

        `traits` and `datasets` are in the order of its runs.
        """
        runs = zip(audit.folders, overview.in_order, traits, datasets, strict=True)
        lineups = lineups_of(
            [
                Member(path.parent.name, entry.model, own, entry.run, data)
                for path, entry, own, data in runs
            ]
        )
        audit.analyses = analyse(lineups)
        files: dict[str, Content] = {}
        for lineup in lineups:
            if suspects := suspect_table(lineup, self._folder, no_media):
                audit.suspects.append(suspects.record)
                files |= suspects.files
        tables = {f"{_TABLES}/{name}": text for name, text in exported_tables(overview).items()}
        audit.report = self._folder / REPORT
        audit.tables = [self._folder / name for name in tables]

        files |= tables

        earlier = self._earlier_tables()
        self._guard.adopt(earlier)
        earlier += [name for name in self._guard.listed if name.startswith(f"{SUSPECTS}/")]
        page = render_overview(overview, no_media, audit, audit.decision)
        self._guard.write({REPORT: page, **files, _AUDIT: audit.model_dump_json(indent=2) + "\n"})
        self._guard.remove(name for name in earlier if name not in files)
        self._guard.tidy()

    def _earlier_tables(self) -> list[str]:
        return [f"{_TABLES}/{path.name}" for path in self._earlier.tables] if self._earlier else []

    def _recognise(self, path: Path) -> Ownership:
        """Recognise the files of an audit that has no manifest, by its audit.json."""
        name = path.relative_to(self._folder).as_posix()
        if self._earlier and name == _AUDIT:
            return Ownership.OURS
        if self._earlier and name in self._earlier_tables():
            siblings = [self._folder / other for other in (_AUDIT, REPORT, _TABLES)]
            return ours_if(is_no_newer(path, siblings))
        return Ownership.FOREIGN


def _read_audit(folder: Path) -> Audit | None:
    with suppress(OSError, ValidationError):
        audit = Audit.model_validate_json((folder / _AUDIT).read_bytes())
        # Every field has a default, so any JSON object would pass for an empty audit.
        return audit if audit.runs and audit.folders else None
    return None
