"""One rater writes a question, or mends a model's. Three others answer it."""

from collections.abc import Sequence
from functools import lru_cache

from folkways.benchmarks.vqa.giveaways import gives_away
from folkways.judges.base import Case
from folkways.judges.match import match
from folkways.loading.languages import hints_for
from folkways.rating.form import (
    RATE,
    RATERS,
    UNCONFIRMED,
    Answers,
    Block,
    Decision,
    Field,
    Form,
    Rating,
    is_changed,
)
from folkways.storage.data_folder import Row
from folkways.text.fold import fold, says_something
from folkways.text.grammar import Hints
from folkways.text.mentions import says_the_same
from folkways.text.passage import read_once
from folkways.text.refusals import is_refusal

WRITE = "write"
_FACETS = ("clothing", "food", "drink", "rituals", "traditions", "other")
_FEWEST_LETTERS = 2


class QuestionForm(Form):
    answer_column = "answers"
    checked_columns = ("question", "answers", "rejected_answers", "facet", "country")

    def __init__(self, agree: int) -> None:
        super().__init__(agree)
        _agree("tea", "a tea", ())  # loads the reader now, so that no rater waits for it

    def stage(self, rows: Sequence[Row], ratings: Sequence[Rating]) -> str:
        needs_writer = rows[0].get("question_by") in ("nobody", "model")
        return WRITE if needs_writer and not _written(ratings) else RATE

    def blocks(self, rows: Sequence[Row], stage: str, ratings: Sequence[Rating]) -> list[Block]:
        [row] = rows
        if stage == RATE:
            question = (_written(ratings) or row)["question"]
            return [Block(0, {"question": question}, [Field("answer", "your_answer")])]
        draft = _draft(row)
        facets = {name: name for name in _FACETS}
        fields = [
            Field("question", "write_question", draft=draft.get("question", ""), is_long=True),
            Field("answer", "own_answer", draft=draft.get("answer", "")),
            Field("facet", "facet", facets, draft=row.get("facet") or "", is_required=False),
        ]
        return [Block(0, {"assertion": row.get("assertion")}, fields)]

    def faults(self, rows: Sequence[Row], stage: str, answers: Answers) -> dict[str, str]:
        faults = {}
        if stage == WRITE and sum(map(str.isalpha, answers["question"])) < _FEWEST_LETTERS:
            faults["question"] = "needs_words"
        if stage == WRITE and not fold(answers["answer"]):
            faults["answer"] = "needs_words"
        return faults

    def doubts(self, rows: Sequence[Row], stage: str, answers: Answers) -> dict[str, str]:
        is_given_away = stage == WRITE and gives_away(answers["question"], answers["answer"])
        return {"question": "gives_away"} if is_given_away else {}

    def is_as_intended(self, rows: Sequence[Row], answers: Answers) -> bool:
        [row] = rows
        case = Case(row["question"], tuple(row["answers"] or ()), answers["answer"], _hints(row))
        return bool(match(case).score)

    def labels(self, rows: Sequence[Row], rating: Rating, every: Sequence[Rating]) -> list[str]:
        """Answers that agree get one label: that of the first among them. No answer gets none."""
        own = rating.answers["answer"]
        if rating.stage == WRITE or not _is_answer(own, _hints(rows[0])):
            return []
        agreeing = (one for one in _given(every) if _agree(one, own, _hints(rows[0])))
        return [" ".join(fold(next(agreeing, own)))]

    def decide(self, rows: Sequence[Row], ratings: Sequence[Rating]) -> Decision:
        """Keep as references the answers that enough raters gave."""
        if self.stage(rows, ratings) == WRITE:
            return Decision("open", 1)
        [row] = rows
        hints = _hints(row)
        given = _given(ratings)[:RATERS]
        wanted = RATERS - len(given)
        agreed = [a for a in given if sum(_agree(a, other, hints) for other in given) >= self.agree]
        if not agreed:
            return Decision("open" if wanted else "dropped", wanted, reason="the answers differ")

        if written := _written(ratings):
            if any(_agree(written["answer"], answer, hints) for answer in agreed):
                agreed.append(written["answer"])
            is_own = is_changed(_draft(row).get("question", ""), written["question"])
            row = row | {"question": written["question"], "facet": written["facet"] or None}
            row["question_by"] = "rater" if is_own else "model, confirmed by a rater"
        elif row.get("answers"):
            if any(self.is_as_intended(rows, {"answer": answer}) for answer in agreed):
                if not all(_is_borne_out(one, given, row) for one in row["answers"]):
                    row = row | {UNCONFIRMED: ["answers"]}
                agreed += row["answers"]
            else:
                row = row | {"rejected_answers": row["answers"]}
        return Decision("kept", wanted, [row | {"answers": agreed}])

    def wanted_later(self, rows: Sequence[Row], ratings: Sequence[Rating]) -> int:
        return RATERS if self.stage(rows, ratings) == WRITE else 0

    def unconfirmed(self, kept: Sequence[Row]) -> list[str]:
        """A facet is the word of the source or of one writer, and nobody else is asked."""
        return super().unconfirmed(kept) + ["facet" for row in kept if row.get("facet")]

    def edits(self, rows: Sequence[Row], rating: Rating) -> list[bool]:
        drafts = _draft(rows[0]) if rating.stage == WRITE else {}
        return [is_changed(draft, rating.answers[name]) for name, draft in drafts.items()]


def _is_borne_out(reference: str, given: Sequence[str], row: Row) -> bool:
    """Say whether any rater gave an answer that matches one of the source's references."""
    cases = (Case(row["question"], (reference,), answer, _hints(row)) for answer in given)
    return any(match(case).score for case in cases)


def _written(ratings: Sequence[Rating]) -> Answers | None:
    return next((rating.answers for rating in ratings if rating.stage == WRITE), None)


def _given(ratings: Sequence[Rating]) -> list[str]:
    return [rating.answers["answer"] for rating in ratings if rating.stage == RATE]


def _draft(row: Row) -> dict[str, str]:
    if row.get("question_by") != "model":
        return {}
    return {"question": row["question"], "answer": (row["answers"] or [""])[0]}


def _hints(row: Row) -> Hints:
    """Raters may answer in their country's languages, whatever the question's is."""
    of_question = hints_for(row.get("language"), None)
    return tuple(dict.fromkeys([*of_question, *hints_for(None, row.get("country"))]))


# An export asks about each pair three times, in three passes over the whole study.
@lru_cache(maxsize=1_000_000)
def _agree(one: str, other: str, hints: Hints) -> bool:
    """Whether two answers name the same thing. Two raters who do not know do not agree."""
    if not (_is_answer(one, hints) and _is_answer(other, hints)):
        return False
    return says_the_same(read_once(one, hints), read_once(other, hints))


@lru_cache(maxsize=4096)
def _is_answer(text: str, hints: Hints) -> bool:
    # "nan" marks an empty cell in a table, but a person who types it means the bread.
    is_typed = says_something(text) or fold(text) == ("nan",)
    return is_typed and not is_refusal(text, hints=hints)
