"""Watch a clip, confirm or edit each field of its draft, and say why."""

from collections.abc import Sequence

from folkways.benchmarks.video.answers import LABELS
from folkways.benchmarks.video.edits import EVIDENCE, NEEDED, gist, merge_edits
from folkways.benchmarks.video.spans import TIMES, span_faults, written
from folkways.rating.form import (
    RATERS,
    SECONDS,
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
_FIELDS = ("category", "norm", "context", "actor", *TIMES, "transcript")
_LONG = ("norm", "context", "transcript", *EVIDENCE)


class ClipForm(Form):
    """Shows one clip, with the writer's draft filled in."""

    answer_column = "label"
    filled_by_raters = ("category", "norm", "label")
    derived_columns = ("transcript",)
    checked_columns = ("label", *_FIELDS, *EVIDENCE, "country")
    heeds_agree = False

    def blocks(self, rows: Sequence[Row], stage: str, ratings: Sequence[Rating]) -> list[Block]:
        draft = _draft(rows[0])
        label = "" if rows[0].get("gold") else draft["label"]  # a gold label tests the rater
        options = {name: name for name in (*LABELS, _NO_NORM)}
        fields = [Field("label", "label_of_clip", options, draft=label)]
        for name in (*_FIELDS, *EVIDENCE):
            is_long = name in _LONG
            fields.append(Field(name, name, draft=draft[name], is_required=False, is_long=is_long))
        fields.append(Field("why", "why", is_required=False, is_long=True))
        return [Block(0, {}, fields)]

    def faults(self, rows: Sequence[Row], stage: str, answers: Answers) -> dict[str, str]:
        [row] = rows
        draft = _draft(row)
        required = [] if answers["label"] == _NO_NORM else NEEDED
        faults = {name: "required" for name in required if not gist(answers[name])}
        is_edited = any(_said(name, draft) != _said(name, answers) for name in draft)
        if is_edited and draft["label"] and not (row.get("gold") or answers["why"]):
            faults["why"] = "required"
        # A rater need not mend a draft's times. If they are wrong, they are not exported.
        if any(is_changed(draft[name], answers[name]) for name in TIMES):
            faults |= span_faults(answers, row.get(SECONDS))
        return faults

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
        merged = merge_edits(_draft(rows[0]), agreeing, rows[0].get(SECONDS))
        return Decision("kept", 0, [rows[0] | merged | {"label": label}])

    def edits(self, rows: Sequence[Row], rating: Rating) -> list[bool]:
        draft = _draft(rows[0])
        if not draft["label"]:  # no model drafted this clip
            return []
        return [is_changed(text, rating.answers[name]) for name, text in draft.items()]


def _draft(row: Row) -> dict[str, str]:
    """Put a row's cells as the form shows them. Evidence has a line for each piece."""
    texts = {name: row.get(name) or "" for name in ("label", *_FIELDS)}
    return texts | {name: "\n".join(row.get(name) or ()) for name in EVIDENCE}


def _said(name: str, texts: Answers) -> str:
    """Return what a field says, however it is typed."""
    return written(texts[name]) if name in TIMES else gist(texts[name])
