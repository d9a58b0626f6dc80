"""Small files in CIFAR-10's real formats, all holding the same random images."""

import io
import pickle
import tarfile

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from PIL import Image

from rocarc.paper.data.cifar import CLASSES

_RNG = np.random.default_rng(0)
IMAGES = _RNG.integers(0, 256, (120, 32, 32, 3), dtype=np.uint8)
LABELS = np.tile(_RNG.permutation(10), 12)
SPLITS = {"train": range(100), "test": range(100, 120)}
_BATCHES = [*(f"data_batch_{number}" for number in range(1, 6)), "test_batch"]


def encode(pixels, kind="PNG", **options):
    buffer = io.BytesIO()
    Image.fromarray(pixels).save(buffer, kind, **options)
    return buffer.getvalue()


def _batches():
    planes = IMAGES.transpose(0, 3, 1, 2).reshape(6, 20, -1)
    return zip(_BATCHES, LABELS.reshape(6, 20), planes, strict=True)


def binary_files():
    return {
        f"cifar-10-batches-bin/{name}.bin": np.column_stack([labels, data]).astype("u1").tobytes()
        for name, labels, data in _batches()
    } | {"cifar-10-batches-bin/batches.meta.txt": "\n".join(CLASSES).encode()}


def python_files():
    """Protocol 2, with NumPy's old module name, as in the official archive."""
    return {
        f"cifar-10-batches-py/{name}": pickle.dumps(
            {"data": data, "labels": labels.tolist()}, 2
        ).replace(b"numpy._core", b"numpy.core")
        for name, labels, data in _batches()
    }


def picture_files():
    return {
        f"{split}/{CLASSES[LABELS[i]]}/{i}.png": encode(IMAGES[i])
        for split, rows in SPLITS.items()
        for i in rows
    }


def parquet(split):
    rows = [
        {"img": {"bytes": encode(IMAGES[i]), "path": None}, "label": LABELS[i]}
        for i in reversed(SPLITS[split])
    ]
    buffer = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(rows), buffer)
    return buffer.getvalue()


def archive(files, mode="w:gz"):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=mode) as tar:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


def unpack(files, folder):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder
