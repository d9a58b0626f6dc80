"""The summaries that both the verdicts and the figures rest on. Intervals are 95%."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import betaincinv, stdtrit

from rocarc.core.arrays import Floats
from rocarc.paper.methods import pairs_among

_TAIL = 0.025
_ACTIVE_SLACK = 1e-6
_RESAMPLES = 2000
# With fewer rows, many resamples repeat one or two of them, and have next to no variance.
_FEWEST_TO_RESAMPLE = 10


class Interval(NamedTuple):
    """An estimate and its confidence limits, which are infinite if the data cannot give any."""

    mean: float
    low: float
    high: float


def mean_interval(values: ArrayLike) -> Interval:
    """Return Student's interval for the mean of independent values."""
    sample = np.asarray(values, dtype=float)
    return _student(sample.mean(), sample.var(), len(sample) - 1)


def share_interval(count: int, total: int) -> Interval:
    """Return Clopper and Pearson's interval for the chance of an event seen ``count`` times."""
    low = betaincinv(count, total - count + 1, _TAIL) if count > 0 else 0.0
    high = betaincinv(count + 1, total - count, 1 - _TAIL) if count < total else 1.0
    return Interval(count / total, float(low), float(high))


def largest_mean(curves: Floats) -> Interval:
    """Return a bootstrap-t interval for the largest of the columns' means. Rows are independent.

    The upper limit is the largest of the columns' own upper limits, so it is no less than that of
    the column whose true mean is largest. The lower limit must allow for having picked the best of
    many columns, so it comes from a band that holds for all of them at once.
    """
    n_rows = len(curves)
    mean = curves.mean(axis=0)
    if n_rows < _FEWEST_TO_RESAMPLE:
        return Interval(float(mean.max()), -np.inf, np.inf)
    centred = curves - mean
    # A fixed seed, so that one table always gets one verdict.
    counts = np.random.default_rng(0).multinomial(n_rows, np.full(n_rows, 1 / n_rows), _RESAMPLES)
    shifts = counts @ centred / n_rows
    variances = counts @ centred**2 / n_rows - shifts**2
    pivots = shifts / np.sqrt(variances.clip(1e-30))
    spread = centred.std(axis=0)
    low = mean - np.quantile(pivots.max(axis=1), 1 - _TAIL) * spread
    high = mean - np.quantile(pivots, _TAIL, axis=0) * spread
    return Interval(float(mean.max()), float(low.max()), float(high.max()))


def largest_bias(errors: Floats) -> Interval:
    """Return an interval for the largest absolute mean of a column. Each row is one run."""
    bias = largest_mean(np.hstack([errors, -errors]))
    return bias._replace(low=max(bias.low, 0.0))


def largest_deviation(errors: Floats) -> Interval:
    """Return an interval for the largest standard deviation of a column. Each row is one run."""
    n_runs = len(errors)
    squares = (errors - errors.mean(axis=0)) ** 2 * n_runs / max(n_runs - 1, 1)
    return Interval(*(float(np.sqrt(max(limit, 0))) for limit in largest_mean(squares)))


def log_log_slope(x: ArrayLike, y: ArrayLike) -> Interval:
    """Return the least-squares slope of log y on log x, which must take two values at least."""
    run, rise = (np.log(values) - np.log(values).mean() for values in (x, y))
    slope = float(run @ rise / (run @ run))
    residuals = rise - slope * run
    return _student(slope, float(residuals @ residuals / (run @ run)), len(run) - 2)


def difference(first: Interval, second: Interval) -> Interval:
    """Return Banerjee's interval for the difference of two independent normal estimates."""
    estimate = first.mean - second.mean
    margin = float(np.hypot(first.high - first.mean, second.high - second.mean))
    return Interval(estimate, estimate - margin, estimate + margin)


def is_active(convergence: pd.DataFrame) -> pd.Series:
    """Return, for each run, whether some constraint was active."""
    return convergence["slack"] < _ACTIVE_SLACK


def last_decade(sizes: ArrayLike) -> list[int]:
    """Return the largest sizes that span a factor of ten, or none if they all span less."""
    ordered = np.unique(sizes)
    # 3162 to 31623 counts as a decade, and so does 316 to 3162.
    below = ordered[ordered * 9.99 <= ordered.max(initial=0)]
    return ordered[ordered >= below[-1]].tolist() if len(below) else []


def time_slope(timing: pd.DataFrame, method: str, sizes: list[int]) -> Interval:
    """Return the log-log slope of a method's time, over all its repeats at these sizes."""
    fits = timing[(timing["method"] == method) & timing["n"].isin(sizes)]
    return log_log_slope(fits["n"].to_numpy(), fits["seconds"].to_numpy())


def paired_differences(
    table: pd.DataFrame, contrasts: Iterable[Sequence[str]] = (), column: str = "auc"
) -> pd.DataFrame:
    """Return differences on the same draws, averaged within a trial, with intervals over trials."""
    wide = table.pivot(index=["trial", "class", "n_pos"], columns="method", values=column)
    records = []
    for method, baseline in pairs_among(wide.columns, contrasts):
        gain = wide[method] - wide[baseline]
        for n_pos, part in [("all", gain), *gain.groupby("n_pos")]:
            interval = mean_interval(part.groupby("trial").mean())
            records.append((method, baseline, str(n_pos), *interval))
    return pd.DataFrame(records, columns=["method", "baseline", "n_pos", *Interval._fields])


def classes_to_part(table: pd.DataFrame) -> list[tuple[str, pd.DataFrame]]:
    """Return each class's rows if there are just two classes, and otherwise nothing.

    With two, a metric such as average precision is low for the rare class and high for the common
    one, and their mean describes neither.
    """
    classes = list(table.groupby("class"))
    return classes if len(classes) == 2 else []


def _student(estimate: float, scaled_squares: float, freedom: int) -> Interval:
    """Return the interval of an estimate whose variance is ``scaled_squares / freedom``."""
    if freedom < 1:
        return Interval(float(estimate), -np.inf, np.inf)
    margin = stdtrit(freedom, 1 - _TAIL) * np.sqrt(scaled_squares / freedom)
    return Interval(float(estimate), float(estimate - margin), float(estimate + margin))
