"""Where a page's links lead: to the replies behind a claim, and to files for a paper."""

import base64
from typing import NamedTuple
from urllib.parse import urlencode

from folkways.core.decision import Claim
from folkways.reporting.overview import Overview
from folkways.reporting.tables import exported_tables

_LARGEST_DOWNLOAD = 5_000_000


class Download(NamedTuple):
    name: str
    address: str | None
    """None where the file is too large for a page."""


def replies_address(**filters: object) -> str:
    """Write the fragment at which the page's script shows these replies."""
    given = {name: value for name, value in filters.items() if value}
    return "#" + urlencode({"at": "replies"} | given, doseq=True)


def evidence_address(overview: Overview, claim: Claim) -> str:
    record = overview.in_order[claim.run - 1].run.record
    settings = record.settings
    return replies_address(
        task=record.task,
        run=claim.run,
        against=claim.against,
        culture=claim.cultures,
        # A figure may pool several probes under a name that no reply has.
        probe=claim.probe if claim.probe in settings.probes else None,
        condition=claim.condition if claim.condition in settings.conditions else None,
        result=None if claim.evidence == "all" else claim.evidence,
    )


def downloads(overview: Overview) -> dict[str, list[Download]]:
    """List the exported files, under the name that the formats of one table share."""
    found: dict[str, list[Download]] = {}
    for name, text in exported_tables(overview).items():
        content = text.encode(errors="replace")
        address = None
        if len(content) <= _LARGEST_DOWNLOAD:
            address = f"data:application/octet-stream;base64,{base64.b64encode(content).decode()}"
        found.setdefault(name.rpartition(".")[0], []).append(Download(name, address))
    return found
