"""ResNet-18 features of 512 images at 128 px, on two threads, relative to a plain loop."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import torch
from torchvision.transforms import v2

from benchmarks.race import race
from benchmarks.tables import Row
from rocarc.core.arrays import Floats
from rocarc.paper.data.obtain import read_digits
from rocarc.vision.extraction import Backbone, pooled_features
from rocarc.vision.hardware import inference_type, torch_threads
from rocarc.vision.networks import load_backbone
from rocarc.vision.weights import fetch_weights

_IMAGES, _SIDE, _THREADS = 512, 128, 2


def measure() -> Iterator[Row]:
    """Yield each method's speed, and how far its features are from the plain loop's."""
    images, cpu = read_digits().train.images[:_IMAGES], torch.device("cpu")
    network = load_backbone("resnet18", fetch_weights("resnet18"))
    normalise = v2.Normalize((0.485, 0.456, 0.406), (0.229, 0.224, 0.225))
    transform = v2.Compose([v2.ToDtype(torch.float32, scale=True), v2.Resize(_SIDE), normalise])

    def plain() -> Floats:
        batches = torch.from_numpy(images).permute(0, 3, 1, 2).contiguous().split(64)
        with torch.no_grad(), torch_threads(_THREADS):
            return torch.cat([network(transform(batch)) for batch in batches]).numpy()

    ours = partial(
        pooled_features,
        Backbone.standard(network, _SIDE),
        images.__getitem__,
        _IMAGES,
        device=cpu,
        workers=_THREADS,
        progress=False,
    )
    entrants = {"plain torchvision, fp32": plain, "ours, fp32": partial(ours, dtype=torch.float32)}
    if inference_type(cpu, "mixed") == torch.bfloat16:
        entrants["ours, bf16"] = partial(ours, dtype=torch.bfloat16)
    times = race(entrants, repeats=3, threads=_THREADS)
    seconds, reference = times["plain torchvision, fp32"]

    for name, timed in times.items():
        error = np.linalg.norm(timed.result - reference) / np.linalg.norm(reference)
        yield {
            "method": name,
            "images/s": f"{_IMAGES / timed.seconds:.0f}",
            "speed-up": f"{seconds / timed.seconds:.1f}",
            "feature error": f"{error:.0e}",
        }
    if "ours, bf16" not in times:
        yield {"method": "ours, bf16", "images/s": "this CPU has no bf16"}
