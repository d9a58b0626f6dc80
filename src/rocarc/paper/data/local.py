"""Images from a folder or a tar archive: CIFAR-10's batches, or ``SPLIT/CLASS/IMAGE`` files."""

import io
import lzma
import re
import tarfile
import unicodedata
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path, PurePath

from tqdm import tqdm

from rocarc.errors import InputError
from rocarc.files import files_under, is_clutter
from rocarc.paper.data import cifar
from rocarc.paper.data.labelled import Example, ImageSet
from rocarc.vision.pictures import decode, is_picture, to_square


def read_local(path: Path, image_size: int) -> tuple[ImageSet, str]:
    """Return the images and a title. Sizes that differ, or exceed ``image_size``, become that."""
    splits: dict[str, list[Example]] = {"train": [], "test": []}
    batches: set[str] = set()
    suffixes: set[str] = set()
    for name, read in tqdm(_files(path), "Reading", unit=" files", mininterval=1):
        if cifar.is_batch(name.name):
            if name.stem in batches:
                raise InputError(f"{path} holds {name.stem} twice. Name the folder of one copy.")
            batches.add(name.stem)
            split = "test" if name.stem == "test_batch" else "train"
            splits[split] += cifar.read_batch(name.name, read())
        elif len(name.parts) >= 3 and (split := name.parts[-3].lower()) in splits:
            if not is_picture(name):
                tqdm.write(f"Skipping {name}: not named like an image.")
                continue
            # macOS stores accents decomposed, and others do not.
            label = unicodedata.normalize("NFC", name.parts[-2])
            pixels = decode(io.BytesIO(read()), f"{name} in {path}", image_size)
            splits[split].append((label, pixels))
            suffixes.add(name.suffix.lower())
    if batches and batches != cifar.BATCHES:
        raise InputError(f"{path} lacks CIFAR-10's {', '.join(sorted(cifar.BATCHES - batches))}.")
    if not any(splits.values()):
        raise InputError(
            f"{path} holds neither CIFAR-10's batches nor train/CLASS/* and test/CLASS/*."
        )
    if len({pixels.shape for split in splits.values() for _, pixels in split}) > 1:
        for examples in splits.values():
            examples[:] = [(label, to_square(pixels, image_size)) for label, pixels in examples]
    images = ImageSet.in_canonical_order(splits["train"], splits["test"])
    return images, title_of(images, path.name, jpeg=bool(suffixes & {".jpg", ".jpeg"}))


def title_of(images: ImageSet, otherwise: str, *, jpeg: bool = False) -> str:
    """Return a title. Only CIFAR-10's true pixels get its name, whatever the files' names."""
    if images.sha256() == cifar.SHA256:
        return "CIFAR-10"
    sizes = (len(images.train.labels), len(images.test.labels))
    if (images.classes, sizes) == (cifar.CLASSES, cifar.SIZES):
        return "CIFAR-10 (JPEG copy)" if jpeg else "CIFAR-10 (altered copy)"
    is_namesake = re.sub(r"[\W_]", "", otherwise).lower() == "cifar10"
    return f"{otherwise} (other images)" if is_namesake else otherwise


def _files(path: Path) -> Iterator[tuple[PurePath, Callable[[], bytes]]]:
    if path.is_dir():
        for file in files_under(path):
            yield file.relative_to(path), file.read_bytes
        return
    try:
        with tarfile.open(path) as archive:
            for member in archive:
                name = PurePath(member.name)
                if not is_clutter(name) and (stream := archive.extractfile(member)):
                    yield name, io.BytesIO(stream.read()).read
    except (tarfile.TarError, EOFError, OSError, KeyError, lzma.LZMAError, zlib.error) as error:
        cause = str(error).partition("\n")[0].rstrip(":")
        raise InputError(f"{path} is not a whole tar archive: {cause}.") from error
