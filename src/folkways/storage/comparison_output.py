"""Write a comparison's folder."""

from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from folkways.core.errors import InputError
from folkways.core.wording import listing
from folkways.storage.folder import REPORT, stored_record
from folkways.storage.guard import Guard
from folkways.storage.marks import Ownership
from folkways.storage.results import Comparison

COMPARISON = "comparison.json"


class ComparisonOutput:
    def __init__(self, folder: Path, overwrite: bool) -> None:
        """Refuse a folder that holds a run or someone else's files.

        An earlier comparison may be replaced, as it can be made again from its runs.
        """
        if stored_record(folder):
            raise InputError(f"{folder} holds a run. Give the comparison a folder of its own.")
        self._guard = Guard(folder, overwrite, _recognise)
        self._guard.claim([COMPARISON, REPORT])
        if overwrite or (folder / COMPARISON).exists():
            return
        others = self._guard.others()
        if folder == Path():  # the working folder holds the runs, so only a page is in the way
            others = [name for name in others if name == REPORT]
        if others:
            raise InputError(
                f"{folder} holds other files ({listing(others)}). Choose another --out, or pass "
                "--overwrite."
            )

    def write(self, comparison: Comparison, report: str) -> None:
        self._guard.write({COMPARISON: comparison.model_dump_json(indent=2) + "\n", REPORT: report})


def _recognise(path: Path) -> Ownership:
    with suppress(ValidationError):
        Comparison.model_validate_json(path.read_bytes())
        return Ownership.OURS
    return Ownership.FOREIGN
