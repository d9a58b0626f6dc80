"""``features: published``: CIFAR-10 through our training of the paper's network and head."""

from pathlib import Path

from rocarc.errors import InputError
from rocarc.files import sha256_of
from rocarc.paper.datasets.given_features import read_features
from rocarc.paper.datasets.labelled import FeatureSet
from rocarc.paper.datasets.sizes import check_class_sizes
from rocarc.paper.records import Output, read_json, write_json

FOLDER = Path(__file__).parents[4] / "reference/paper-cpu"
# The last is the provenance of the run that made the other two, with their hashes under `files`.
WEIGHTS, FEATURES, ORIGIN = "weights.safetensors", "features.npz", "origin.json"


def write_given(
    n_pos: int,
    n_neg: int,
    pooled: Output,
    images: Output,
    summary: Output,
    *,
    features: str,
    stamp: str,
) -> None:
    """Write what the rules ``images`` and ``backbone`` would. The data is known by this file."""
    origin, digest = read_json(FOLDER / ORIGIN), sha256_of(FOLDER / FEATURES)
    if digest != origin["files"][FEATURES]:
        raise InputError(f"{FOLDER / FEATURES} is not the published file. Restore it from git.")
    check_class_sizes(origin["data"]["train"], n_pos, n_neg)
    read_features(FOLDER / FEATURES).save(pooled)
    write_json(images, origin["data"] | {"data": features, "stamp": stamp, "sha256": digest})
    title = origin["backbone"]["title"].replace("trained here", "rocarc's published features")
    write_json(summary, origin["backbone"] | {"title": title})


def write_features(pooled: Path, features: Output, summary: Output) -> None:
    """Stand in for the head, which these features have passed already."""
    FeatureSet.load(pooled).save(features)
    write_json(summary, read_json(FOLDER / ORIGIN)["head"])
