"""What stands in for the head under ``head: none``. It needs no labels, and no torch."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from rocarc.paper.datasets.labelled import FeatureSet
from rocarc.paper.records import Output, write_json


def write_features(pooled: Path, features: Output, summary: Output) -> None:
    """Centre and scale each column by the training split. One that is constant there is centred."""
    found = FeatureSet.load(pooled)
    mean = found.train.mean(axis=0, dtype=np.float64)
    spread = found.train.std(axis=0, dtype=np.float64)
    spread[np.ptp(found.train, axis=0) == 0] = 1
    train, test = (((X - mean) / spread).astype(np.float32) for X in (found.train, found.test))
    replace(found, train=train, test=test).save(features)
    write_json(summary, {"title": "standardised, no head", "test_accuracy": None})
