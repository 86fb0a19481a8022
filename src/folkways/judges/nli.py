"""`match`, and then an entailment model for the answers that it did not recognise."""

from collections.abc import Sequence
from typing import Any

from folkways.core.errors import ModelError
from folkways.core.reply import Finish
from folkways.core.request import Decoding, Request
from folkways.engine.engine import Engine
from folkways.judges.base import Case, Judge, JudgeError, Rubric, Verdict
from folkways.judges.match import NO_REFERENCE, is_evasive, match
from folkways.judges.references import all_alternatives
from folkways.models.base import Model
from folkways.text.fold import is_in_latin_script
from folkways.text.grammar import grammar_for
from folkways.text.tags import ENGLISH

DEFAULT_MODEL = "facebook/bart-large-mnli"
_THRESHOLD = 0.5


class NliJudge(Judge):
    def __init__(self, name: str, model: Model) -> None:
        self.name, self._model = name, model

    def identity(self) -> dict[str, Any]:
        return {"spec": self.name, "model": self._model.identity()}

    def grade(self, cases: Sequence[Case], rubric: Rubric, engine: Engine) -> list[Verdict]:
        verdicts = [match(case) for case in cases]
        requests = [
            ((at, reference), _request(case, reference))
            for at, case in enumerate(cases)
            if verdicts[at].reason == NO_REFERENCE and not is_evasive(case)
            for reference in all_alternatives(case.references)
            if self._can_read(case, reference)
        ]
        requests.sort(key=lambda pair: len(pair[1].texts[0]))  # like lengths need less padding
        asked = engine.ask(self._model, requests, len(requests), f"Judging with {self.name}")
        try:
            replies = dict(asked)
        except ModelError as error:
            raise JudgeError(self, error) from error
        for (at, reference), reply in sorted(replies.items()):
            if verdicts[at].score == 1:
                continue
            if reply.finish is Finish.ERROR:
                verdicts[at] = Verdict(None, reply.reason)
            elif float(reply.text) >= _THRESHOLD:
                verdicts[at] = Verdict(1.0, f"entails '{reference}' ({reply.text})")
        return verdicts

    def _can_read(self, case: Case, reference: str) -> bool:
        """The default model knows only English, and finds any two foreign texts alike."""
        if self.name != "nli":
            return True
        spoken = grammar_for(f"{case.question} {case.answer}", case.languages).spoken
        is_english = [language.code for language in spoken] == [ENGLISH]
        return is_english and is_in_latin_script(case.answer + reference)


def _request(case: Case, reference: str) -> Request:
    premise = f"Question: {case.question.rstrip('?')}? Answer: {case.answer.rstrip('.')}."
    return Request((premise, f"The answer is {reference}."), Decoding(max_tokens=1))
