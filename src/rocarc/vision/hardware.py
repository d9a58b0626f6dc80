"""Which device a network runs on, in which precision, and on how many threads."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from rocarc.errors import InputError


def choose_device(name: str) -> torch.device:
    """A GPU that is not there is an error. Only ``auto`` may settle for the processor."""
    if name == "cpu":
        return torch.device(name)
    usable = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    if name == "auto":
        name = next((gpu for gpu, is_there in usable.items() if is_there), "cpu")
    if name in usable and not usable[name]:
        raise InputError(
            f"The device is {name}, but PyTorch finds no usable GPU here. Use device cpu."
        )
    return torch.device(name)


def device_name(device: torch.device) -> str:
    """``cpu``, ``mps``, or the NVIDIA GPU's model."""
    return torch.cuda.get_device_name(device) if device.type == "cuda" else device.type


def inference_type(device: torch.device, precision: str) -> torch.dtype:
    """``mixed`` takes the 16-bit type that this hardware computes natively, if it has one."""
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
