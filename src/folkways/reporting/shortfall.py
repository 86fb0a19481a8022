"""How an exported table or chart, which is read apart from its page, marks a partial run."""

from collections.abc import Iterable

from folkways.reporting.overview import Entry

_INCOMPLETE = "incomplete"
_STOPPED_EARLY = "stopped early"
_MEANINGS = {
    _INCOMPLETE: "Incomplete: some replies or verdicts are missing, so its figures may be biased.",
    _STOPPED_EARLY: "Stopped early: its figures are of a sample that was enough for the gates.",
}


def marked_name(entry: Entry) -> str:
    """Name the model, as in "m, incomplete"."""
    return ", ".join([entry.model, *_marks(entry)])


def shortfall_notes(entries: Iterable[Entry]) -> list[str]:
    """Explain each mark that these entries have."""
    used = {mark for entry in entries for mark in _marks(entry)}
    return [meaning for mark, meaning in _MEANINGS.items() if mark in used]


def _marks(entry: Entry) -> list[str]:
    results = entry.run.results
    applies = {_INCOMPLETE: not results.complete, _STOPPED_EARLY: results.stopped_early}
    return [mark for mark in applies if applies[mark]]
