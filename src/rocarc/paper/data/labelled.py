"""Labelled images, in an order that does not depend on their source, and their features."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from rocarc.core.arrays import Floats, Integers, Pixels
from rocarc.errors import InputError

Example: TypeAlias = tuple[str, Pixels]


@dataclass(frozen=True)
class LabelledImages:
    """Images of shape (n, height, width, 3), and each one's index into the class names."""

    images: Pixels
    labels: NDArray[np.int64]


@dataclass(frozen=True)
class ImageSet:
    """A training and a test split over the same classes."""

    classes: list[str]
    train: LabelledImages
    test: LabelledImages

    @classmethod
    def in_canonical_order(cls, train: Sequence[Example], test: Sequence[Example]) -> "ImageSet":
        """Sort classes by name, and each class's images by their pixels."""
        classes = sorted({name for name, _ in (*train, *test)})
        if len(classes) < 2:
            raise InputError(f"Two classes of images are needed, but found {classes}.")
        index = {name: label for label, name in enumerate(classes)}
        splits = []
        for split, examples in (("train", train), ("test", test)):
            if missing := set(classes) - {name for name, _ in examples}:
                raise InputError(f"Class {min(missing)!r} has no images in the {split} split.")
            ordered = sorted(examples, key=lambda example: (example[0], example[1].tobytes()))
            labels = np.array([index[name] for name, _ in ordered], dtype=np.int64)
            splits.append(LabelledImages(np.stack([pixels for _, pixels in ordered]), labels))
        return cls(classes, *splits)

    @classmethod
    def load(cls, path: Path) -> "ImageSet":
        """Read what ``save`` wrote."""
        with np.load(path) as arrays:
            train, test = (
                LabelledImages(arrays[s], arrays[f"{s}_labels"]) for s in ("train", "test")
            )
            return cls(arrays["classes"].tolist(), train, test)

    def save(self, path: Path) -> None:
        """Write one ``.npz`` file."""
        np.savez(
            path,
            classes=self.classes,
            train=self.train.images,
            train_labels=self.train.labels,
            test=self.test.images,
            test_labels=self.test.labels,
        )

    def sha256(self) -> str:
        """Hash the names, pixels and labels. All lossless copies have the same hash."""
        digest = hashlib.sha256(repr((self.classes, self.train.images.shape)).encode())
        for split in (self.train, self.test):
            digest.update(np.ascontiguousarray(split.images).data)
            digest.update(split.labels.astype("<i8").tobytes())
        return digest.hexdigest()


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
