"""The summaries that both the verdicts and the figures rest on. Intervals are 95%."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats

from rocarc.core.arrays import Floats
from rocarc.paper.benchmark.draws import TEST_AUC
from rocarc.paper.benchmark.methods import pairs_among

# The `n_pos` of a row that averages over all the sizes.
ALL_SIZES = "all"
_TAIL = 0.025
_ACTIVE_SLACK = 1e-6
_RESAMPLES = 2000
_MOST_DECIMALS = 8
# With fewer rows, many resamples repeat one or two of them, and have next to no variance.
_FEWEST_TO_RESAMPLE = 10


class Interval(NamedTuple):
    """An estimate and its confidence limits, which are infinite if the data cannot give any."""

    mean: float
    low: float
    high: float

    def decimals(self, fewest: int) -> int:
        """Return the decimals that show a digit of the estimate, its limits and its margin."""
        return decimals_for([*self, self.high - self.mean], fewest)

    def shown(self, fewest: int = 3, sign: str = "") -> str:
        """Write the estimate and, in brackets, its limits. ``sign`` is ``+`` for a difference."""
        form = f"{sign}z.{self.decimals(fewest)}f"
        return f"{self.mean:{form}} [{self.low:{form}}, {self.high:{form}}]"


def decimals_for(values: Iterable[float], fewest: int) -> int:
    """Return at least ``fewest`` decimals, and so many that only round-off is shown as zero."""
    sizes = [abs(value) for value in values if abs(value) > 10**-_MOST_DECIMALS]
    enough = (d for d in range(fewest, _MOST_DECIMALS) if all(round(size, d) for size in sizes))
    return next(enough, _MOST_DECIMALS)


def mean_interval(values: ArrayLike, test_ratio: float = 0) -> Interval:
    """Return Student's interval for the mean of J values, which by default are independent.

    Splits of one table share rows, so their values are correlated. Given the ratio of test rows to
    training rows, this is Nadeau and Bengio's corrected resampled t interval. It takes the variance
    of the mean as s²(1/J + n_test/n_train), in place of s²/J.
    """
    sample = np.asarray(values, dtype=float)
    freedom = len(sample) - 1
    variance = sample.var(ddof=1) * (1 / len(sample) + test_ratio) if freedom else np.inf
    return _student(sample.mean(), np.sqrt(variance), freedom)


def share_interval(count: int, total: int) -> Interval:
    """Return Clopper and Pearson's interval for the chance of an event seen ``count`` times."""
    low, high = stats.binomtest(int(count), int(total)).proportion_ci(1 - 2 * _TAIL)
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
    line = stats.linregress(np.log(x), np.log(y))
    return _student(line.slope, line.stderr, np.size(x) - 2)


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


def last_slope(timing: pd.DataFrame, method: str) -> float | None:
    """Return the slope over the last decade that a method finished, if it finished one."""
    finished = timing[timing["method"] == method].dropna(subset="seconds")
    decade = last_decade(finished["n"])
    return time_slope(finished, method, decade).mean if decade else None


def errors_of(estimates: pd.DataFrame, estimate: str, truth: str) -> pd.Series:
    """Return each run's error at the largest n, by the distribution of the positives."""
    largest = estimates[estimates["n"] == estimates["n"].max()].set_index("positives")
    return largest[estimate] - largest[truth]


def aucs_in(values: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of a long table that hold our AUC, with their value under ``auc`` too."""
    rows = values[values["metric"] == TEST_AUC]
    return rows.assign(auc=rows["value"])


def method_means(values: pd.DataFrame, test_ratio: float = 0) -> pd.DataFrame:
    """Return each method's mean of one metric on one data set, with its interval over trials."""
    wide = _by_draw(values)
    records = [
        (method, *row)
        for method in values["method"].unique()
        for row in _over_trials(wide[method], test_ratio)
    ]
    return pd.DataFrame(records, columns=["method", "n_pos", *Interval._fields])


def paired_differences(
    values: pd.DataFrame, contrasts: Iterable[Sequence[str]] = (), test_ratio: float = 0
) -> pd.DataFrame:
    """Return differences in one metric on the same draws, with their intervals over trials."""
    wide = _by_draw(values)
    records = [
        (method, baseline, *row)
        for method, baseline in pairs_among(wide.columns, contrasts)
        for row in _over_trials(wide[method] - wide[baseline], test_ratio)
    ]
    return pd.DataFrame(records, columns=["method", "baseline", "n_pos", *Interval._fields])


def classes_to_part(table: pd.DataFrame) -> list[tuple[str, pd.DataFrame]]:
    """Return each class's rows if there are just two classes, and otherwise nothing.

    With two, a metric such as average precision is low for the rare class and high for the common
    one, and their mean describes neither.
    """
    classes = list(table.groupby("class"))
    return classes if len(classes) == 2 else []


def _by_draw(values: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each draw, and a column for each method."""
    draw = values.columns.intersection(["trial", "class", "n_pos"]).tolist()
    return values.pivot(index=draw, columns="method", values="value")


def _over_trials(by_draw: pd.Series, test_ratio: float) -> Iterator[tuple[Any, ...]]:
    """Yield the size and the interval, for all sizes and for each. A trial's draws are averaged."""
    for n_pos, part in [(ALL_SIZES, by_draw), *by_draw.groupby("n_pos")]:
        yield str(n_pos), *mean_interval(part.groupby("trial").mean(), test_ratio)


def _student(estimate: float, standard_error: float, freedom: int) -> Interval:
    """Return Student's interval. SciPy's own is NaN where all values are equal."""
    if freedom < 1:
        return Interval(float(estimate), -np.inf, np.inf)
    margin = stats.t.ppf(1 - _TAIL, freedom) * standard_error
    return Interval(float(estimate), float(estimate - margin), float(estimate + margin))
