"""Run a frozen backbone over images."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from itertools import islice

import torch
from torch import nn
from torch.fx.experimental.optimization import fuse
from tqdm import tqdm

from rocarc.core.arrays import Floats, Pixels
from rocarc.errors import InputError
from rocarc.vision.hardware import exact_float32, torch_threads
from rocarc.vision.networks import network_input

# On a CPU, a batch is small enough for its activations to stay in the cache.
_BATCH = {"cpu": 16, "mps": 64}
_GPU_BATCH = 256


@dataclass(frozen=True)
class Backbone:
    """A frozen network, and what turns bytes of shape (n, height, width, 3) into its input."""

    network: nn.Module
    prepare: Callable[[torch.Tensor], torch.Tensor]
    image_size: int

    @classmethod
    def standard(cls, network: nn.Module, image_size: int) -> "Backbone":
        """Return a backbone with ImageNet's scaling, and with batch norm folded in."""
        # Folding comes first, since the weights may be rounded to 16 bits later.
        return cls(fuse(network), partial(network_input, image_size=image_size), image_size)


@dataclass
class _WithinMemory:
    """A forward pass in pieces, whose size is halved whenever the GPU runs out of memory."""

    forward: Callable[[torch.Tensor], torch.Tensor]
    n_images: int

    def __call__(self, pixels: torch.Tensor) -> torch.Tensor:
        while True:
            try:
                return torch.cat([self.forward(piece) for piece in pixels.split(self.n_images)])
            # Apple's backend raises no OutOfMemoryError, but uses the same words.
            except RuntimeError as error:
                if not (isinstance(error, torch.OutOfMemoryError) or "out of memory" in str(error)):
                    raise
            self.n_images = min(self.n_images, len(pixels)) // 2
            if not self.n_images:
                raise InputError("The GPU's memory does not hold one image. Use device cpu.")


def pooled_features(
    backbone: Backbone,
    load: Callable[[slice], Pixels],
    n_images: int,
    *,
    device: torch.device,
    dtype: torch.dtype,
    workers: int,
    progress: bool = True,
) -> Floats:
    """Return one float32 row an image. ``load`` gives a batch of shape (n, height, width, 3).

    Each worker loads a batch and runs it on one thread. Decoding thus overlaps with inference,
    and the numbers do not depend on how many workers there are.
    """
    network = deepcopy(backbone.network)
    network.to(device=device, dtype=dtype, memory_format=torch.channels_last)  # type: ignore[call-overload]
    on_cuda = device.type == "cuda"
    step = _BATCH.get(device.type, _GPU_BATCH)

    def forward(pixels: torch.Tensor) -> torch.Tensor:
        with torch.inference_mode():
            inputs = backbone.prepare(pixels.to(device, non_blocking=on_cuda))
            return network(inputs.to(dtype)).float()

    def work(start: int) -> torch.Tensor:
        pixels = torch.from_numpy(load(slice(start, start + step)))
        if device.type == "cpu":
            return forward(pixels)
        return pixels.pin_memory() if on_cuda else pixels

    batches, on_gpu = [], _WithinMemory(forward, step)
    with (
        torch_threads(1),
        exact_float32(),
        ThreadPoolExecutor(workers, initializer=torch.set_num_threads, initargs=(1,)) as pool,
        tqdm(
            desc="Features",
            total=n_images,
            unit=" images",
            mininterval=2,
            delay=2,
            disable=not progress,
        ) as bar,
    ):
        starts = iter(range(0, n_images, step))
        pending: deque[Future[torch.Tensor]] = deque()
        while True:
            # A short queue bounds the memory, and ends soon after an error.
            pending.extend(pool.submit(work, s) for s in islice(starts, 2 * workers - len(pending)))
            if not pending:
                break
            result = pending.popleft().result()
            batches.append(result if device.type == "cpu" else on_gpu(result))
            bar.update(len(result))
    return torch.cat(batches).cpu().numpy()
