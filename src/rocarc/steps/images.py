"""Obtain the images."""

from collections.abc import Sequence

import numpy as np

from rocarc.data.class_sizes import check_class_sizes
from rocarc.data.download import Source
from rocarc.data.image_sources import obtain_images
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
