"""The summaries that both the verdicts and the figures rest on. Intervals are 95%."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from rocarc.paper.methods import pairs_among

_ACTIVE_SLACK = 1e-6


class Interval(NamedTuple):
    """An estimate and its confidence limits, which are infinite if the data cannot give any."""

    mean: float
    low: float
    high: float


def mean_interval(values: ArrayLike) -> Interval:
    """Student's interval for the mean of independent values."""
    sample = np.asarray(values, dtype=float)
    return _student(
        sample.mean(), ((sample - sample.mean()) ** 2).sum() / len(sample), len(sample) - 1
    )


def log_log_slope(x: ArrayLike, y: ArrayLike) -> Interval:
    """The least-squares slope of log y on log x, which must take two values at least."""
    run, rise = (np.log(values) - np.log(values).mean() for values in (x, y))
    slope = float(run @ rise / (run @ run))
    return _student(slope, float(((rise - slope * run) ** 2).sum() / (run @ run)), len(run) - 2)


def active_shares(convergence: pd.DataFrame) -> pd.Series:
    """At each n, the share of runs in which some constraint is active."""
    return (convergence["slack"] < _ACTIVE_SLACK).groupby(convergence["n"]).mean()


def last_decade(sizes: ArrayLike) -> list[int]:
    """The largest sizes that span a factor of ten; none if they all span less."""
    ordered = np.unique(sizes)
    # 3162 to 31623 counts as a decade, and so does 316 to 3162.
    below = ordered[ordered * 9.99 <= ordered.max(initial=0)]
    return ordered[ordered >= below[-1]].tolist() if len(below) else []


def time_slope(timing: pd.DataFrame, method: str, sizes: list[int]) -> float:
    """The log-log slope of a method's median time over these sizes."""
    medians = timing[timing["method"] == method].groupby("n")["seconds"].median()
    return log_log_slope(sizes, medians[sizes].to_numpy()).mean


def read_named(path: Path) -> pd.DataFrame:
    """Like ``read_table``, where a baseline or a metric may also be called ``None`` or ``007``."""
    names = dict.fromkeys(["class", "method", "baseline", "metric"], str)
    return pd.read_csv(path, converters=names, float_precision="round_trip")


def paired_differences(
    table: pd.DataFrame, contrasts: Iterable[Sequence[str]] = (), column: str = "auc"
) -> pd.DataFrame:
    """Differences on the same draws: averaged within a trial, with an interval over trials."""
    wide = table.pivot(index=["trial", "class", "n_pos"], columns="method", values=column)
    records = []
    for method, baseline in pairs_among(wide.columns, contrasts):
        difference = wide[method] - wide[baseline]
        for n_pos, part in [("all", difference), *difference.groupby("n_pos")]:
            interval = mean_interval(part.groupby("trial").mean())
            records.append((method, baseline, str(n_pos), *interval))
    return pd.DataFrame(records, columns=["method", "baseline", "n_pos", *Interval._fields])


def _student(estimate: float, scaled_squares: float, freedom: int) -> Interval:
    margin = stdtrit(freedom, 0.975) * np.sqrt(scaled_squares / freedom) if freedom > 0 else np.inf
    return Interval(float(estimate), float(estimate - margin), float(estimate + margin))
