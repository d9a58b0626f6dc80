"""The demo's images: the 8-by-8 digits that scikit-learn ships."""

import numpy as np
from sklearn.datasets import load_digits

from rocarc.data.image_set import ImageSet

TITLE = "Digits (scikit-learn)"


def read_digits() -> ImageSet:
    """Every third image is a test image."""
    digits = load_digits()
    grey = np.round(digits.images * 255 / 16).astype(np.uint8)
    examples = list(zip(map(str, digits.target), np.stack([grey] * 3, axis=-1), strict=True))
    train = [example for index, example in enumerate(examples) if index % 3]
    return ImageSet.in_canonical_order(train, examples[::3])
