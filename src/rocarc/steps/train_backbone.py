"""Train the paper's network."""

import hashlib
import sys
from pathlib import Path

from filelock import FileLock

from rocarc.data.image_set import ImageSet
from rocarc.steps.files import Output
from rocarc.vision.hardware import choose_device
from rocarc.vision.training import Recipe, export_weights, train_epochs


def main(
    images: Path,
    source: str,
    weights: Output,
    *,
    backbone_epochs: int,
    image_size: int,
    seed: int,
    device: str,
    training_threads: int,
) -> None:
    """Resume from a checkpoint only if the images, the recipe and the code are the same."""
    image_set = ImageSet.load(images)
    recipe = Recipe(backbone_epochs, image_size, seed, choose_device(device).type, training_threads)
    key = hashlib.sha256(repr((image_set.sha256(), recipe, source)).encode()).hexdigest()[:16]
    checkpoint = weights.parent / "checkpoints" / f"{key}.pt"
    checkpoint.parent.mkdir(exist_ok=True)
    with FileLock(checkpoint.with_suffix(".lock")):
        for epoch, loss, seconds in train_epochs(image_set.train, recipe, checkpoint):
            print(
                f"Epoch {epoch}/{recipe.epochs}: loss {loss:.4f}, {seconds:.1f} s", file=sys.stderr
            )
        export_weights(checkpoint, weights)
