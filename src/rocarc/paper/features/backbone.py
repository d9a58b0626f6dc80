"""Run the frozen backbone over a data set."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from rocarc.errors import InputError
from rocarc.files import sha256_of
from rocarc.paper.data.labelled import FeatureSet, ImageSet
from rocarc.paper.data.sizes import PUBLISHED_WEIGHTS, TITLES
from rocarc.paper.records import Output, write_json
from rocarc.vision.extraction import Backbone, pooled_features
from rocarc.vision.hardware import choose_device, device_name, inference_type
from rocarc.vision.networks import load_backbone

_ORIGINS = {"resnet18": "ImageNet", "resnet50": "ImageNet", "paper": "trained here"}


def write_pooled(
    images: Path,
    weights: list[Path],
    pooled: Output,
    summary: Output,
    *,
    backbone: str,
    image_size: int,
    device: str,
    precision: str,
    threads: int,
    own_weights: Mapping[str, str] | None,
) -> None:
    """Write the pooled features of both splits, and how they were made.

    ``weights`` holds the file that the workflow made. It is empty if ``own_weights`` gives the
    ``path`` and the ``sha256`` of the user's.
    """
    file = Path(own_weights["path"]) if own_weights else weights[0]
    chosen = choose_device(device)
    dtype = inference_type(chosen, precision)
    network, found = _load(backbone, file, image_size), ImageSet.load(images)
    train, test = (
        pooled_features(
            network,
            split.images.__getitem__,
            len(split.images),
            device=chosen,
            dtype=dtype,
            workers=threads,
        )
        for split in (found.train, found.test)
    )
    if not (np.isfinite(train).all() and np.isfinite(test).all()):
        raise InputError(f"{file} gives NaN or infinite features in {dtype}.")
    FeatureSet(found.classes, train, found.train.labels, test, found.test.labels).save(pooled)
    origin = file.name if own_weights else _origin(backbone, file)
    record = {
        "name": backbone,
        "has_published_weights": origin == PUBLISHED_WEIGHTS,
        "title": f"{TITLES.get(backbone, backbone)} ({origin}) at {network.image_size} px",
        "weights_sha256": sha256_of(file),
        "device": device_name(chosen),
        "dtype": str(dtype).removeprefix("torch."),
    }
    write_json(summary, record)


def _origin(backbone: str, weights: Path) -> str:
    """Say where weights come from that the user did not give."""
    if backbone == "paper" and weights.stem == "published":
        return PUBLISHED_WEIGHTS
    return _ORIGINS.get(backbone, "pretrained")


def _load(backbone: str, weights: Path, image_size: int) -> Backbone:
    if backbone in TITLES:
        return Backbone.standard(load_backbone(backbone, weights), image_size)
    # timm takes seconds to import.
    from rocarc.paper.features.timm_models import load_timm

    return load_timm(backbone, weights)
