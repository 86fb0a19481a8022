"""The file that `report` writes its page to."""

from folkways.config.measuring import ReportConfig
from folkways.core.errors import InputError
from folkways.storage.guard import GuardedFile


def claim_page(config: ReportConfig) -> GuardedFile:
    """Raise unless there is something to report, and --out may be written."""
    if not config.runs:
        raise InputError("Name at least one run folder.")
    if config.out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"--out {config.out}: a report's name ends in .html.")
    file = GuardedFile(config.out, config.overwrite)
    file.claim()
    return file
