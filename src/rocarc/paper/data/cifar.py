"""CIFAR-10's own formats: binary batches, pickled batches and Hugging Face's Parquet files."""

import io
import pickle
import re
from pathlib import Path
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
_RECORD = 1 + 3 * SIDE * SIDE
BATCHES = {*(f"data_batch_{number}" for number in range(1, 6)), "test_batch"}


def is_batch(name: str) -> bool:
    """Say whether a file is named like one of the official batches."""
    return _BATCH.fullmatch(name) is not None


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
        return [(CLASSES[label], image) for label, image in zip(labels, images, strict=True)]
    except (pickle.UnpicklingError, EOFError, ValueError, LookupError, AttributeError) as error:
        raise InputError(f"{name} is not a whole CIFAR-10 batch: {error}") from error


def read_parquet(path: Path) -> list[Example]:
    """Read the images of one split, which are stored as PNG bytes."""
    rows = pyarrow.parquet.ParquetFile(path).read(columns=["img", "label"]).to_pylist()
    return [
        (CLASSES[row["label"]], decode(io.BytesIO(row["img"]["bytes"]), f"{i} of {path}", SIDE))
        for i, row in enumerate(tqdm(rows, "Decoding", unit=" images", mininterval=1))
    ]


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
