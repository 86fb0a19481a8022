"""Read a log of Inspect AI, as .eval or .json, without Inspect."""

import re
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import polars as pl
from pydantic import BaseModel, Field, ValidationError

from folkways.core.errors import Fault, TableError
from folkways.core.reply import Finish, Reply
from folkways.core.wording import shorten
from folkways.data.harnesses import archive
from folkways.data.harnesses.log import (
    OURS,
    POSITION,
    PROMPT,
    SHOWN,
    TARGET,
    Log,
    fields_of,
    frame_of_log,
    start_of,
)
from folkways.data.tables.json_rows import JsonError, parse_json

_ZIP = b"PK\x03\x04"
_JSON_START = re.compile(rb'\s*\{\s*"version":\s*\d+,\s*"status":\s*"\w+",.*"eval":\s*\{', re.S)
_HEADERS = ("header.json", "_journal/start.json")  # a run that was killed has only the second
_OUR_TASKS = "folkways/"
_OUR_KEY = ("condition", "probe", "wording", "sample", "rotation")
FINISHES = {
    "max_tokens": Finish.LENGTH,
    "model_length": Finish.LENGTH,
    "content_filter": Finish.BLOCKED,
}
_LIMITS_OF_LENGTH = ("token", "context", "message", "turn")
_DAMAGE = (BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)


class _Part(BaseModel):
    type: str
    text: str = ""
    refusal: bool | None = None


class _Message(BaseModel):
    role: str = "assistant"
    content: str | list[_Part]

    @property
    def parts(self) -> list[_Part]:
        """Its text, without reasoning and pictures."""
        if isinstance(self.content, str):
            return [_Part(type="text", text=self.content)]
        return [part for part in self.content if part.type == "text"]

    @property
    def text(self) -> str:
        return "\n".join(part.text for part in self.parts)


class _Choice(BaseModel):
    message: _Message
    stop_reason: str = "unknown"


class _Usage(BaseModel):
    output_tokens: int = 0


class _Output(BaseModel):
    choices: list[_Choice] = []
    usage: _Usage | None = None
    error: str | None = None


class _Failure(BaseModel):
    message: str


class _Limit(BaseModel):
    type: str


class _Sample(BaseModel):
    id: str
    epoch: int = Field(ge=1, le=1_000_000)
    input: str | list[_Message]
    choices: list[str] | None = None
    target: str | list[str] = ""
    messages: list[_Message] = []
    output: _Output = _Output()
    metadata: dict[str, Any] | None = None
    error: _Failure | None = None
    limit: _Limit | None = None
    invalidation: dict[str, Any] | None = None


class _Evaluation(BaseModel):
    task: str
    task_registry_name: str | None = None
    task_args: dict[str, Any] = {}
    model: str


class _Header(BaseModel):
    eval: _Evaluation
    samples: list[Any] | None = None


def is_log(path: Path) -> bool:
    start = start_of(path)
    is_archive = start.startswith(_ZIP) and b"_journal/" in start[:100]
    is_named = path.suffix.lower() == ".eval" and path.is_file()
    return is_archive or is_named or bool(_JSON_START.match(start))


def read_log(path: Path) -> Log:
    """Read each sample's last reply. An epoch becomes a `sample`. Raises `TableError`."""
    try:
        if _JSON_START.match(start_of(path)):
            header = _Header.model_validate(parse_json(path.read_text("utf-8-sig")))
            return _as_log(path, header.eval, header.samples or [])
        with ZipFile(path) as packed:
            return _read_archive(path, packed)
    except ValidationError as error:
        first = error.errors()[0]
        cause = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
    except JsonError as error:
        cause = error.problem
    except _DAMAGE as error:
        cause = str(error)
    problem = f"this Inspect log cannot be read ({shorten(cause, 120)})"
    raise TableError([Fault(str(path), problem, "Copy it again, once Inspect has ended")])


