"""Intervals within a data set, and ranks and tests across data sets."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.stats import wilcoxon

from rocarc.core.arrays import Floats
from rocarc.paper.intervals import Interval, mean_interval
from rocarc.paper.methods import pairs_among

# The `n_pos` of a row that averages over all the sizes that a data set supplied.
ALL_SIZES = "all"
# Differences of means below this are round-off, and count as ties.
_DECIMALS = 10


def resampled_interval(values: ArrayLike, test_ratio: float) -> Interval:
    """Return Nadeau and Bengio's corrected resampled t interval, from one value for each split.

    Splits of one table share rows, so their values are correlated, and Student's interval is too
    narrow. The variance of their mean is taken as s²(1/J + n_test/n_train) in place of s²/J.
    """
    uncorrected = mean_interval(values)
    widening = float(np.sqrt(1 + np.size(values) * test_ratio))
    margin = widening * (uncorrected.high - uncorrected.mean)
    return Interval(uncorrected.mean, uncorrected.mean - margin, uncorrected.mean + margin)


def means_within(values: pd.DataFrame, test_ratios: Mapping[str, float]) -> pd.DataFrame:
    """Return each method's mean and interval, for each data set, metric and size."""
    return _intervals(values, ["dataset", "metric", "method"], test_ratios)


def differences_within(
    values: pd.DataFrame, test_ratios: Mapping[str, float], contrasts: Iterable[Sequence[str]]
) -> pd.DataFrame:
    """Return each pair's difference on the same draws, where both of its methods have results."""
    draws = ["dataset", "metric", "split", "n_pos"]
    pairs = pd.DataFrame(pairs_among(values["method"], contrasts), columns=["method", "baseline"])
    baselines = values.rename(columns={"method": "baseline", "value": "baseline_value"})
    paired = pairs.astype(str).merge(values, on="method").merge(baselines, on=["baseline", *draws])
    paired["value"] -= paired["baseline_value"]
    return _intervals(paired, ["dataset", "metric", "method", "baseline"], test_ratios)


def mean_ranks(means: pd.DataFrame, methods: Sequence[str]) -> pd.DataFrame:
    """Return each method's mean rank over data sets. The highest is 1, and a failure is last."""
    records = []
    for metric, rows in means[means["n_pos"] == ALL_SIZES].groupby("metric", sort=False):
        wide = rows.pivot(index="dataset", columns="method", values="mean").reindex(columns=methods)
        ranks = wide.round(_DECIMALS).rank(axis=1, ascending=False, na_option="bottom").mean()
        records += [(metric, method, ranks[method], wide[method].count()) for method in methods]
    return pd.DataFrame(records, columns=["metric", "method", "rank", "datasets"])


def contrasts_across(differences: pd.DataFrame) -> pd.DataFrame:
    """Test each pair across data sets, each of which counts once, by Wilcoxon's signed ranks.

    Holm's correction is over all the pairs of one metric.
    """
    pair = ["metric", "method", "baseline"]
    records = []
    for names, rows in differences[differences["n_pos"] == ALL_SIZES].groupby(pair, sort=False):
        gains = rows["mean"].round(_DECIMALS)
        p_value = float(wilcoxon(gains[gains != 0]).pvalue) if gains.any() else 1.0
        counts = (len(gains), (gains > 0).sum(), (gains < 0).sum())
        records.append((*names, *mean_interval(gains), *counts, p_value))
    columns = [*pair, *Interval._fields, "datasets", "wins", "losses", "p_value"]
    table = pd.DataFrame(records, columns=columns)
    table["p_holm"] = table.groupby("metric")["p_value"].transform(holm)
    return table


def holm(p_values: ArrayLike) -> Floats:
    """Adjust p-values so that the chance of any false rejection stays within the level."""
    p = np.asarray(p_values, dtype=float)
    order = np.argsort(p)
    adjusted = np.empty_like(p)
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return adjusted.clip(max=1)


def _intervals(
    values: pd.DataFrame, keys: list[str], test_ratios: Mapping[str, float]
) -> pd.DataFrame:
    """Return an interval over splits for each group of ``keys``, of which the data set is first."""
    records = []
    for names, rows in values.groupby(keys, sort=False):
        by_split = rows.pivot(index="split", columns="n_pos", values="value")
        for n_pos, column in [(ALL_SIZES, by_split.mean(axis=1)), *by_split.items()]:
            records.append((*names, str(n_pos), *resampled_interval(column, test_ratios[names[0]])))
    return pd.DataFrame(records, columns=[*keys, "n_pos", *Interval._fields])
