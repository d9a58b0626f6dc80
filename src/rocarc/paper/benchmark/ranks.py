"""Ranks and tests across data sets."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.stats import wilcoxon

from rocarc.core.arrays import Floats
from rocarc.paper.benchmark.intervals import ALL_SIZES, Interval, mean_interval

# Differences of means below this are round-off, and count as ties.
_DECIMALS = 10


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
