"""CIFAR-10's own formats: binary batches, pickled batches and Hugging Face's Parquet files."""

import io
import pickle
import re
from collections.abc import Callable, Mapping
from pathlib import Path, PurePath
from typing import Any

import numpy as np
import pyarrow.parquet
from tqdm import tqdm

from rocarc.core.arrays import Pixels
from rocarc.errors import InputError
from rocarc.paper.data.labelled import Example
from rocarc.vision.pictures import decode

CLASSES = ["airplane", "automobile", "bird", "cat", "deer", "dog", "frog", "horse", "ship", "truck"]
SIDE = 32
SIZES = (50_000, 10_000)
# ImageSet.sha256 of the 60,000 images as Alex Krizhevsky made them.
SHA256 = "364c0b3afe621b17096918d02fe6604e60c75ef8164308ecaf233a3303fd18d2"
_BATCH = re.compile(r"(data_batch_\d|test_batch)(\.bin)?")
_PARQUET = re.compile(r"(train|test)(-00000-of-00001)?\.parquet")
_RECORD = 1 + 3 * SIDE * SIDE
_BATCHES = {*(f"data_batch_{number}" for number in range(1, 6)), "test_batch"}


def read_files(
    path: Path, files: Mapping[PurePath, Callable[[], bytes]]
) -> tuple[list[Example], list[Example]] | None:
    """Return both splits if the files of ``path`` hold the batches or the two Parquet files."""
    parts = {}
    for name in files:
        if found := _BATCH.fullmatch(name.name) or _PARQUET.fullmatch(name.name):
            if found[1] in parts:
                raise InputError(f"{path} holds {found[1]} twice. Name the folder of one copy.")
            parts[found[1]] = name
    if parts.keys() & _BATCHES:
        if missing := _BATCHES - parts.keys():
            raise InputError(f"{path} lacks CIFAR-10's {', '.join(sorted(missing))}.")
        *train, test = (read_batch(parts[b].name, files[parts[b]]()) for b in sorted(_BATCHES))
        return [example for batch in train for example in batch], test
    if parts.keys() != {"train", "test"}:
        return None
    first, second = (read_parquet(parts[s].name, files[parts[s]]()) for s in ("train", "test"))
    return first, second


def read_batch(name: str, content: bytes) -> list[Example]:
    """Read the images of one batch, binary or pickled."""
    try:
        if name.endswith(".bin"):
            records = np.frombuffer(content, np.uint8).reshape(-1, _RECORD)
            labels, planes = records[:, 0], records[:, 1:]
        else:
            batch = _ArrayUnpickler(io.BytesIO(content), encoding="latin1").load()
            batch = {k.decode() if isinstance(k, bytes) else k: v for k, v in batch.items()}
            labels, planes = batch["labels"], np.asarray(batch["data"], np.uint8)
        images: Pixels = planes.reshape(-1, 3, SIDE, SIDE).transpose(0, 2, 3, 1)
        return [(_class(name, label), image) for label, image in zip(labels, images, strict=True)]
    except (pickle.UnpicklingError, EOFError, ValueError, LookupError, AttributeError) as error:
        raise InputError(f"{name} is not a whole CIFAR-10 batch: {error}") from error


def read_parquet(name: str, content: bytes) -> list[Example]:
    """Read the images of one split, which are stored as PNG bytes."""
    try:
        table = pyarrow.parquet.ParquetFile(io.BytesIO(content)).read().select(["img", "label"])
    except (pyarrow.ArrowException, OSError, KeyError) as error:
        raise InputError(f"{name} is not a whole Parquet file of CIFAR-10: {error}") from error
    rows = tqdm(table.to_pylist(), "Decoding", unit=" images", mininterval=1)
    return [
        (
            _class(name, row["label"]),
            decode(io.BytesIO(row["img"]["bytes"]), f"{i} of {name}", SIDE),
        )
        for i, row in enumerate(rows)
    ]


def _class(file: str, label: Any) -> str:
    if label not in range(len(CLASSES)):
        raise InputError(f"{file} holds the label {label}, which is none of CIFAR-10's 0 to 9.")
    return CLASSES[label]


class _ArrayUnpickler(pickle.Unpickler):
    """An unpickler that can only build arrays, where the usual one can run any code."""

    _ALLOWED = frozenset(
        {
            ("numpy", "ndarray"),
            ("numpy", "dtype"),
            ("numpy._core.multiarray", "_reconstruct"),
            ("numpy._core.numeric", "_frombuffer"),
            ("_codecs", "encode"),
        }
    )

    def find_class(self, module: str, name: str) -> Any:
        module = module.replace("numpy.core", "numpy._core")
        if (module, name) not in self._ALLOWED:
            raise pickle.UnpicklingError(f"it asks to run {module}.{name}")
        return super().find_class(module, name)
