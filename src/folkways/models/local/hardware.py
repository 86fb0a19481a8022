"""Choose the device and the number format."""

import gc
from pathlib import Path

import torch

from folkways.core.errors import InputError, unknown

_DTYPES = ("float32", "bfloat16", "float16")


def choose_device(asked: str | None) -> torch.device:
    """Check the device that was asked for, or choose the fastest there is."""
    if asked in (None, "auto"):
        if torch.cuda.is_available():
            return torch.device("cuda")
        if torch.backends.mps.is_available():
            return torch.device("mps")
        return torch.device("cpu")
    try:
        device = torch.device(str(asked))
        torch.zeros(1, device=device)
    except Exception as error:  # torch raises asserts and import errors here too
        raise InputError(f"--device {asked} is not available here. Try --device cpu.") from error
    return device


def choose_dtype(asked: str | None, device: torch.device) -> str:
    """Check the format that was asked for, or choose bfloat16 where the hardware has it.

    Elsewhere it is slower than float32.
    """
    if asked not in (None, "auto"):
        if asked not in _DTYPES:
            raise unknown("--dtype", str(asked), ["auto", *_DTYPES])
        return asked
    if device.type == "cuda":
        is_native = torch.cuda.is_bf16_supported(including_emulation=False)
        return "bfloat16" if is_native else "float16"
    if device.type == "cpu" and _cpu_flags() & {"avx512_bf16", "amx_bf16"}:
        return "bfloat16"
    return "float32"


def is_amd() -> bool:
    return "AuthenticAMD" in _cpu_flags()


def _cpu_flags() -> set[str]:
    info = Path("/proc/cpuinfo")
    return set(info.read_text().split()) if info.exists() else set()


def free_memory() -> None:
    """Give the memory of dropped tensors back to the device."""
    gc.collect()
    if torch.cuda.is_available():
        torch.cuda.empty_cache()
    if torch.backends.mps.is_available():
        torch.mps.empty_cache()
