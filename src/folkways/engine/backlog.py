"""The requests that are ready to be sent, and how they form batches."""

from collections import deque
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Generic, TypeVar

from folkways.models.base import Model

Job = TypeVar("Job")
_LARGEST_GROUP = 1024


@dataclass(slots=True)
class _Chunk(Generic[Job]):
    """Neighbouring jobs of one group, or a single job whose group is None."""

    group: Hashable
    jobs: list[Job]


class Backlog(Generic[Job]):
    """A queue of jobs that hands them out in batches.

    It keeps a group whole, so that the model does what its requests share only once.
    """

    def __init__(self, model: Model) -> None:
        self._model = model
        self._chunks: deque[_Chunk[Job]] = deque()
        self._job_count = 0
        self._group_count = 0

    def __len__(self) -> int:
        return self._job_count

    @property
    def fills_a_batch(self) -> bool:
        """Whether a whole batch is ready. The last group does not count, as more may follow."""
        if not self._chunks:
            return False
        jobs = self._job_count
        groups = self._group_count
        last = self._chunks[-1]
        if last.group is not None:
            jobs -= len(last.jobs)
            groups -= 1
        return jobs >= self._model.batch_size or groups >= self._model.groups_at_once

    @property
    def first_group_size(self) -> int:
        return len(self._chunks[0].jobs) if self._chunks else 0

    def add(self, job: Job, group: Hashable) -> None:
        """Queue a job, with the one before it if they are of one group."""
        self._job_count += 1
        if group is None:
            self._chunks.append(_Chunk(None, [job]))
            return
        last = self._chunks[-1] if self._chunks else None
        if last and last.group == group and len(last.jobs) < _LARGEST_GROUP:
            last.jobs.append(job)
        else:
            self._chunks.append(_Chunk(group, [job]))
            self._group_count += 1

    def take(self, most: int) -> list[Job]:
        """Remove and return the next batch, of at most `most` jobs. Only that splits a group."""
        batch: list[Job] = []
        groups = 0
        while self._chunks and len(batch) < most:
            chunk = self._chunks[0]
            if chunk.group is not None:
                groups += 1
            is_too_large = len(batch) + len(chunk.jobs) > self._model.batch_size
            if batch and (is_too_large or groups > self._model.groups_at_once):
                break
            room = most - len(batch)
            batch += chunk.jobs[:room]
            del chunk.jobs[:room]
            if not chunk.jobs:
                self._chunks.popleft()
                if chunk.group is not None:
                    self._group_count -= 1
        self._job_count -= len(batch)
        return batch
