"""Join all data sets' values into the tables from which the leaderboard is made."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from rocarc.errors import InputError
from rocarc.paper.benchmark import intervals, outcomes
from rocarc.paper.benchmark.draws import TEST_AUC
from rocarc.paper.benchmark.ranks import contrasts_across, mean_ranks
from rocarc.paper.records import Output, read_json, read_table, write_json, write_table

_KEYS = ["dataset", "trial", "n_pos", "method", "metric"]


def write_tables(
    summaries: list[Path],
    values: list[Path],
    fits: list[Path],
    table: Output,
    means: Output,
    differences: Output,
    ranks: Output,
    tests: Output,
    overview: Output,
    *,
    methods: Sequence[str],
    contrasts: Sequence[Sequence[str]],
) -> None:
    """Write every table. The three lists have the data sets in one order.

    ``overview`` describes the data sets, and says what failed or deserves a warning.
    """
    datasets = list(map(read_json, summaries))
    names = [dataset["name"] for dataset in datasets]
    attempts = _joined(fits, names)
    has_failed = attempts["failure"] != ""
    failures = attempts.loc[has_failed, ["dataset", "method", "failure"]]
    fitted = attempts[~has_failed]
    if fitted.empty:
        raise InputError(f"No method could be fitted to any data set. {failures['failure'][0]}")

    measured = _by_split(_joined(values, names), methods)
    test_ratios = {dataset["name"]: dataset["test_ratio"] for dataset in datasets}
    method_means, pair_means = [], []
    for (name, metric), rows in measured.groupby(["dataset", "metric"], sort=False):
        keys = pd.DataFrame({"dataset": [name], "metric": [metric]})
        own = intervals.method_means(rows, test_ratios[name])
        paired = intervals.paired_differences(rows, contrasts, test_ratios[name])
        method_means.append(keys.join(own, how="cross"))
        pair_means.append(keys.join(paired, how="cross"))
    all_means, all_pairs = (pd.concat(parts) for parts in (method_means, pair_means))
    ranked = mean_ranks(all_means, methods)
    ranked["seconds"] = ranked["method"].map(fitted.groupby("method")["seconds"].median())

    write_table(table, measured.rename(columns={"trial": "split"}))
    write_table(means, all_means)
    write_table(differences, all_pairs)
    write_table(ranks, ranked)
    write_table(tests, contrasts_across(all_pairs))
    warnings = outcomes.edge_warnings(outcomes.tuning_of(fitted))
    warnings += outcomes.convergence_warnings(fitted)
    failed = failures.to_dict("records")
    write_json(overview, {"datasets": datasets, "failures": failed, "warnings": warnings})


def _joined(paths: list[Path], names: list[str]) -> pd.DataFrame:
    tables = (
        read_table(path).assign(dataset=name) for path, name in zip(paths, names, strict=True)
    )
    return pd.concat((table for table in tables if len(table)), ignore_index=True)


def _by_split(values: pd.DataFrame, methods: Sequence[str]) -> pd.DataFrame:
    """Average over the classes that took a turn as the positive one, as Figure 6 does."""
    values = values.replace({"metric": {TEST_AUC: "auc"}})
    means = values.groupby(_KEYS, sort=False, as_index=False)["value"].mean()
    order = np.lexsort(
        (
            means["n_pos"].factorize()[0],
            means["trial"],
            means["method"].map(list(methods).index),
            means["dataset"].factorize()[0],
        )
    )
    return means.iloc[order]
