"""Images from a folder or a tar archive: CIFAR-10's own files, or a folder for each class."""

import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from pathlib import Path, PurePath
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from rocarc.errors import InputError
from rocarc.paper.data import cifar
from rocarc.paper.data.labelled import Example, ImageSet
from rocarc.paper.data.trees import Tree, open_tree
from rocarc.phrases import listed
from rocarc.vision.pictures import decode, is_picture, to_square

_SPLITS = ("train", "test")
_OTHER_SPLITS = {"training", "testing", "val", "valid", "validation"}
_TEST_SHARE = 0.2
_IN_BOTH = "test images that are also training images"


class LocalImages(NamedTuple):
    """Images, their title, a sentence on each kind that was left out, and whether we split them."""

    images: ImageSet
    title: str
    notes: list[str]
    is_split_by_seed: bool = False


def read_local(
    path: Path, image_size: int, seed: int = 0, results: Path | None = None
) -> LocalImages:
    """Read each image once. Sizes that differ, or exceed ``image_size``, become that.

    The folder ``results`` is not read, even if it lies inside ``path``.
    """
    tree, name = open_tree(path, results), path.absolute().name
    if splits := cifar.read_files(path, tree.files):
        images = ImageSet.in_canonical_order(*splits)
        return LocalImages(images, title_of(images, name), [])

    pictures = list(filter(is_picture, tree.files))
    homes = _homes_of_classes(path, pictures)
    examples, notes = _read_classes(path, tree, homes, image_size)
    if len({pixels.shape for split in examples for _, pixels in split}) > 1:
        examples = [[(c, to_square(pixels, image_size)) for c, pixels in s] for s in examples]
    is_ours = len(homes) == 1
    if is_ours:
        examples = _split(examples[0], seed)
        notes.append(f"They came with no split, so seed {seed} held out a fifth of each class.")
    images = ImageSet.in_canonical_order(*examples)
    is_jpeg = any(picture.suffix.lower() in (".jpg", ".jpeg") for picture in pictures)
    return LocalImages(images, title_of(images, name, jpeg=is_jpeg), notes, is_ours)


def title_of(images: ImageSet, otherwise: str, *, jpeg: bool = False) -> str:
    """Return a title. Only CIFAR-10's true pixels get its name, whatever the files' names."""
    if images.sha256() == cifar.SHA256:
        return "CIFAR-10"
    sizes = (len(images.train.labels), len(images.test.labels))
    if (images.classes, sizes) == (cifar.CLASSES, cifar.SIZES):
        return "CIFAR-10 (JPEG copy)" if jpeg else "CIFAR-10 (altered copy)"
    is_namesake = re.sub(r"[\W_]", "", otherwise).lower() == "cifar10"
    return f"{otherwise} (other images)" if is_namesake else otherwise


def _homes_of_classes(path: Path, pictures: list[PurePath]) -> list[PurePath]:
    """Return the folders that hold the classes: the topmost train and test, or else just one."""
    folders = {folder for parent in {p.parent for p in pictures} for folder in _and_above(parent)}
    named = {(folder.parent, folder.name.lower()): folder for folder in folders if folder.name}
    roots = [root for root, name in named if name == "train" and (root, "test") in named]
    topmost = sorted(r for r in roots if len(r.parts) == min(len(root.parts) for root in roots))
    if topmost[1:]:
        raise InputError(f"{path} holds both {topmost[0]} and {topmost[1]}. Name one of them.")
    if topmost:
        return [named[topmost[0], split] for split in _SPLITS]
    home = PurePath()
    while len(children := [f for (parent, _), f in named.items() if parent == home]) == 1:
        home = children[0]
    if not children or {child.name.lower() for child in children} & {*_SPLITS, *_OTHER_SPLITS}:
        raise InputError(
            f"{path} holds neither CIFAR-10's batches nor train/CLASS/* and test/CLASS/*, "
            "nor CLASS/* for two classes or more."
        )
    return [home]


def _read_classes(
    path: Path, tree: Tree, homes: list[PurePath], image_size: int
) -> tuple[list[list[Example]], list[str]]:
    """Return the examples under each of ``homes``, and a note on each kind that is left out."""
    examples: list[list[Example]] = [[] for _ in homes]
    left_out = Counter({"images in no class's folder": sum(map(is_picture, tree.files))})
    first_home: dict[tuple[tuple[int, ...], bytes], PurePath] = {}
    for home, split in zip(homes, examples, strict=True):
        # A copy that lies deeper, as a backup does, gives way to the original.
        names = sorted(_below(home, tree.files, levels=2), key=lambda n: (len(n.parts), n.parts))
        for name in tqdm(names, f"Reading {home}", unit=" files", mininterval=1):
            if not is_picture(name):
                left_out["files that are not named like images"] += 1
                continue
            left_out["images in no class's folder"] -= 1
            pixels = decode(io.BytesIO(tree.files[name]()), f"{name} in {path}", image_size)
            content = (pixels.shape, pixels.tobytes())
            if content in first_home:
                left_out["repeated images" if first_home[content] == home else _IN_BOTH] += 1
            else:
                first_home[content] = home
                split.append((_class_of(name, home), pixels))

    notes = [f"Left out: {count:,} {what}." for what, count in left_out.items() if count]
    found = [{label for label, _ in split} for split in examples]
    if left_out[_IN_BOTH] and found[0] - found[1]:
        raise InputError(
            f"{left_out[_IN_BOTH]:,} images of {path} are in both splits, and without them "
            f"{min(found[0] - found[1])!r} has no test image. Give a folder of classes alone, "
            "and it is split for you."
        )
    classes = {_class_of(f, home) for home in homes for f in _below(home, tree.folders, levels=1)}
    if empty := classes.difference(*found):
        notes.append(f"Left out, with no image of their own: the classes {listed(sorted(empty))}.")
    return examples, notes


def _split(examples: list[Example], seed: int) -> list[list[Example]]:
    """Hold out a fifth of each class. Which images those are does not depend on files' names."""
    ordered = sorted(examples, key=lambda example: (example[0], example[1].tobytes()))
    classes = np.array([label for label, _ in ordered])
    rng, is_test = np.random.default_rng(seed), np.zeros(len(ordered), dtype=bool)
    for label in np.unique(classes):
        rows = np.flatnonzero(classes == label)
        is_test[rng.choice(rows, max(1, round(_TEST_SHARE * len(rows))), replace=False)] = True
    return [[ordered[row] for row in np.flatnonzero(side)] for side in (~is_test, is_test)]


def _and_above(folder: PurePath) -> list[PurePath]:
    return [folder, *folder.parents]


def _below(home: PurePath, names: Iterable[PurePath], *, levels: int) -> list[PurePath]:
    depth = len(home.parts)
    return [n for n in names if n.parts[:depth] == home.parts and len(n.parts) >= depth + levels]


def _class_of(name: PurePath, home: PurePath) -> str:
    # macOS stores accents decomposed, and others do not.
    return unicodedata.normalize("NFC", name.parts[len(home.parts)])
