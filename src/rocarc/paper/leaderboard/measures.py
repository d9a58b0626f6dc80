"""Each metric of one data set's fits, from the scores that they kept. Nothing is fitted again."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from rocarc.core.roc import auc
from rocarc.paper.experiments.user_code import blaming, load
from rocarc.paper.leaderboard.splits import each_split
from rocarc.paper.metrics import finite_value
from rocarc.paper.records import Output, read_json, write_table

_KEYS = ["dataset", "split", "n_pos", "method", "metric"]


def write_measured(
    data: Path,
    summary: Path,
    records: list[Path],
    scores: list[Path],
    table: Output,
    *,
    seed: int,
    splits: int,
    functions: Mapping[str, str],
) -> None:
    """Write the AUC and each further metric. ``records`` and ``scores`` are in the same order."""
    dataset = read_json(summary)
    test_labels = [features.test_labels for features in each_split(data, dataset, seed, splits)]
    metrics = {"auc": lambda labels, test_scores: auc(test_scores, labels == 1)}
    for name, address in functions.items():
        with blaming(f"Metric {name!r}"):
            metrics[name] = load(address, "function")

    rows = []
    for record, kept in zip(map(read_json, records), map(np.load, scores), strict=True):
        for fit, test_scores in zip(record["fits"], kept, strict=True):
            positive = test_labels[fit["split"]] == fit["label"]
            where = (dataset["name"], fit["split"], fit["n_pos"], record["method"])
            for name, metric in metrics.items():
                with blaming(f"Metric {name!r} on {dataset['name']}"):
                    rows.append((*where, name, finite_value(metric, positive, test_scores)))
    values = pd.DataFrame(rows, columns=[*_KEYS, "value"])
    # Where each of many classes takes a turn as the positive one, Figure 6 takes their mean too.
    write_table(table, values.groupby(_KEYS, sort=False, as_index=False)["value"].mean())
