"""From the configuration to images and pretrained weights in the results folder."""

import shutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sklearn.datasets import load_digits

from rocarc.paper.datasets import cifar
from rocarc.paper.datasets.download import Mirror, default_cache, fetch_first
from rocarc.paper.datasets.labelled import ImageSet
from rocarc.paper.datasets.local import read_local, title_of
from rocarc.paper.datasets.sizes import check_class_sizes
from rocarc.paper.records import Output, write_json
from rocarc.vision.weights import fetch_weights


def write_images(
    n_pos: int,
    n_neg: int,
    images: Output,
    summary: Output,
    *,
    data: str,
    stamp: str,
    image_size: int,
    sources: Sequence[Mirror] = (),
    cache: str | None = None,
    download_timeout: float = 60,
) -> None:
    """Write the images in canonical order, and a summary of them, if they can supply the draws."""
    found, title = obtain_images(data, image_size, sources, cache, download_timeout)
    counts = {
        name: dict(zip(found.classes, np.bincount(split.labels).tolist(), strict=True))
        for name, split in (("train", found.train), ("test", found.test))
    }
    check_class_sizes(counts["train"], n_pos, n_neg)
    found.save(images)
    write_json(
        summary, {"data": data, "stamp": stamp, "title": title, "sha256": found.sha256(), **counts}
    )


def write_weights(backbone: str, weights: Output) -> None:
    """Copy the verified file out of the cache, which compute nodes may not see."""
    shutil.copyfile(fetch_weights(backbone), weights)


def obtain_images(
    data: str, image_size: int, sources: Sequence[Mirror], cache: str | None, timeout: float
) -> tuple[ImageSet, str]:
    """Return the images and their title. The last three arguments are for ``cifar10`` alone."""
    if data == "digits":
        return read_digits(), "Digits (scikit-learn)"
    if data != "cifar10":
        return read_local(Path(data), image_size)
    files = fetch_first(sources, Path(cache or default_cache(), "downloads"), timeout)
    if "archive" in files:
        images = read_local(files["archive"], image_size)[0]
    else:
        train, test = (cifar.read_parquet(files[split]) for split in ("train", "test"))
        images = ImageSet.in_canonical_order(train, test)
    return images, title_of(images, "Custom download in CIFAR-10's format")


def read_digits() -> ImageSet:
    """Read the demo's 8-by-8 digits, which scikit-learn ships. Every third is a test image."""
    digits = load_digits()
    grey = np.round(digits.images * 255 / 16).astype(np.uint8)
    examples = list(zip(map(str, digits.target), np.stack([grey] * 3, axis=-1), strict=True))
    train = [example for index, example in enumerate(examples) if index % 3]
    return ImageSet.in_canonical_order(train, examples[::3])
