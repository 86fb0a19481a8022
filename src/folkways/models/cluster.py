"""One local model spread over a Ray cluster, with a copy in each actor.

Only the driver has the cache and the data. Media and a folder's weights travel as bytes.
"""

import logging
import os
import tempfile
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from queue import SimpleQueue
from typing import Any

import ray
import torch
from ray._private.utils import get_num_cpus

from folkways.core.errors import FolkwaysError, InputError, MediaError, ModelError
from folkways.core.reply import Reply
from folkways.core.request import Media, Request
from folkways.core.wording import shorten
from folkways.data.media import BytesMedia
from folkways.models.base import Model, ModelSettings, TransientError
from folkways.models.local.chat import LocalModel
from folkways.models.local.hardware import choose_device, choose_dtype
from folkways.models.local.pretrained import model_files

_CORES_A_WORKER = 8


class Worker:
    """A Ray actor that holds one copy of the model, which it loads when it is first asked."""

    def __init__(
        self, location: str, files: dict[str, Any], settings: ModelSettings, cores: int
    ) -> None:
        """`files` has those of a model's folder under base/, and an adapter's under adapter/."""
        self._location = location
        self._files = files
        self._settings = settings
        torch.set_num_threads(cores)

    @cached_property
    def _model(self) -> LocalModel:
        self._folder = tempfile.TemporaryDirectory(prefix="folkways-")
        for name, content in self._files.items():
            path = Path(self._folder.name, name)
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(ray.get(content))
        base = Path(self._folder.name, "base")
        adapter = Path(self._folder.name, "adapter")
        location = str(base) if base.exists() else self._location
        settings = replace(self._settings, base_model=location)
        return LocalModel(str(adapter) if adapter.exists() else location, settings)

    def generate(self, requests: list[Request]) -> list[Reply] | FolkwaysError:
        try:
            return self._model.generate(requests)
        except FolkwaysError as error:  # Ray would wrap it in a traceback
            return error


