"""From the configuration to images and pretrained weights in the results folder."""

import json
import os
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.datasets import load_digits

from rocarc.errors import InputError
from rocarc.paper.data import cifar
from rocarc.paper.data.download import default_cache, fetch_first
from rocarc.paper.data.labelled import ImageSet
from rocarc.paper.data.local import read_local, title_of
from rocarc.paper.data.sizes import check_class_sizes
from rocarc.paper.records import Output, write_json
from rocarc.vision.weights import fetch_weights


def write_images(
    images: Output,
    summary: Output,
    *,
    data: str,
    stamp: str,
    image_size: int,
    n_pos: int,
    n_neg: int,
    seed: int = 0,
    results: str | None = None,
    checksums: Sequence[str] = (),
    download: Mapping[str, Any] | None = None,
) -> None:
    """Write the images in canonical order, and a summary of them, if they can supply the draws.

    ``checksums`` are those of the sources, so that another file reruns this step. The ``seed``
    splits images that came with no split.
    """
    notes: list[str] = []
    is_split_by_seed = False
    if data == "cifar10":
        found, title = download_images(image_size, **(download or {}))
    elif data == "digits":
        found, title = read_digits(), "Digits (scikit-learn)"
    else:
        local = read_local(Path(data), image_size, seed, Path(results) if results else None)
        found, title, notes, is_split_by_seed = local
        print(*notes, sep="\n")
    counts = {
        name: dict(zip(found.classes, np.bincount(split.labels).tolist(), strict=True))
        for name, split in (("train", found.train), ("test", found.test))
    }
    check_class_sizes(counts["train"], n_pos, n_neg)
    found.save(images)
    record = {"data": data, "stamp": stamp, "title": title, "sha256": found.sha256(), **counts}
    write_json(summary, record | {"notes": notes, "split_seed": seed if is_split_by_seed else None})


def write_weights(weights: Output, *, backbone: str) -> None:
    """Copy the verified file out of the cache, which compute nodes may not see."""
    shutil.copyfile(fetch_weights(backbone), weights)


def download_images(
    image_size: int, sources_variable: str, cache: str | None, timeout: float, same_network: str
) -> tuple[ImageSet, str]:
    """Return CIFAR-10 and its title. With ``same_network``, a local copy runs this experiment."""
    sources = json.loads(os.environ[sources_variable])
    try:
        files = fetch_first(sources, Path(cache or default_cache(), "downloads"), timeout)
    except InputError as error:
        raise InputError(
            f"{error} Run again to resume, or give a local copy: "
            f"--config data=PATH/cifar-10-python.tar.gz {same_network}"
        ) from error
    if "archive" in files:
        images = read_local(files["archive"], image_size).images
    else:
        train, test = (cifar.read_parquet(s, files[s].read_bytes()) for s in ("train", "test"))
        images = ImageSet.in_canonical_order(train, test)
    return images, title_of(images, "Custom download in CIFAR-10's format")


def read_digits() -> ImageSet:
    """Read the demo's 8-by-8 digits, which scikit-learn ships. Every third is a test image."""
    digits = load_digits()
    grey = np.round(digits.images * 255 / 16).astype(np.uint8)
    examples = list(zip(map(str, digits.target), np.stack([grey] * 3, axis=-1), strict=True))
    train = [example for index, example in enumerate(examples) if index % 3]
    return ImageSet.in_canonical_order(train, examples[::3])
