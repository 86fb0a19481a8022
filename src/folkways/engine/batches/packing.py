"""Write requests into a batch's file, up to the service's limits, one call in memory at a time."""

import json
from collections.abc import Callable, Iterator
from typing import IO

from folkways.core.errors import MediaError
from folkways.core.reply import Reply
from folkways.engine.batches.jobs import Job
from folkways.engine.batches.store import Call
from folkways.models.batched.base import BatchService


def pack(
    service: BatchService, jobs: list[Job], file: IO[bytes], finish: Callable[[Job, Reply], None]
) -> list[Call]:
    """Write the first jobs that fit, and return their calls. One that can never go is finished."""
    calls: list[Call] = []
    room = service.most_bytes - len(service.opening) - len(service.ending)
    file.write(service.opening)
    for group in _groups(service, jobs):
        try:
            body, fields, note = service.model.call_for(group[0].request, len(group))
            entry = json.dumps(service.entry(group[0].key, body), separators=(",", ":")).encode()
            if len(entry) > room and not calls:
                raise MediaError("the request is larger than a whole batch may be")
        except MediaError as error:
            for job in group:
                finish(job, Reply.failed(str(error)))
            continue
        if calls:
            entry = service.separator + entry
        if len(entry) > room:
            break
        room -= file.write(entry)
        keys = [job.key for job in group[: fields.get("n", 1)]]
        calls.append(Call(keys=keys, fields=fields, note=note))
        if len(calls) == service.most_calls:
            break
    file.write(service.ending)
    file.flush()
    return calls


def _groups(service: BatchService, jobs: list[Job]) -> Iterator[list[Job]]:
    """Keep a prompt's samples in one call, or its picture would be paid for with each of them."""
    group: list[Job] = []
    last = None
    for job in jobs:
        name = None if job.is_alone else service.model.group_of(job.request)
        if group and (name is None or name != last):
            yield group
            group = []
        group.append(job)
        last = name
    if group:
        yield group
