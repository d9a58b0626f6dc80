"""Ranks and tests across data sets."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.stats import wilcoxon

from rocarc.core.arrays import Floats
from rocarc.paper.benchmark.intervals import Interval, mean_interval

# Differences of means below this are round-off, and count as ties.
_DECIMALS = 10


def mean_ranks(means: pd.DataFrame) -> pd.DataFrame:
    """Return each method's mean rank over data sets. The highest is 1, and a failure is last.

    ``means`` has a row for each data set and a column for each method, with NaN where it failed.
    """
    ranks = means.round(_DECIMALS).rank(axis=1, ascending=False, na_option="bottom")
    table = pd.DataFrame({"rank": ranks.mean(), "datasets": means.count()})
    return table.rename_axis("method").reset_index()


def contrasts_across(means: pd.DataFrame, pairs: Iterable[tuple[str, str]]) -> pd.DataFrame:
    """Test each pair across data sets, each of which counts once, by Wilcoxon's signed ranks.

    A failure is the largest loss, and two failures tie. The mean difference covers the
    ``datasets`` on which neither failed. Holm's correction is over all the pairs.
    """
    records = []
    for method, baseline in pairs:
        measured = (means[method] - means[baseline]).round(_DECIMALS)
        outcome = means[method].notna().astype(int) - means[baseline].notna().astype(int)
        gains = measured.fillna(outcome * (1 + measured.abs().sum()))
        p_value = float(wilcoxon(gains[gains != 0]).pvalue) if gains.any() else 1.0
        interval = mean_interval(measured.dropna()) if measured.count() else [np.nan] * 3
        counts = (measured.count(), (gains > 0).sum(), (gains < 0).sum())
        records.append((method, baseline, *interval, *counts, p_value))
    columns = ["method", "baseline", *Interval._fields, "datasets", "wins", "losses", "p_value"]
    table = pd.DataFrame(records, columns=columns)
    return table.assign(p_holm=holm(table["p_value"]))


def holm(p_values: ArrayLike) -> Floats:
    """Adjust p-values so that the chance of any false rejection stays within the level."""
    p = np.asarray(p_values, dtype=float)
    order = np.argsort(p)
    adjusted = np.empty_like(p)
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return adjusted.clip(max=1)
