"""Train our rebuild of the paper's network from scratch, resumably."""

import hashlib
import math
import shutil
import sys
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from filelock import FileLock
from safetensors.torch import save_file
from torch import nn
from tqdm import tqdm

from rocarc.files import sha256_of, written_whole
from rocarc.paper.data.labelled import ImageSet, LabelledImages
from rocarc.paper.features.fast_recipe import FastLearner
from rocarc.paper.features.standard_recipe import StandardLearner
from rocarc.paper.records import Output, read_json, write_json
from rocarc.paper.versions import VERSIONS
from rocarc.vision.hardware import choose_device
from rocarc.vision.networks import PAPER_WIDTH, build_backbone

_BATCH = 128
_SETTINGS = ("backbone_recipe", "backbone_epochs", "image_size", "seed", "training_threads")
_FIRST_VERSION = "328c8b28cddbd65a"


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
        moves = draw_moves([len(batch) for batch in batches], pixels, rng)
        total = torch.zeros((), device=device)
        shown = tqdm(batches, f"Epoch {epoch + 1}", leave=False, mininterval=10)
        for step, (batch, (rows, columns)) in enumerate(zip(shown, moves, strict=True)):
            progress = (epoch + (step + 0.5) / n_batches) / recipe.epochs
            moved = pixels[batch[:, None, None], rows[:, :, None], columns[:, None, :]]
            total += learner.learn(moved, labels[batch], progress)
        if isinstance(learner, FastLearner) and epoch + 1 == recipe.epochs:
            learner.finish(pixels[batch] for batch in batches[:32])
        state = {name: part.state_dict() for name, part in stateful.items()}
        with written_whole(checkpoint) as draft:
            torch.save({**state, "epochs": epoch + 1}, draft)
        yield epoch + 1, total.item() / n_batches, time.perf_counter() - started


def export_weights(checkpoint: Path, weights: Path) -> None:
    """Write a checkpoint's network alone, as safetensors."""
    state = torch.load(checkpoint, map_location="cpu", weights_only=True)["state_dict"]
    save_file({name: tensor.contiguous() for name, tensor in state.items()}, weights)


def draw_moves(
    batch_sizes: list[int], pixels: torch.Tensor, rng: np.random.Generator
) -> list[tuple[torch.Tensor, torch.Tensor]]:
    """Return, for each batch, the rows and the columns that each of its images is read from.

    They move it by up to an eighth of its side, repeating the edge, and mirror half. An epoch's
    moves go to the device at once, since each copy would wait for the GPU.
    """
    all_rows, all_columns = [], []
    for n in batch_sizes:
        rows, columns = (
            np.clip(
                np.arange(side) + rng.integers(-(side // 8), side // 8 + 1, (n, 1)), 0, side - 1
            )
            for side in pixels.shape[1:3]
        )
        all_rows.append(rows)
        all_columns.append(np.where(rng.random((n, 1)) < 0.5, columns[:, ::-1], columns))
    on_device = (
        torch.from_numpy(np.concatenate(parts)).to(pixels.device).split(batch_sizes)
        for parts in (all_rows, all_columns)
    )
    return list(zip(*on_device, strict=True))


def write_weights(
    images: Path, weights: Output, *, work: str, device: str, **settings: Any
) -> None:
    """Train the network, unless the folder holds one that was trained with these ``settings``.

    Snakemake deletes an output before a rerun, so the output is a copy, and the weights are kept as
    ``work/paper.safetensors``.
    """
    image_set = ImageSet.load(images)
    wanted = settings | {"images": image_set.sha256(), "version": VERSIONS["train_backbone"]}
    kept = Path(work, "paper.safetensors")
    if _recorded_settings(kept) != wanted:
        checkpoint = _train(image_set.train, Path(work, "checkpoints"), device, wanted)
        with written_whole(kept) as draft:
            export_weights(checkpoint, draft)
    with written_whole(kept.with_suffix(".json")) as draft:
        write_json(draft, {"weights_sha256": sha256_of(kept), "settings": wanted})
    shutil.copyfile(kept, weights)


def _recorded_settings(weights: Path) -> dict[str, Any] | None:
    """Return what these very weights were trained with, if that is on record."""
    if not weights.exists():
        return None
    sha256 = sha256_of(weights)
    record, provenance = weights.with_suffix(".json"), weights.parents[1] / "provenance.json"
    if record.exists() and read_json(record)["weights_sha256"] == sha256:
        return read_json(record)["settings"]
    # Version 0.1 recorded them in the provenance alone.
    run = read_json(provenance) if provenance.exists() else {}
    if run.get("backbone", {}).get("weights_sha256") != sha256:
        return None
    configuration = {"backbone_recipe": "standard"} | run["configuration"]
    recorded = {key: configuration.get(key) for key in _SETTINGS}
    return recorded | {"images": run["data"]["sha256"], "version": _FIRST_VERSION}


def _train(images: LabelledImages, folder: Path, device: str, settings: Mapping[str, Any]) -> Path:
    """Return a finished checkpoint. One serves only the same images, recipe and version."""
    kind = FastRecipe if settings["backbone_recipe"] == "fast" else Recipe
    epochs, image_size, seed, threads = (settings[key] for key in _SETTINGS[1:])

    def checkpoint_on(device: str) -> Path:
        recipe = kind(epochs, image_size, seed, device, threads)
        identity = (settings["images"], recipe, settings["version"])
        return folder / f"{hashlib.sha256(repr(identity).encode()).hexdigest()[:16]}.pt"

    for checkpoint in filter(Path.exists, map(checkpoint_on, ("cuda", "mps", "cpu"))):
        if torch.load(checkpoint, map_location="cpu", weights_only=True)["epochs"] == epochs:
            return checkpoint
    recipe = kind(epochs, image_size, seed, choose_device(device).type, threads)
    checkpoint = checkpoint_on(recipe.device)
    folder.mkdir(exist_ok=True)
    with FileLock(checkpoint.with_suffix(".lock")):
        for epoch, loss, seconds in train_epochs(images, recipe, checkpoint):
            print(f"Epoch {epoch}/{epochs}: loss {loss:.4f}, {seconds:.1f} s", file=sys.stderr)
    return checkpoint
