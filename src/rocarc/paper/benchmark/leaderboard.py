"""Join all data sets' values into the tables from which the leaderboard is made."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rocarc.errors import InputError
from rocarc.paper.benchmark import intervals, outcomes
from rocarc.paper.benchmark.draws import TEST_AUC, WHOLE
from rocarc.paper.benchmark.methods import label_of, pairs_among
from rocarc.paper.benchmark.ranks import contrasts_across, mean_ranks
from rocarc.paper.records import Output, read_json, read_table, write_json, write_table

# The metrics that are known to lie between 0 and 1.
_SHARES = ("auc", "average_precision", "roc_auc")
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
    names: list[str],
    methods: Sequence[str],
    contrasts: Sequence[Sequence[str]],
    labels: Mapping[str, str],
) -> None:
    """Write every table. The three lists have the data sets in the order of their ``names``.

    ``overview`` describes the data sets, and says what failed or deserves a warning.
    """
    datasets = list(map(read_json, summaries))
    check_supply(datasets)
    attempts = _joined(fits, names)
    has_failed = attempts["failure"] != ""
    failures = attempts.loc[has_failed, ["dataset", "method", "failure"]]
    fitted = attempts[~has_failed]
    if fitted.empty:
        raise InputError(
            f"No method could be fitted to any data set. {failures['failure'].iloc[0]}"
        )

    measured = _by_split(_joined(values, names), methods)
    # Only a leaderboard that has no other size is ranked by `whole`.
    whole_apart = bool((measured["n_pos"] != WHOLE).any())
    ratios = {dataset["name"]: dataset["test_ratio"] for dataset in datasets}
    paired = partial(intervals.paired_differences, contrasts=contrasts)
    method_means = _within_each(measured, intervals.method_means, ratios, whole_apart, least=0)
    pair_means = _within_each(measured, paired, ratios, whole_apart, least=-1)

    ranked = [
        d["name"] for d in datasets if set(d["n_pos"]) - ({"whole"} if whole_apart else set())
    ]
    overall = method_means[method_means["n_pos"] == intervals.ALL_SIZES]
    by_metric = {
        metric: rows.pivot(index="dataset", columns="method", values="mean").reindex(
            index=ranked, columns=methods
        )
        for metric, rows in overall.groupby("metric", sort=False)
    }
    pairs = pairs_among(methods, contrasts)
    ranking = _stacked({metric: mean_ranks(wide) for metric, wide in by_metric.items()})
    ranking["seconds"] = ranking["method"].map(fitted.groupby("method")["seconds"].median())

    write_table(table, _with_whole(measured).rename(columns={"trial": "split"}))
    write_table(means, method_means)
    write_table(differences, pair_means)
    write_table(ranks, ranking)
    write_table(
        tests, _stacked({m: contrasts_across(wide, pairs) for m, wide in by_metric.items()})
    )
    labelled = fitted.assign(method=fitted["method"].map(partial(label_of, labels=labels)))
    warnings = outcomes.edge_warnings(outcomes.tuning_of(labelled))
    warnings += outcomes.convergence_warnings(labelled)
    failed = failures.to_dict("records")
    write_json(overview, {"datasets": datasets, "failures": failed, "warnings": warnings})


def _within_each(
    values: pd.DataFrame,
    summarise: Callable[..., pd.DataFrame],
    test_ratios: Mapping[str, float],
    whole_apart: bool,
    least: float,
) -> pd.DataFrame:
    """Return the intervals of each data set and metric. A share's lie from ``least`` to 1."""
    parts = []
    is_apart = whole_apart & (values["n_pos"] == WHOLE)
    for (name, metric, apart), rows in values.groupby(["dataset", "metric", is_apart], sort=False):
        part = summarise(rows, test_ratio=test_ratios[name])
        if apart:
            part = part[part["n_pos"] != intervals.ALL_SIZES]
        if metric in _SHARES:
            part = part.assign(low=part["low"].clip(lower=least), high=part["high"].clip(upper=1))
        parts.append(pd.DataFrame({"dataset": [name], "metric": [metric]}).join(part, how="cross"))
    return _with_whole(pd.concat(parts))


def check_supply(datasets: Sequence[Mapping[str, Any]]) -> None:
    """Refuse a leaderboard on which no data set can supply a draw."""
    if not datasets:
        raise InputError("The leaderboard needs the key datasets. See docs/leaderboard.md.")
    if not any(dataset["n_pos"] for dataset in datasets):
        most = max(dataset["training_positives"] for dataset in datasets)
        raise InputError(
            f"No data set can supply a draw: their training splits have {most} positives at most. "
            "Give a smaller n_pos."
        )


def _with_whole(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(n_pos=table["n_pos"].astype(str).replace(str(WHOLE), "whole"))


def _stacked(by_metric: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(by_metric, names=["metric"]).reset_index("metric")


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
