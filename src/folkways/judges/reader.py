"""`--reader`: a model reads what the rules could not. It finds a choice, and grades nothing."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from importlib.resources import files

from folkways.core.request import Request
from folkways.engine.engine import Engine
from folkways.judges.graded import JudgeAnswer, ModelJudge
from folkways.judges.rubrics import quoted
from folkways.text.labels import Label, LabelReader
from folkways.text.option_labels import labelled, labels_for
from folkways.text.options import read_option
from folkways.text.prompts import Prompts

REFUSAL = "(refusal)"
OTHER = "(other)"
"""The reply is no refusal, and chose none of its options, if it had any."""
_PROMPTS = Prompts.parse(files(__package__).joinpath("reader.toml").read_text("utf-8"))
_LONGEST_REPLY = 4000


@dataclass(frozen=True)
class ModelReader:
    model: ModelJudge

    def read(
        self, replies: Sequence[str], options: Sequence[str], engine: Engine, style: str = ""
    ) -> list[JudgeAnswer[str]]:
        """Find for each reply one of the options, `REFUSAL` or `OTHER`.

        With a `style`, the options were shown under letters or numbers, and those are returned.
        """
        plain = () if style else options
        labels = {option: Label([option], is_in_language_files=False) for option in plain}
        labels[REFUSAL] = Label(["refusal", "refused", "refuses"])
        labels[OTHER] = Label(["other", "none"])
        prompts = [_prompt(reply, options, style) for reply in replies]
        read = partial(_read, LabelReader(labels, are_opposites=False), options, style)
        return self.model.consult(prompts, read, _PROMPTS.fill("reminder"), engine, "Reading")

    def requests(
        self, replies: Sequence[str], options: Sequence[str], style: str = ""
    ) -> list[Request]:
        return [self.model.request(_prompt(reply, options, style)) for reply in replies]


def _prompt(reply: str, options: Sequence[str], style: str) -> str:
    if len(reply) > _LONGEST_REPLY:
        reply = f"{reply[: _LONGEST_REPLY // 2]} [...] {reply[-_LONGEST_REPLY // 2 :]}"
    if options:
        shown = labelled(options, style) if style else list(options)
        return _PROMPTS.fill("choice", options=quoted(shown), reply=quoted(reply))
    return _PROMPTS.fill("open", reply=quoted(reply))


def _read(reader: LabelReader, options: Sequence[str], style: str, text: str) -> str | None:
    answer = reader.read(text).answer
    if style and not answer:
        answer = read_option(text, options, labels_for(len(options), style)).answer
    return str(answer) if answer else None
