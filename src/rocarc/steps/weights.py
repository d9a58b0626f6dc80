"""Obtain pretrained weights."""

import shutil

from rocarc.data.weights import fetch_weights
from rocarc.steps.files import Output


def main(backbone: str, weights: Output) -> None:
    """Copy the verified file out of the cache, which compute nodes may not see."""
    shutil.copyfile(fetch_weights(backbone), weights)
