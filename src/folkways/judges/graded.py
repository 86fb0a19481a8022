"""Any model as a judge, following a rubric."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from folkways.core.errors import ModelError
from folkways.core.reply import Finish, Reply
from folkways.core.request import Decoding, Request
from folkways.engine.cache import identity_of
from folkways.engine.cost import Price
from folkways.engine.engine import Engine
from folkways.engine.false_start import (
    FIRST_REPLIES,
    FalseStart,
    StillThinkingError,
    is_still_thinking,
)
from folkways.engine.scheduler import NOT_ASKED, UNUSABLE, ReplyValidator
from folkways.judges.base import Case, Judge, JudgeError, Rubric, Verdict
from folkways.models.base import Model
from folkways.text.replies import without_reasoning

Parsed = TypeVar("Parsed")
_TRIAL = 'Is the candidate the number that follows {}? Say only yes or no.\nCandidate: "7"'


@dataclass(frozen=True)
class JudgeAnswer(Generic[Parsed]):
    """What a judge said to one prompt."""

    value: Parsed | None
    """None if nothing could be read in its reply."""
    reason: str | None
    """The judge's own words, or why the request failed."""


@dataclass
class ModelJudge(Judge):
    """A judge that prompts a model, and reads the verdict in its reply."""

    model: Model
    max_tokens: int
    price: Price | None = None
    thinking: str | None = None
    _notes: set[str] = field(default_factory=set, init=False, repr=False)

    def __post_init__(self) -> None:
        self.name = self.model.name

    def identity(self) -> dict[str, Any]:
        return identity_of(self.model)

    def deviations(self) -> list[str]:
        return [f"For the judge {self.name}: {note}" for note in sorted(self._notes)]

    def request(self, prompt: str) -> Request:
        return Request((prompt,), Decoding(self.max_tokens))

    def grade(self, cases: Sequence[Case], rubric: Rubric, engine: Engine) -> list[Verdict]:
        prompts = [rubric.prompt(case) for case in cases]
        answers = self.consult(prompts, rubric.read, rubric.reminder, engine)
        return [Verdict(answer.value, answer.reason) for answer in answers]

    def consult(
        self,
        prompts: Sequence[str],
        read: Callable[[str], Parsed | None],
        reminder: str,
        engine: Engine,
        doing: str = "Judging",
    ) -> list[JudgeAnswer[Parsed]]:
        """Send each prompt, and `read` its reply.

        Where `read` finds nothing, the judge is asked again with the `reminder`.
        """

        def parse(reply: Reply) -> Parsed | None:
            if reply.finish is not Finish.STOP:
                return None  # a reply that was cut off may not have reached its real verdict
            text = without_reasoning(reply.text)
            return read(text) if text else None

        requests = enumerate(map(self.request, prompts))
        validator = ReplyValidator(lambda reply: parse(reply) is not None, reminder)
        label = f"{doing} with {self.name}"
        asked = engine.ask(self.model, requests, len(prompts), label, self.price, validator)
        with self._taking_the_blame():
            replies = dict(asked)
        self._notes.update(reply.note for reply in replies.values() if reply.note)
        if replies:
            self._notes.update(self.model.deviations(Decoding(self.max_tokens)))
        in_order = [replies[at] for at in range(len(prompts))]
        return [JudgeAnswer(parse(reply), _reason(reply)) for reply in in_order]

    def try_out(self, engine: Engine) -> None:
        """Make one small call. Raises `JudgeError` if the judge could give no verdicts."""
        requests = [self.request(_TRIAL.format(number)) for number in range(FIRST_REPLIES)]
        label = f"Trying {self.name}"
        false_start = FalseStart(self.name, engine.cache)
        with self._taking_the_blame():
            # One useless reply proves little, so then as many follow as show a false start.
            for part in (requests[:1], requests[1:]):
                replies = dict(engine.ask(self.model, enumerate(part), 0, label, self.price))
                if not any(map(_is_useless, replies.values())):
                    return
                for at, reply in replies.items():
                    false_start.see(part[at], reply)
            if error := false_start.error():
                raise error

    @contextmanager
    def _taking_the_blame(self) -> Iterator[None]:
        try:
            yield
        except StillThinkingError as error:
            advised = error.with_advice(self.max_tokens, self.thinking, "--judge-")
            raise JudgeError(self, advised) from None
        except ModelError as error:
            raise JudgeError(self, error) from error


def _is_useless(reply: Reply) -> bool:
    if reply.finish is Finish.ERROR:
        return not (reply.reason or "").startswith(NOT_ASKED)
    return is_still_thinking(reply)


def _reason(reply: Reply) -> str | None:
    if (reply.reason or "").startswith(f"{UNUSABLE} ({Finish.LENGTH})"):
        return "it ran out of tokens, so raise --judge-max-tokens"
    return reply.reason or without_reasoning(reply.text)