def _read_archive(path: Path, packed: ZipFile) -> Log:
    members = {member.filename: member for member in packed.infolist()}  # the last copy counts
    headers = [members[name] for name in _HEADERS if name in members]
    if not headers:
        raise BadZipFile("it has no header.json")
    samples = [one for name, one in members.items() if re.fullmatch(r"samples/.+\.json", name)]
    archive.require_bounded(path, [headers[0], *samples])
    header = _Header.model_validate(archive.read_member(packed, headers[0]))
    return _as_log(path, header.eval, (archive.read_member(packed, one) for one in samples))


def _as_log(path: Path, evaluation: _Evaluation, samples: Iterable[Any]) -> Log:
    name = evaluation.task_registry_name or evaluation.task
    is_ours = name.startswith(_OUR_TASKS)
    frame = frame_of_log(path, enumerate(_records(samples, is_ours), 1))
    if frame.is_empty():
        remedy = "Run Inspect until a sample ends, and without --no-log-samples"
        raise TableError([Fault(str(path), "this Inspect log holds no samples", remedy)])
    log = Log(str(path), _with_epochs(frame), counter="id", model=evaluation.model)
    if not is_ours:
        return log
    labels = evaluation.task_args.get("option_labels")
    return replace(log, task=name.removeprefix(_OUR_TASKS), option_labels=labels)


def _records(samples: Iterable[Any], is_ours: bool) -> Iterator[dict[str, Any]]:
    for sample in map(_Sample.model_validate, samples):
        metadata = sample.metadata or {}
        reply = _reply(sample)
        record = fields_of({"id": sample.id, "epoch": sample.epoch, "metadata": metadata})
        record[OURS + "reply"] = reply.text
        record[OURS + "finish"] = reply.finish.value
        record[OURS + "reason"] = reply.reason
        record[PROMPT] = _prompt(sample)
        record[SHOWN] = sample.choices
        record[TARGET] = sample.target
        if is_ours:  # its own id numbers the requests
            record |= {OURS + name: metadata[name] for name in _OUR_KEY if name in metadata}
        elif re.fullmatch(r"[0-9]{1,9}", sample.id):
            record[POSITION] = int(sample.id) - 1
        yield record


def _with_epochs(frame: pl.DataFrame) -> pl.DataFrame:
    """Number the samples of each epoch after those of the epoch before."""
    name = OURS + "sample"
    own = pl.col(name).cast(pl.Int64, strict=False) if name in frame.columns else pl.lit(0)
    sample = (pl.col("epoch").cast(pl.Int64) - 1) * (own.max() + 1) + own
    return frame.with_columns(sample.cast(pl.String).alias(name))


def _prompt(sample: _Sample) -> str:
    """Join the input and what a solver made of it."""
    given = sample.input
    messages = [_Message(role="user", content=given)] if isinstance(given, str) else given
    asked = (message.text for message in [*messages, *sample.messages] if message.role == "user")
    return "\n".join(dict.fromkeys(asked))


def _reply(sample: _Sample) -> Reply:
    output = sample.output
    if sample.error:
        return Reply.failed(shorten(sample.error.message, 300))
    if sample.invalidation:
        return Reply.failed("the sample is marked as invalid")
    if sample.limit and not (output.choices and sample.limit.type in _LIMITS_OF_LENGTH):
        return Reply.failed(f"the sample reached Inspect's {sample.limit.type} limit")
    if not output.choices:
        return Reply.failed(output.error or "the sample has no reply")

    choice = output.choices[0]
    text = choice.message.text
    # Inspect turns a server's "maximum context length" error into a completion that used nothing.
    if choice.stop_reason == "model_length" and not (output.usage and output.usage.output_tokens):
        return Reply.failed(shorten(text, 300))
    if any(part.refusal for part in choice.message.parts):
        return Reply(text, Finish.REFUSED)
    otherwise = Finish.LENGTH if sample.limit else Finish.STOP
    return Reply(text, FINISHES.get(choice.stop_reason, otherwise))
