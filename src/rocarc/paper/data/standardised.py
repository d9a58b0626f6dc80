"""What stands in for the head under ``head: none``. It needs no labels, and no torch."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from rocarc.paper.data.labelled import FeatureSet
from rocarc.paper.records import Output, write_json


def write_features(pooled: Path, data: Output, summary: Output) -> None:
    """Write the standardised features, and a summary that says that no head was trained."""
    standardised(FeatureSet.load(pooled)).save(data)
    write_json(summary, {"title": "standardised, no head", "test_accuracy": None})


def standardised(features: FeatureSet) -> FeatureSet:
    """Centre and scale each column by the training split. One that is constant there is centred."""
    mean = features.train.mean(axis=0, dtype=np.float64)
    spread = features.train.std(axis=0, dtype=np.float64)
    spread[np.ptp(features.train, axis=0) == 0] = 1
    train, test = (
        ((X - mean) / spread).astype(np.float32) for X in (features.train, features.test)
    )
    return replace(features, train=train, test=test)
