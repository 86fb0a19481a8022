"""Read the samples that lmms-eval writes under --log_samples."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import polars as pl

from folkways.core.errors import Fault, TableError
from folkways.core.reply import Finish
from folkways.data.harnesses.log import (
    OURS,
    POSITION,
    PROMPT,
    TARGET,
    Log,
    fields_of,
    frame_of_log,
    start_of,
)
from folkways.data.tables.json_rows import parse_json, read_lines

_START = re.compile(rb'\s*\{\s*"doc_id":')
_FAILURE = "[LMMS_EVAL_REQUEST_FAILED"
_TOKENS = "_tokens"


def is_log(path: Path) -> bool:
    if not _START.match(start_of(path)):
        return False
    with path.open("rb") as file:
        first = file.readline()
    return b'"filtered_resps":' in first


def read_log(path: Path) -> Log:
    """Read the raw response to each doc, or else the filtered one. Raises `TableError`."""
    faults: list[Fault] = []
    frame = frame_of_log(path, _records(path, faults))
    if faults:
        raise TableError(faults)
    # A task with several filters logs each doc once for each.
    frame = frame.unique(["doc_id", PROMPT, OURS + "reply"], keep="first", maintain_order=True)
    return Log(str(path), _with_failures(frame), counter="doc_id", model=_model(path))


def _records(path: Path, faults: list[Fault]) -> Iterator[tuple[int, dict[str, Any]]]:
    for row, sample in read_lines(path, "utf-8-sig", faults):
        if not (isinstance(sample, dict) and {"doc_id", "filtered_resps"} <= sample.keys()):
            problem = "this row has no doc_id and filtered_resps, as lmms-eval's samples have"
            faults.append(Fault(str(path), problem, "Remove it, or copy the file again", row))
            continue
        reply = _only(sample.get("resps", sample["filtered_resps"]))
        if not isinstance(reply, str):
            problem = "this sample holds likelihoods, rounds or repeats, and not one reply"
            remedy = "Log a task whose output_type is generate_until, without repeats"
            raise TableError([Fault(str(path), problem, remedy, row)])

        record = fields_of(sample | {"filtered_resps": _only(sample["filtered_resps"])})
        asked = (record.get("doc.question"), record.get("input"))
        record["doc_id"] = record[POSITION] = sample["doc_id"]
        record[OURS + "reply"] = reply
        record[PROMPT] = "\n".join(text for text in asked if isinstance(text, str))
        record[TARGET] = sample.get("target")
        counts = _only(sample.get("token_counts"))
        record[_TOKENS] = counts.get("input_tokens") if isinstance(counts, dict) else None
        yield row, record


def _only(value: Any) -> Any:
    """Take a value out of the lists around it, whose depth differs between versions."""
    while isinstance(value, list) and len(value) == 1:
        value = value[0]
    return value


def _with_failures(frame: pl.DataFrame) -> pl.DataFrame:
    """A filter may have made an answer of the failure's text. Then only the tokens show it."""
    reply = pl.col(OURS + "reply")
    tokens = pl.col(_TOKENS).cast(pl.Int64, strict=False)
    was_not_sent = (tokens == 0) & (tokens.max() > 0)
    reason = pl.coalesce(
        pl.when(reply.str.starts_with(_FAILURE)).then(reply),
        pl.when(was_not_sent).then(pl.lit("the request failed, as it used no tokens")),
    )
    return frame.with_columns(
        reason.alias(OURS + "reason"),
        pl.when(reason.is_null()).then(reply).alias(OURS + "reply"),
        pl.when(reason.is_not_null()).then(pl.lit(Finish.ERROR.value)).alias(OURS + "finish"),
    )


def _model(path: Path) -> str | None:
    """Find the model's name in the results that the same run wrote beside its samples."""
    results = path.with_name(path.name.partition("_samples_")[0] + "_results.json")
    with suppress(OSError, ValueError, LookupError, TypeError):
        if results.is_file():
            name = parse_json(results.read_text("utf-8"))["model_name"]
            return name if isinstance(name, str) else None
    return None
