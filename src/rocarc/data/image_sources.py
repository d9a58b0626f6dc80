"""From the configuration key ``data`` to images."""

from collections.abc import Sequence
from pathlib import Path

from rocarc.data import cifar, digits
from rocarc.data.download import Source, default_cache, fetch_first
from rocarc.data.image_set import ImageSet
from rocarc.data.local import read_local, title_of


def obtain_images(
    data: str, image_size: int, sources: Sequence[Source], cache: str | None, timeout: float
) -> tuple[ImageSet, str]:
    """The images and their title. The last three arguments are for ``cifar10`` alone."""
    if data == "digits":
        return digits.read_digits(), digits.TITLE
    if data != "cifar10":
        return read_local(Path(data), image_size)
    files = fetch_first(sources, Path(cache or default_cache(), "downloads"), timeout)
    if "archive" in files:
        images = read_local(files["archive"], image_size)[0]
    else:
        train, test = (cifar.read_parquet(files[split]) for split in ("train", "test"))
        images = ImageSet.in_canonical_order(train, test)
    return images, title_of(images, "Custom download in CIFAR-10's format")
