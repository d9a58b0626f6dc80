"""Train our rebuild of the paper's network from scratch, resumably."""

import hashlib
import math
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from filelock import FileLock
from safetensors.torch import save_file
from torch import nn
from tqdm import tqdm

from rocarc.paper.datasets.labelled import ImageSet, LabelledImages
from rocarc.paper.features.fast_recipe import FastLearner
from rocarc.paper.features.standard_recipe import StandardLearner
from rocarc.paper.records import Output
from rocarc.paper.versions import VERSIONS
from rocarc.vision.hardware import choose_device
from rocarc.vision.networks import PAPER_WIDTH, build_backbone

_BATCH = 128


@dataclass(frozen=True)
class Recipe:
    """Everything but the images that decides the trained weights."""

    epochs: int
    image_size: int
    seed: int
    device: str
    threads: int


class FastRecipe(Recipe):
    """The recipe ``fast``, which is a class since a further field would rename checkpoints."""


def train_epochs(
    split: LabelledImages, recipe: Recipe, checkpoint: Path
) -> Iterator[tuple[int, float, float]]:
    """Train on from the checkpoint, saving it after each epoch. Yields (epoch, loss, seconds).

    An epoch's randomness comes from the seed and its number alone, so a resumed run equals an
    unbroken one.
    """
    device = torch.device(recipe.device)
    torch.manual_seed(recipe.seed)
    torch.backends.cudnn.deterministic = True
    network = build_backbone("paper")
    network.add_module("fc", nn.Linear(PAPER_WIDTH, int(split.labels.max()) + 1))
    network.to(device=device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    kind = FastLearner if isinstance(recipe, FastRecipe) else StandardLearner
    learner = kind(network, recipe.image_size, recipe.threads)
    stateful: dict[str, Any] = {"state_dict": network, **learner.optimisers}
    done = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location=device, weights_only=True)
        for name, part in stateful.items():
            part.load_state_dict(saved[name])
        done = saved["epochs"]

    pixels, labels = (torch.from_numpy(array).to(device) for array in (split.images, split.labels))
    n_batches = math.ceil(len(labels) / _BATCH)
    for epoch in range(done, recipe.epochs):
        rng, started = np.random.default_rng([recipe.seed, epoch]), time.perf_counter()
        batches = torch.from_numpy(rng.permutation(len(labels))).to(device).tensor_split(n_batches)
        total = torch.zeros((), device=device)
        for step, batch in enumerate(
            tqdm(batches, f"Epoch {epoch + 1}", leave=False, mininterval=10)
        ):
            progress = (epoch + (step + 0.5) / n_batches) / recipe.epochs
            total += learner.learn(shift_and_flip(pixels[batch], rng), labels[batch], progress)
        if isinstance(learner, FastLearner) and epoch + 1 == recipe.epochs:
            learner.finish(pixels[batch] for batch in batches[:32])
        state = {name: part.state_dict() for name, part in stateful.items()}
        torch.save({**state, "epochs": epoch + 1}, checkpoint.with_suffix(".partial"))
        checkpoint.with_suffix(".partial").replace(checkpoint)
        yield epoch + 1, total.item() / n_batches, time.perf_counter() - started


def export_weights(checkpoint: Path, weights: Path) -> None:
    """Write a checkpoint's network alone, as safetensors."""
    state = torch.load(checkpoint, map_location="cpu", weights_only=True)["state_dict"]
    save_file({name: tensor.contiguous() for name, tensor in state.items()}, weights)


def shift_and_flip(pixels: torch.Tensor, rng: np.random.Generator) -> torch.Tensor:
    """Move each image by up to an eighth of its side, repeating the edge, and mirror half."""
    n, height, width, _ = pixels.shape
    rows, columns = (
        np.clip(np.arange(side) + rng.integers(-(side // 8), side // 8 + 1, (n, 1)), 0, side - 1)
        for side in (height, width)
    )
    columns = np.where(rng.random((n, 1)) < 0.5, columns[:, ::-1], columns)
    indices = (np.arange(n)[:, None, None], rows[:, :, None], columns[:, None, :])
    return pixels[tuple(torch.from_numpy(index).to(pixels.device) for index in indices)]


def write_weights(
    images: Path,
    weights: Output,
    *,
    backbone_epochs: int,
    image_size: int,
    seed: int,
    device: str,
    training_threads: int,
    backbone_recipe: str = "standard",
) -> None:
    """Train the network. A checkpoint serves only the same images, recipe and version."""
    image_set = ImageSet.load(images)
    kind = FastRecipe if backbone_recipe == "fast" else Recipe
    recipe = kind(backbone_epochs, image_size, seed, choose_device(device).type, training_threads)
    identity = (image_set.sha256(), recipe, VERSIONS["train_backbone"])
    key = hashlib.sha256(repr(identity).encode()).hexdigest()[:16]
    checkpoint = weights.parent / "checkpoints" / f"{key}.pt"
    checkpoint.parent.mkdir(exist_ok=True)
    with FileLock(checkpoint.with_suffix(".lock")):
        for epoch, loss, seconds in train_epochs(image_set.train, recipe, checkpoint):
            print(
                f"Epoch {epoch}/{recipe.epochs}: loss {loss:.4f}, {seconds:.1f} s", file=sys.stderr
            )
        export_weights(checkpoint, weights)