class ClusterModel(Model):
    """Sends each batch of a local model's requests to an idle Ray actor."""

    scores_choices = True
    takes_prefill = True

    def __init__(self, local: LocalModel) -> None:
        self.name = local.name
        self._local = local
        self._settings = local.settings
        self._address = self._settings.ray_address or os.environ.get("RAY_ADDRESS")
        self._idle: SimpleQueue[Any] = SimpleQueue()
        self._actors: list[Any] = []
        self._has_joined = False
        cores = _cores_here()
        gpus = torch.cuda.device_count()
        is_remote = bool(self._address) or ray.is_initialized()
        if is_remote:
            self._join()
            resources = ray.cluster_resources()
            cores = int(resources.get("CPU", 0))
            gpus = int(resources.get("GPU", 0))
        self._plan_workers(cores, 0 if self._settings.device == "cpu" else gpus)
        if is_remote:  # the workers' hardware decides the number format, and not the driver's
            with self._reporting():
                asked = ray.remote(_dtype_here).options(**self._resources).remote(self._settings)
                local.dtype = ray.get(asked)
            self.close()
        self._settings = replace(self._settings, dtype=local.dtype)

    def identity(self) -> dict[str, Any]:
        return self._local.identity()

    def execution(self) -> dict[str, Any]:
        return self._local.execution() | {"engine": "ray", "workers": self.concurrency}

    def doubts(self, request: Request, reply: Reply) -> bool:
        return self._local.doubts(request, reply)

    def group_of(self, request: Request) -> Hashable:
        return self._local.group_of(request)

    def generate(self, requests: Sequence[Request]) -> list[Reply]:
        portable = list(_portable(requests))
        asked = [request for request in portable if isinstance(request, Request)]
        answers = iter(self._ask(asked) if asked else ())
        return [next(answers) if isinstance(r, Request) else r for r in portable]

    def close(self) -> None:
        for actor in self._actors:
            ray.kill(actor)
        self._actors = []
        self._idle = SimpleQueue()
        if self._has_joined:
            ray.shutdown()
            self._has_joined = False

    def _plan_workers(self, cores: int, gpus: int) -> None:
        """Choose how many actors there are, what each reserves, and the size of its batches."""
        self.concurrency = self._settings.workers or gpus or max(2, cores // _CORES_A_WORKER)
        if gpus:
            self.concurrency = min(self.concurrency, gpus)
        self._cores = max(1, min(_CORES_A_WORKER, cores // self.concurrency))
        share = min(self._cores, cores / self.concurrency)
        self._resources: dict[str, Any] = {"num_gpus": 1} if gpus else {"num_cpus": share}
        self._settings = replace(self._settings, device="cuda:0" if gpus else "cpu", engine="local")
        self._local.is_spread = False
        self._local.plan_batches(is_cpu=not gpus)
        self.batch_size = self._local.batch_size
        self.groups_at_once = self._local.groups_at_once

    def _ask(self, requests: list[Request]) -> list[Reply]:
        actor = self._idle.get()
        try:
            with self._reporting():
                replies = ray.get(actor.generate.remote(requests))
        finally:
            self._idle.put(actor)
        if isinstance(replies, FolkwaysError):
            raise replies
        self._local.fit_batches(replies)
        self.groups_at_once = self._local.groups_at_once
        return list(replies)

    def start(self) -> None:
        """Start the actors, unless they are running.

        This needs the caller's thread: Ray forks, which can deadlock in a worker's thread, and
        ties its processes to the thread that started them.
        """
        if self._actors:
            return
        self._join()
        local = self._local
        files: dict[str, Any] = {}
        if local.is_folder:
            files |= _upload(Path(local.source), "base")
        if local.adapter:
            files |= _upload(local.adapter, "adapter")
        # Ray starts a dead actor again, on any machine that has room.
        kind: Any = ray.remote(Worker).options(max_restarts=-1, **self._resources)
        arguments = (f"{local.source}@{local.revision}", files, self._settings, self._cores)
        self._actors = [kind.remote(*arguments) for _ in range(self.concurrency)]
        for actor in self._actors:
            self._idle.put(actor)

    def _join(self) -> None:
        if ray.is_initialized():
            return
        os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
        options: dict[str, Any] = {"logging_level": logging.ERROR, "log_to_driver": False}
        if not self._address:
            options["include_dashboard"] = False
            options["_node_ip_address"] = "127.0.0.1"
            options["num_cpus"] = _cores_here()
        try:
            ray.init(self._address or "local", **options)
        except (OSError, RuntimeError, ValueError) as error:
            raise InputError(
                f"Cannot {'join' if self._address else 'start'} a Ray cluster "
                f"({shorten(str(error), 200)}). Check --ray-address, and `ray status`."
            ) from error
        self._has_joined = True

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        """Turn Ray's errors into ours: a worker's death may pass, and its failure will not."""
        try:
            yield
        except ray.exceptions.RayError as error:
            last_line = shorten(str(error).strip().splitlines()[-1], 200)
            if isinstance(error, ray.exceptions.RayTaskError) or "creation task" in str(error):
                raise ModelError(
                    f"A Ray worker failed ({last_line}). Each machine needs this version of "
                    "folkways, with the local and ray extras."
                ) from error
            raise TransientError(f"a Ray worker died: {last_line}") from None


def _cores_here() -> int:
    """Count the cores of this container. `os.cpu_count()` gives those of its host."""
    return max(1, int(get_num_cpus(override_docker_cpu_warning=True)))


def _upload(folder: Path, under: str) -> dict[str, Any]:
    """Put a model's files in Ray's object store, and return their references by path."""
    return {f"{under}/{path.name}": ray.put(path.read_bytes()) for path in model_files(folder)}


def _dtype_here(settings: ModelSettings) -> str:
    return choose_dtype(settings.dtype, choose_device(settings.device))


def _in_memory(media: Media) -> Media:
    with media.open() as file:
        return BytesMedia(media.name, file.read())


def _portable(requests: Sequence[Request]) -> Iterator[Request | Reply]:
    """Yield each request with its media in memory, or its failure."""
    in_memory: Callable[..., Media] = cache(_in_memory)  # so that a file is sent only once

    for request in requests:
        try:
            parts = [
                part if isinstance(part, str) else replace(part, media=in_memory(part.media))
                for part in request.parts
            ]
            yield replace(request, parts=tuple(parts))
        except MediaError as error:
            yield Reply.failed(str(error))
