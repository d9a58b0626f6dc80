"""Which device a network runs on, in which precision, and on how many threads."""

import re
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import torch

from rocarc.errors import InputError


def choose_device(name: str) -> torch.device:
    """Return the device of this name, such as ``cuda:1``. Only ``auto`` may settle for the CPU."""
    if name == "auto":
        return _best_device()
    device = torch.device(name)
    if device.type not in ("cuda", "mps", "xpu"):
        return device
    backend = getattr(torch, device.type)
    if not backend.is_available():
        obstacle = "PyTorch finds no usable GPU here."
    elif device.index and device.index >= backend.device_count():
        obstacle = f"the last GPU here is {device.type}:{backend.device_count() - 1}."
    else:
        obstacle = _missing_kernels(device) if device.type == "cuda" else ""
    if obstacle:
        raise InputError(f"The device is {name}, but {obstacle} Use device cpu.")
    return device


def _best_device() -> torch.device:
    if torch.cuda.is_available():
        obstacle = _missing_kernels(torch.device("cuda"))
        if not obstacle:
            return torch.device("cuda")
        warnings.warn(f"The CPU is used, because {obstacle}", stacklevel=3)
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


def _missing_kernels(device: torch.device) -> str:
    """Say why this build of PyTorch cannot run on the GPU, or return an empty text if it can."""
    architectures = torch.cuda.get_arch_list()
    # AMD's architectures have other names, and are left to PyTorch.
    built = re.findall(r"(sm|compute)_(\d+)(\d)", " ".join(architectures))
    major, minor = torch.cuda.get_device_capability(device)
    for kind, built_major, built_minor in built:
        # Machine code serves later GPUs of its own generation, and portable code all later ones.
        is_old_enough = (int(built_major), int(built_minor)) <= (major, minor)
        if is_old_enough and (kind == "compute" or int(built_major) == major):
            return ""
    if not built:
        return ""
    return (
        f"this PyTorch has no code for the GPU's compute capability {major}.{minor}. "
        f"It was built for {', '.join(architectures)}."
    )


def device_name(device: torch.device) -> str:
    """Return ``cpu``, ``mps``, or the NVIDIA GPU's model."""
    return torch.cuda.get_device_name(device) if device.type == "cuda" else device.type


def inference_type(device: torch.device, precision: str) -> torch.dtype:
    """Return the type to compute in. ``mixed`` takes the hardware's native 16-bit type, if any."""
    if precision == "bfloat16":
        return torch.bfloat16
    if precision == "mixed" and device.type == "cuda":
        return torch.float16
    has_bfloat16 = device.type == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16")
    if precision == "mixed" and has_bfloat16:
        return torch.bfloat16
    return torch.float32


@contextmanager
def torch_threads(count: int) -> Iterator[None]:
    """Fix the thread count, on which the order of floating-point sums depends."""
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


@contextmanager
def exact_float32() -> Iterator[None]:
    """Keep float32 from being rounded to TF32 or bfloat16, as cuDNN or the caller may have set.

    A setting that was never given reads as its parent's, and would stop following that parent if
    it were written back. So parents are set first, and a child only if it does not follow.
    """
    backends: Any = torch.backends
    parents = [backends, backends.cudnn]
    kernels = [
        backends.cudnn.conv,
        backends.cuda.matmul,
        backends.mkldnn.conv,
        backends.mkldnn.matmul,
    ]
    with ExitStack() as restore:
        for owner in (*parents, *kernels):
            if owner.fp32_precision != "ieee":
                restore.callback(setattr, owner, "fp32_precision", owner.fp32_precision)
                owner.fp32_precision = "ieee"
        yield
