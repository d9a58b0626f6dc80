"""One feature vector an image, as the workflow's steps hand them on."""

from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np

from rocarc.core.arrays import Floats, Integers


@dataclass(frozen=True)
class FeatureSet:
    """Rows and class indices of both splits, in the image set's order."""

    classes: list[str]
    train: Floats
    train_labels: Integers
    test: Floats
    test_labels: Integers

    @classmethod
    def load(cls, path: Path) -> "FeatureSet":
        """Read what ``save`` wrote."""
        with np.load(path) as arrays:
            return cls(arrays["classes"].tolist(), *(arrays[f.name] for f in fields(cls)[1:]))

    def save(self, path: Path) -> None:
        """Write one ``.npz`` file."""
        np.savez(path, **vars(self))
