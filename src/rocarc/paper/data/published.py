"""The committed weights of our rebuild of the paper's network, and its features of CIFAR-10."""

import shutil
from pathlib import Path

from rocarc.errors import InputError
from rocarc.files import sha256_of
from rocarc.paper.data.given_features import read_features
from rocarc.paper.data.labelled import FeatureSet
from rocarc.paper.data.sizes import check_class_sizes
from rocarc.paper.records import Output, read_json, write_json

FOLDER = Path(__file__).parents[4] / "reference/paper-cpu"
# The last is the provenance of the run that made the other two, with their hashes under `files`.
WEIGHTS, FEATURES, ORIGIN = "weights.safetensors", "features.npz", "origin.json"


def write_weights(weights: Output, *, sha256: str) -> None:
    """Copy the weights into the results folder, so that moving the checkout reruns nothing.

    ``sha256`` is their hash, so that new ones rerun this step.
    """
    shutil.copyfile(checked_file(WEIGHTS), weights)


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
    """Write what the rules ``images`` and ``backbone`` would. The data is known by this file."""
    origin = read_json(FOLDER / ORIGIN)
    digest = origin["files"][FEATURES]
    check_class_sizes(origin["data"]["train"], n_pos, n_neg)
    read_features(checked_file(FEATURES)).save(pooled)
    write_json(images, origin["data"] | {"data": features, "stamp": stamp, "sha256": digest})
    title = origin["backbone"]["title"].replace(
        "trained here", "our rebuild of the paper's, published features"
    )
    write_json(summary, origin["backbone"] | {"title": title, "has_published_weights": True})


def write_features(pooled: Path, data: Output, summary: Output) -> None:
    """Stand in for the head, which these features have passed already."""
    FeatureSet.load(pooled).save(data)
    write_json(summary, read_json(FOLDER / ORIGIN)["head"])


def checked_file(name: str) -> Path:
    """Return the path of a published file, if it still has its hash."""
    if sha256_of(FOLDER / name) != read_json(FOLDER / ORIGIN)["files"][name]:
        raise InputError(f"{FOLDER / name} is not the published file. Restore it from git.")
    return FOLDER / name
