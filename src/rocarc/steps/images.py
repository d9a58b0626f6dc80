"""Obtain the images."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from rocarc.data import cifar, digits
from rocarc.data.class_sizes import check_class_sizes
from rocarc.data.download import Source, fetch_first
from rocarc.data.image_set import ImageSet
from rocarc.data.local import read_local, title_of
from rocarc.steps.files import Output, write_json


def main(
    n_pos: int,
    n_neg: int,
    images: Output,
    summary: Output,
    *,
    data: str,
    stamp: str,
    image_size: int,
    sources: Sequence[Source] = (),
    cache: str | None = None,
    download_timeout: float = 60,
) -> None:
    """Write the images in canonical order, and a summary of them, if they can supply the draws."""
    if data == "digits":
        found, title = digits.read_digits(), digits.TITLE
    elif data == "cifar10":
        files = fetch_first(sources, Path(cache or _default_cache(), "downloads"), download_timeout)
        if "archive" in files:
            found = read_local(files["archive"], image_size)[0]
        else:
            train, test = (cifar.read_parquet(files[split]) for split in ("train", "test"))
            found = ImageSet.in_canonical_order(train, test)
        title = title_of(found, "Custom download in CIFAR-10's format")
    else:
        found, title = read_local(Path(data), image_size)
    counts = {
        name: dict(zip(found.classes, np.bincount(split.labels).tolist(), strict=True))
        for name, split in (("train", found.train), ("test", found.test))
    }
    check_class_sizes(counts["train"], n_pos, n_neg)
    found.save(images)
    write_json(
        summary, {"data": data, "stamp": stamp, "title": title, "sha256": found.sha256(), **counts}
    )


def _default_cache() -> Path:
    """The folder that ``run`` keeps its environments in."""
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("ROCARC_CACHE") or home / "rocarc")
