"""A folder of images, as rows of frozen ResNet-18 features."""

import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from rocarc.core.arrays import Pixels
from rocarc.diagnostics import refusal
from rocarc.errors import InputError
from rocarc.files import files_under
from rocarc.reading.options import IMAGES, ReadOptions
from rocarc.reading.sources.table import RawTable, skipped
from rocarc.vision.extraction import Backbone, pooled_features
from rocarc.vision.hardware import choose_device, inference_type
from rocarc.vision.networks import load_backbone
from rocarc.vision.pictures import decode, is_picture, open_picture, to_square
from rocarc.vision.weights import fetch_weights

# Their 512 features are then about as many cells as a table may have.
MAX_IMAGES = 500_000
# The size at which the workflow's reference measures this network.
_BACKBONE, _SIDE = "resnet18", 128


def read_folder(folder: Path, options: ReadOptions) -> RawTable:
    """Return a row of features for every image below the folder, in order of name."""
    everything = files_under(folder)
    files = list(filter(is_picture, everything))
    if not files:
        raise InputError(f"{folder} holds no images or Parquet parts. Give two folders, or tables.")
    if len(files) > MAX_IMAGES:
        raise InputError(f"{folder} is over the limit of {MAX_IMAGES:,} images.")
    for name in ("group", "columns", "ignore", "text", "label"):
        if getattr(options, name):
            raise refusal("Images have no columns:", f"{name}=COLUMN is for tables.")
    # Headers take moments to read, and most bad files show there, before the network runs.
    for file in files:
        with open_picture(file, str(file)):
            pass

    def load(batch: slice) -> Pixels:
        return np.stack([to_square(decode(file, str(file), _SIDE), _SIDE) for file in files[batch]])

    network = load_backbone(_BACKBONE, Path(options.weights or fetch_weights(_BACKBONE)))
    device = choose_device(options.device)
    features = pooled_features(
        Backbone.standard(network, _SIDE),
        load,
        len(files),
        device=device,
        dtype=inference_type(device, "mixed"),
        workers=min(os.cpu_count() or 1, 8),
        progress=sys.stderr.isatty(),
    )
    names = [f"image[{dimension}]" for dimension in range(features.shape[1])]
    frame = pd.DataFrame(features, pd.Index(map(str, files), name="file"), names)
    table = RawTable.of_frame(str(folder), frame, format=IMAGES)
    if others := [file.name for file in everything if not is_picture(file)]:
        what = f"{len(others):,} files not named like images, such as {others[0]}"
        table = table.with_notes(skipped(str(folder), what))
    return table
