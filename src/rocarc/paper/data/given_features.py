"""Pooled features that were computed elsewhere, in one ``.npz`` file."""

import zlib
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from rocarc.errors import InputError
from rocarc.files import sha256_of
from rocarc.paper.data.labelled import FeatureSet
from rocarc.paper.data.sizes import check_class_sizes
from rocarc.paper.records import Output, write_json

_SPLITS = ("train", "test")
_ARRAYS = ("train", "train_labels", "test", "test_labels")


def write_given(
    pooled: Output,
    images: Output,
    summary: Output,
    *,
    features: str,
    stamp: str,
    n_pos: int,
    n_neg: int,
) -> None:
    """Write what the rules ``images`` and ``backbone`` would."""
    path = Path(features)
    found = read_features(path)
    counts = {
        split: dict(zip(found.classes, np.bincount(labels).tolist(), strict=True))
        for split, labels in zip(_SPLITS, (found.train_labels, found.test_labels), strict=True)
    }
    check_class_sizes(counts["train"], n_pos, n_neg)
    found.save(pooled)
    data = {"data": features, "stamp": stamp, "title": path.name, "sha256": sha256_of(path)}
    write_json(images, data | counts)
    title = f"{found.train.shape[1]} features computed elsewhere"
    network = {"name": None, "has_published_weights": False, "weights_sha256": None}
    write_json(summary, network | {"title": title, "device": None, "dtype": None})


def read_features(path: Path) -> FeatureSet:
    """Read and check the file. With ``classes``, numeric labels are positions in that list."""
    arrays = _arrays(path)
    rows = [_rows(path, split, arrays[split]) for split in _SPLITS]
    if rows[0].shape[1] != rows[1].shape[1]:
        raise InputError(
            f"{path}: train has {rows[0].shape[1]} columns, and test has {rows[1].shape[1]}."
        )
    labels = [_labels(path, split, arrays) for split in _SPLITS]
    if labels[0].dtype.kind != labels[1].dtype.kind:
        raise InputError(f"{path}: the labels are names in one split, and numbers in the other.")
    for split, split_labels, other in zip(_SPLITS, labels, labels[::-1], strict=True):
        if missing := sorted(set(other.tolist()) - set(split_labels.tolist())):
            raise InputError(f"{path}: {split}_labels lacks the label {missing[0]!r}.")
    classes = np.unique(labels[0])
    if len(classes) < 2:
        raise InputError(f"{path}: two classes are needed, but the labels are {classes.tolist()}.")
    train, test = (np.searchsorted(classes, split_labels) for split_labels in labels)
    return FeatureSet(list(map(str, classes)), rows[0], train, rows[1], test)


def _arrays(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as stream, np.lib.npyio.NpzFile(stream) as file:
            if missing := [name for name in _ARRAYS if name not in file]:
                raise InputError(f"{path} lacks {', '.join(missing)}. It has {file.files}.")
            return {
                name: _array(path, file, name) for name in (*_ARRAYS, "classes") if name in file
            }
    except InputError:
        raise
    except (OSError, ValueError, EOFError, BadZipFile, zlib.error) as error:
        raise InputError(
            f"{path} is not a whole .npz file of numbers and strings: {error}"
        ) from error


def _array(path: Path, file: np.lib.npyio.NpzFile, name: str) -> Any:
    """Return an array of real numbers or text. NumPy pickles anything else that it is given."""
    try:
        array = np.asarray(file[name])
    except ValueError as error:
        if "allow_pickle" not in str(error):
            raise
        raise InputError(
            f"{path}: {name} holds Python objects, which are not safe to load. "
            "Save it as np.array(values, dtype=str), or with dtype=float."
        ) from error
    if array.dtype.kind not in "biufSU":
        raise InputError(f"{path}: {name} must hold real numbers or text, not {array.dtype}.")
    return np.char.decode(array, "utf-8", "replace") if array.dtype.kind == "S" else array


def _rows(path: Path, split: str, rows: Any) -> Any:
    if rows.ndim != 2 or not rows.size or rows.dtype.kind not in "biuf":
        raise InputError(
            f"{path}: {split} must hold numbers in the shape (images, features), "
            f"not {rows.dtype} in the shape {rows.shape}."
        )
    if len(bad := np.flatnonzero(~(np.abs(rows) < np.float32(1e18)).all(axis=1))):
        raise InputError(f"{path}: {split}[{bad[0]}] holds NaN, infinity or a value beyond 1e18.")
    return rows.astype(np.float32)


def _labels(path: Path, split: str, arrays: dict[str, Any]) -> Any:
    name, size = f"{split}_labels", len(arrays[split])
    labels = arrays[name]
    if labels.shape not in ((size,), (size, 1)):
        raise InputError(
            f"{path}: {name} has the shape {labels.shape}, but {split} has {size} rows, "
            "and each needs one label."
        )
    labels = labels.ravel()
    if labels.dtype.kind == "U":
        return labels
    if len(odd := labels[~np.isfinite(labels) | (labels != np.round(labels.astype(float)))]):
        raise InputError(f"{path}: {name} holds {odd[0]}, which is no name and no whole number.")
    if "classes" not in arrays:
        return labels.astype(np.int64)
    classes = arrays["classes"].astype(str).ravel()
    if len(set(classes)) < len(classes):
        raise InputError(f"{path}: classes holds a name twice.")
    if len(odd := labels[(labels < 0) | (labels >= len(classes))]):
        raise InputError(
            f"{path}: {name} holds {odd[0]}, but classes has the positions 0 to {len(classes) - 1}."
        )
    return classes[labels.astype(np.int64)]
