"""What every local model shares: finding its weights, loading them late, and failing alone."""

import hashlib
import json
import logging
import sys
import warnings
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import hf_hub_download
from huggingface_hub.utils.tqdm import are_progress_bars_disabled, enable_progress_bars

from folkways.core.errors import FolkwaysError, InputError, MediaError, ModelError
from folkways.core.hashing import digest
from folkways.core.reply import Reply
from folkways.core.request import Request
from folkways.core.wording import shorten
from folkways.models.base import Model, ModelSettings
from folkways.models.extras import require_extra
from folkways.models.local.hardware import choose_device, choose_dtype, free_memory

_ADAPTER = "adapter_config.json"
_OTHER_BASE = (
    "The files in %s are not those that %s was trained on. If the weights differ, its replies are "
    "not those of the model that was tuned."
)
GPU_WIDTH = 4
"""How many times a CPU's batch another device takes."""
_MODEL_FILES = (".json", ".safetensors", ".bin", ".jinja", ".model", ".txt", ".py")


class PretrainedModel(Model):
    """A model whose weights are loaded here, when it is first asked.

    `location` is a folder, or a hub name with an optional @REVISION.
    """

    index_file = "config.json"

    def __init__(self, location: str, settings: ModelSettings, batch_size: int) -> None:
        self.name = f"hf/{location}"
        self.settings = settings
        self.device = choose_device(settings.device)
        self.dtype = choose_dtype(settings.dtype, self.device)
        self.width = 1 if self.device.type == "cpu" else GPU_WIDTH
        self.batch_size = settings.batch_size or batch_size * self.width
        # A bare "cuda" spreads a large model over every GPU.
        self.is_spread = str(self.device) == "cuda" and torch.cuda.device_count() > 1
        self.network: Any = None
        folder = Path(location).expanduser()
        self.is_folder = location.startswith((".", "/", "~")) or folder.is_dir()
        self.adapter: Path | None = None
        has_adapter = self.is_folder and (folder / _ADAPTER).is_file()
        if has_adapter and not (folder / self.index_file).exists():
            self.adapter = folder
            location = settings.base_model or _base_of(folder)
            folder = Path(location)
            self.is_folder = location.startswith((".", "/")) or folder.is_dir()
        if self.is_folder and not (folder / self.index_file).is_file():
            raise InputError(f"{location} is not a model's folder: it has no {self.index_file}.")
        if self.is_folder:
            self.source = str(folder)
            self._asked_revision = ""
        else:
            self.source, _, self._asked_revision = location.partition("@")

    @cached_property
    def revision(self) -> str:
        """A hub commit, or a hash of the folder's files. Found without loading the weights."""
        if self.is_folder:
            return _folder_hash(Path(self.source))
        with self.loading():
            config = hf_hub_download(
                self.source, self.index_file, revision=self._asked_revision or None
            )
        return Path(config).parent.name

    def identity(self) -> dict[str, Any]:
        identity = {"spec": self.name, "revision": self.revision, "dtype": self.dtype}
        if self.adapter:
            identity["adapter"] = _folder_hash(self.adapter)
        return identity

    def generate(self, requests: Sequence[Request]) -> list[Reply]:
        if self.network is None:
            with self.loading():
                self.load()
        try:
            with torch.inference_mode():
                return self.run_batch(requests)
        except (MediaError, MemoryError, RuntimeError, ValueError, IndexError) as error:
            reason = shorten(str(error), 300) or "out of memory"
        if len(requests) == 1:
            return [Reply.failed(reason)]
        # Halving isolates a bad picture, and also fits a batch that was too large for memory.
        free_memory()
        half = len(requests) // 2
        if "memory" in reason:
            self.batch_size = min(self.batch_size, half)
        return self.generate(requests[:half]) + self.generate(requests[half:])

    def close(self) -> None:
        self.network = None
        free_memory()

    @abstractmethod
    def load(self) -> None:
        """Set `network`, and whatever else `run_batch` needs."""

    @abstractmethod
    def run_batch(self, requests: Sequence[Request]) -> list[Reply]:
        """Reply to every request. If it raises, the batch is tried again in halves."""

    def from_pretrained(self, loader: Any, **options: Any) -> Any:
        """Call a loader's `from_pretrained` for this model, at its pinned revision."""
        return loader.from_pretrained(
            self.source,
            revision="main" if self.is_folder else self.revision,
            trust_remote_code=self.settings.trust_remote_code,
            **options,
        )

    def load_network(self, loader: Any) -> Any:
        """Load the weights, with any adapter, for inference. A missing weight is an error."""
        network, report = self.from_pretrained(
            loader,
            dtype=getattr(torch, self.dtype),
            device_map="auto" if self.is_spread else self.device,
            output_loading_info=True,
        )
        if missing := sorted(report["missing_keys"]):
            raise ModelError(
                f"{self.name} lacks {len(missing)} of its weights, such as {missing[0]}. "
                "They would be random, so its replies would mean nothing."
            )
        if self.adapter:
            if self.is_folder and _trained_revision(self.adapter) not in (None, self.revision):
                logging.getLogger("folkways").warning(_OTHER_BASE, self.source, self.name)
            network = self._adapted(network)
        return network.eval()

    def _adapted(self, network: Any) -> Any:
        require_extra("train", f"The adapter {self.name}")
        import peft

        with warnings.catch_warnings():  # or it would run as its base model, under its own name
            warnings.filterwarnings("error", ".*missing adapter keys")
            tuned: Any = peft.PeftModel.from_pretrained(network, str(self.adapter))
        # In 16 bits, merging would round small changes away.
        return tuned.merge_and_unload() if self.dtype == "float32" else tuned.get_base_model()

    @contextmanager
    def loading(self) -> Iterator[None]:
        """Quieten the libraries, and turn a failure to load into a `ModelError`."""
        from transformers.utils import logging as their_logging

        their_logging.set_verbosity_error()
        shows_downloads = sys.stderr.isatty() and not are_progress_bars_disabled()
        their_logging.disable_progress_bar()  # it turns off the hub's bars too
        if shows_downloads:
            enable_progress_bars()
        try:
            yield
        except FolkwaysError:
            raise
        except Exception as error:  # transformers and the hub have no common error
            remedy = "Check its name and your connection. A gated model needs `hf auth login`."
            if "trust_remote_code" in str(error):
                remedy = "It ships its own code. If you trust that code, pass --trust-remote-code."
            detail = shorten(str(error), 300)
            raise ModelError(f"Cannot load {self.name} ({detail}). {remedy}") from error


def _base_of(adapter: Path) -> str:
    try:
        config = json.loads((adapter / _ADAPTER).read_bytes())
        return "@".join(filter(None, [config["base_model_name_or_path"], config.get("revision")]))
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{adapter / _ADAPTER} does not name its base model.") from None


def _trained_revision(adapter: Path) -> str | None:
    """The hash of the base model's folder that `train` recorded, if it made the adapter on one."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        if "@" not in _base_of(adapter):
            return str(
                json.loads((adapter / "training.json").read_bytes())["recipe"]["base_revision"]
            )
    return None


def model_files(folder: Path) -> list[Path]:
    """List the files that make up a model. A diffusers pipeline has them in subfolders."""
    paths = folder.rglob("*") if (folder / "model_index.json").exists() else folder.iterdir()
    return [path for path in paths if path.suffix in _MODEL_FILES and path.is_file()]


def _folder_hash(folder: Path) -> str:
    hashes = {}
    for path in model_files(folder):
        name = path.relative_to(folder).as_posix()
        with path.open("rb") as file:
            hashes[name] = hashlib.file_digest(file, "sha256").hexdigest()
    return digest(hashes)
