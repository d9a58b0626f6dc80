"""Further metrics of Figure 6's fits. They are taken from what the fits kept, and refit nothing."""

import math
from collections.abc import Callable, Sequence
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rocarc.errors import InputError
from rocarc.paper.datasets.labelled import FeatureSet
from rocarc.paper.experiments.auc import FIT, kept_scores
from rocarc.paper.experiments.user_code import blaming, load
from rocarc.paper.intervals import paired_differences
from rocarc.paper.records import Output, read_table, write_table


def write_measured(
    features: Path, parts: list[Path], fits: list[Path], table: Output, *, name: str, function: str
) -> None:
    """Write one metric of every fit. ``parts`` and ``fits`` hold the same shards in one order."""
    found = FeatureSet.load(features)
    test, shards = found.test.astype(np.float64), []
    with blaming(f"Metric {name!r}"):
        metric = load(function, "function")
        for part, kept in zip(map(read_table, parts), fits, strict=True):
            values = [
                finite_value(metric, found.test_labels == found.classes.index(positives), scores)
                for positives, scores in zip(part["class"], kept_scores(kept, test), strict=True)
            ]
            shards.append(part[FIT].assign(metric=name, value=values))
    write_table(table, pd.concat(shard for shard in shards if len(shard)).sort_values(FIT))


def finite_value(metric: Callable[..., Any], positive: Any, scores: Any) -> float:
    """Call a metric with labels of 0 and 1, and refuse anything but one finite number."""
    value = metric(positive.astype(int), scores)
    if not (isinstance(value, Real) and math.isfinite(value)):
        shown = " ".join(repr(value).split())
        raise InputError(f"it must return one finite number, not {shown:.60}.")
    return float(value)


def write_tables(
    parts: list[Path], table: Output, differences: Output, *, contrasts: Sequence[Sequence[str]]
) -> None:
    """Join the metrics, and take the same paired differences as of the AUC."""
    measured = list(map(read_table, parts))
    write_table(table, pd.concat(measured))
    pairs = (
        paired_differences(rows, contrasts, "value").assign(metric=rows["metric"][0])
        for rows in measured
    )
    write_table(differences, pd.concat(pairs))
