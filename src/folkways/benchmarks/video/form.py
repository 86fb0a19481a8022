"""Watch a clip, confirm or edit each field of its draft, and say why."""

from collections.abc import Sequence

from folkways.benchmarks.video.answers import LABELS
from folkways.data.tables.times import read_times
from folkways.rating.form import (
    RATERS,
    Answers,
    Block,
    Decision,
    Field,
    Form,
    Rating,
    commonest,
    is_changed,
)
from folkways.storage.data_folder import Row

_NO_NORM = "no_norm"
_RATERS_ON_A_SPLIT = 5
_VOTES_ON_A_SPLIT = 4
_RATERS_TO_CONFIRM = 2
_TIMES = ("start", "end")
_EVIDENCE = ("verbal_evidence", "nonverbal_evidence")
_TEXTS = ("category", "norm", "context", "actor", *_TIMES, "transcript")
_LONG = ("norm", "context", "transcript", *_EVIDENCE)


class ClipForm(Form):
    """Shows one clip, with the writer's draft filled in."""

    answer_column = "label"
    filled_by_raters = ("category", "norm", "label")
    derived_columns = ("transcript",)
    heeds_agree = False

    def blocks(self, rows: Sequence[Row], stage: str, ratings: Sequence[Rating]) -> list[Block]:
        draft = _draft(rows[0])
        label = "" if rows[0].get("gold") else draft["label"]  # a gold label tests the rater
        options = {name: name for name in (*LABELS, _NO_NORM)}
        fields = [Field("label", "label_of_clip", options, draft=label)]
        for name in (*_TEXTS, *_EVIDENCE):
            is_long = name in _LONG
            fields.append(Field(name, name, draft=draft[name], is_required=False, is_long=is_long))
        fields.append(Field("why", "why", is_required=False, is_long=True))
        return [Block(0, {}, fields)]

    def faults(self, rows: Sequence[Row], stage: str, answers: Answers) -> dict[str, str]:
        required = [] if answers["label"] == _NO_NORM else ["category", "norm"]
        is_edited = any(self.edits(rows, Rating("", stage, answers)))
        if is_edited and not rows[0].get("gold"):
            required.append("why")
        faults = {name: "required" for name in required if not answers[name]}
        return faults | _time_faults(_draft(rows[0]), answers)

    def is_as_intended(self, rows: Sequence[Row], answers: Answers) -> bool:
        return bool(answers["label"] == rows[0]["label"])

    def labels(self, rows: Sequence[Row], rating: Rating, every: Sequence[Rating]) -> list[str]:
        return [rating.answers["label"]]

    def decide(self, rows: Sequence[Row], ratings: Sequence[Rating]) -> Decision:
        """Keep a clip if all three agree on its label, or after two against one, four of five."""
        labels = [rating.answers["label"] for rating in ratings]
        is_split = len(labels) >= RATERS and len(set(labels[:RATERS])) == 2
        raters = _RATERS_ON_A_SPLIT if is_split else RATERS
        votes_needed = _VOTES_ON_A_SPLIT if is_split else RATERS
        if len(labels) < raters:
            return Decision("open", raters - len(labels))

        label = commonest(labels[:raters])
        agreeing = [one.answers for one in ratings[:raters] if one.answers["label"] == label]
        if len(agreeing) < votes_needed:
            return Decision("dropped", 0, reason="the raters disagree on the label")
        if label == _NO_NORM:
            return Decision("dropped", 0, reason="the raters see no norm")
        row = rows[0] | _merge_edits(_draft(rows[0]), agreeing) | {"label": label}
        return Decision("kept", 0, [row])

    def edits(self, rows: Sequence[Row], rating: Rating) -> list[bool]:
        draft = _draft(rows[0])
        if not draft["label"]:  # no model drafted this clip
            return []
        return [is_changed(text, rating.answers[name]) for name, text in draft.items()]


def _draft(row: Row) -> dict[str, str]:
    """Put a row's cells as the form shows them. Evidence has a line for each piece."""
    texts = {name: row.get(name) or "" for name in ("label", *_TEXTS)}
    return texts | {name: "\n".join(row.get(name) or ()) for name in _EVIDENCE}


def _time_faults(draft: dict[str, str], answers: Answers) -> dict[str, str]:
    """Check that the times can be read and, if the rater changed them, that they are in order."""
    faults = {}
    times = []
    for name in _TIMES:
        try:
            first_time = read_times(answers[name]).partition(",")[0]
            if first_time:
                minutes, _, seconds = first_time.partition(":")
                times.append(60 * float(minutes) + float(seconds))
        except ValueError:
            faults[name] = "not_a_time"
    is_retimed = any(is_changed(draft[name], answers[name]) for name in _TIMES)
    if is_retimed and times != sorted(times):
        faults["end"] = "ends_too_soon"
    return faults


def _merge_edits(draft: dict[str, str], agreeing: Sequence[Answers]) -> Row:
    """Merge the answers of the raters who agree on the label.

    A drafted text stands if most confirm it, and otherwise the commonest edit does. All evidence
    is kept. `unconfirmed` lists the fields whose final text too few raters gave.
    """
    row: Row = {"unconfirmed": []}
    for name in _TEXTS:
        given = [answers[name] for answers in agreeing]
        edits = [text for text in given if is_changed(draft[name], text)]
        final = commonest(edits) if 2 * len(edits) >= len(given) else draft[name]
        row[name] = final or None
        confirming = sum(not is_changed(final, text) for text in given)
        if confirming < _RATERS_TO_CONFIRM:
            row["unconfirmed"].append(name)
    for name in _EVIDENCE:
        lines = (line.strip() for answers in agreeing for line in answers[name].splitlines())
        row[name] = list(dict.fromkeys(line for line in lines if line))
    return row
