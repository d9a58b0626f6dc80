"""One function for each claim, which judges it from a table.

A claim that is measured with noise holds if its whole 95% interval meets the threshold, fails if
none of it does, and is otherwise inconclusive. So is one whose run has too few repetitions.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from rocarc.paper.benchmark import intervals
from rocarc.paper.benchmark.intervals import Interval
from rocarc.paper.simulations.catalogue import FULL_RUNS

HOLDS, FAILS, INCONCLUSIVE = "holds", "fails", "inconclusive"
# An inequality that is missed by less than this is met, but for round-off.
_VIOLATION = 1e-7
# How near the truth an estimate of the arc length or the maximal AUC must come, on average.
_ACCURACY = 0.01


class Judgement(NamedTuple):
    """What was measured, the verdict, and the one number by which two runs are compared."""

    measured: str
    verdict: str
    value: float


def same_length(table: pd.DataFrame) -> Judgement:
    """Judge whether the curve's length, the f-divergence and the objective are one number."""
    spread = np.ptp(table[["curve_length", "divergence", "objective"]].to_numpy(), axis=1)
    count = int((~(spread <= 1e-9)).sum())
    measured = (
        f"largest difference in {len(table):,} pairs of distributions: {_small(spread.max())}"
    )
    return Judgement(measured, _exact(count == 0), count)


def estimated_length(table: pd.DataFrame) -> Judgement:
    """Judge the estimate of the arc length, for every pair at the largest sample size."""
    errors = intervals.errors_of(table, "arc_length_estimate", "arc_length")
    means = [intervals.mean_interval(of_pair) for _, of_pair in errors.groupby(level=0)]
    largest = max(means, key=lambda error: abs(error.mean))
    measured = f"largest mean error {largest.shown(4, '+')} at n = {table['n'].max():,}"
    verdict = _worst(*(_within(error, 0, _ACCURACY) for error in means))
    return _over_runs(Judgement(measured, verdict, abs(largest.mean)), table, "estimates")


def approximate_bound(table: pd.DataFrame) -> Judgement:
    """Judge Proposition 5's value, for every pair that differs at the largest sample size."""
    excess = intervals.errors_of(table[table["differs"]], "max_auc_estimate", "max_auc")
    means = [intervals.mean_interval(of_pair) for _, of_pair in excess.groupby(level=0)]
    largest = max(means)
    measured = (
        f"largest mean excess {largest.shown(4, '+')} at n = {table['n'].max():,}, "
        f"where {(excess > 0).mean():.0%} of the values exceed the truth"
    )
    verdict = _worst(*(_below(mean, _ACCURACY) for mean in means))
    return _over_runs(Judgement(measured, verdict, largest.mean), table, "estimates")


def arc_length_range(pairs: pd.DataFrame) -> Judgement:
    """Judge Proposition 1."""
    return _no_violation(_violations(np.sqrt(2), pairs["arc_length"], 2.0), pairs)


def papers_tv_bounds(pairs: pd.DataFrame) -> Judgement:
    """Judge Proposition 2."""
    count = _violations(pairs["paper_lower"], pairs["tv"], pairs["paper_upper"])
    return _no_violation(count, pairs)


def sharp_tv_bounds(pairs: pd.DataFrame) -> Judgement:
    """Judge our bounds on total variation, which must also be reached."""
    order = ["paper_lower", "sharp_lower", "tv", "sharp_upper", "paper_upper"]
    count = _violations(*(pairs[column] for column in order))
    # Equal and disjoint distributions reach every bound, and would prove nothing.
    inner = pairs[pairs["tv"].between(0.01, 0.99)]
    to_lower = (inner["sharp_lower"] - inner["tv"]).abs().min()
    to_upper = (inner["sharp_upper"] - inner["tv"]).abs().min()
    measured = _no_violation(count, pairs).measured
    measured += f"; distance to either end: {_small(max(to_lower, to_upper))}"
    is_met = count == 0 and to_lower <= _VIOLATION and to_upper <= _VIOLATION
    return Judgement(measured, _exact(is_met), count)


def stationarity(table: pd.DataFrame) -> Judgement:
    """Judge Proposition 3."""
    largest = table["gradient"].abs().max(skipna=False)
    measured = f"largest of {len(table)} components: {_small(largest)}"
    return Judgement(measured, _exact(largest < 1e-6), largest)


def inactive_constraints(table: pd.DataFrame) -> Judgement:
    """Judge Proposition 4, at the largest sample size."""
    largest = table[table["n"] == table["n"].max()]
    share = intervals.share_interval(int(intervals.is_active(largest).sum()), len(largest))
    measured = f"{share.mean:.0%} [{share.low:.1%}, {share.high:.1%}] at n = {table['n'].max():,}"
    return _over_runs(Judgement(measured, _below(share, 0.05), share.mean), largest, "convergence")


def area_formula(table: pd.DataFrame) -> Judgement:
    """Judge Proposition 5."""
    error = (table["formula"] - table["max_auc"]).abs().max(skipna=False)
    measured = f"largest error over {len(table)} shifts: {_small(error)}"
    return Judgement(measured, _exact(error <= 1e-6), error)


def longest_curve(table: pd.DataFrame) -> Judgement:
    """Judge Proposition 6."""
    return _no_violation(_violations(table["hull_length"], table["arc_length"]), table, "scores")


def convergence_rate(table: pd.DataFrame) -> Judgement:
    """Judge Theorem 1's rate."""
    slope = intervals.log_log_slope(table["n"], table["l2_error"])
    judgement = Judgement(f"slope {slope.shown()}", _below(slope, -0.25), slope.mean)
    return _over_runs(judgement, table, "convergence")


def log_ratio(table: pd.DataFrame) -> Judgement:
    """Judge equation (28), whose true line is 2x."""
    fits = table[table["n"] == 10_000]
    slope = intervals.mean_interval(fits["slope"])
    intercept = intervals.mean_interval(fits["intercept"])
    measured = f"slope {slope.shown()} (truth 2), intercept {intercept.shown()} (truth 0)"
    verdict = _worst(_within(slope, 2, 0.05), _within(intercept, 0, 0.05))
    return _over_runs(Judgement(measured, verdict, slope.mean), fits, "log_ratio")


def estimated_angle(table: pd.DataFrame) -> Judgement:
    """Judge Figure 8, between -2 and 2."""
    inner = table[table["x"].abs() <= 2]
    inner = inner.assign(error=inner["angle"] - inner["truth"])
    errors = inner.pivot(index="run", columns="x", values="error").to_numpy()
    bias = intervals.largest_bias(errors)
    deviation = intervals.largest_deviation(errors)
    measured = (
        f"largest bias {bias.shown()}, largest standard deviation {deviation.shown()}, "
        f"root mean square error {np.sqrt((errors**2).mean()):.3f}"
    )
    verdict = _worst(_below(bias, 0.1), _below(deviation, 0.15))
    return _over_runs(Judgement(measured, verdict, deviation.mean), inner, "arctan_ratio")


def time_growth(timing: pd.DataFrame) -> Judgement:
    """Judge Figure 7, over the largest decade of sizes that both methods finished."""
    methods = ("two_step", "pairwise_naive")
    finished = [timing.loc[timing["method"] == method, "n"] for method in methods]
    sizes = intervals.last_decade(np.intersect1d(*finished))
    if not sizes:
        measured = "the sizes that both finished span less than a decade"
        return Judgement(measured, INCONCLUSIVE, np.nan)
    two_step, naive = (intervals.time_slope(timing, method, sizes) for method in methods)
    lead = intervals.difference(naive, two_step)
    measured = (
        f"slopes {two_step.mean:.2f} and {naive.mean:.2f} for n from {sizes[0]:,} to "
        f"{sizes[-1]:,}; lower by {lead.shown(2)}"
    )
    return Judgement(measured, _above(lead, 0.5), lead.mean)


def auc_difference(
    auc: pd.DataFrame, method: str, baselines: list[str], threshold: float
) -> Judgement:
    """Judge a method's lead over each of these baselines, across all of Figure 6."""
    pairs = [(method, baseline) for baseline in baselines]
    differences = intervals.paired_differences(auc.assign(value=auc["auc"]), pairs)
    differences = differences.set_index(["method", "baseline", "n_pos"])
    leads = {name: Interval(*differences.loc[method, name, "all"]) for name in baselines}
    measured = "; ".join(f"{lead.shown(4, '+')} against {name}" for name, lead in leads.items())
    verdict = _worst(*(_above(lead, threshold) for lead in leads.values()))
    return Judgement(measured, verdict, min(lead.mean for lead in leads.values()))


def _exact(is_met: bool) -> str:
    return HOLDS if is_met else FAILS


def _above(interval: Interval, threshold: float) -> str:
    if interval.low > threshold:
        return HOLDS
    return FAILS if interval.high < threshold else INCONCLUSIVE


def _below(interval: Interval, threshold: float) -> str:
    return _above(Interval(-interval.mean, -interval.high, -interval.low), -threshold)


def _within(interval: Interval, truth: float, margin: float) -> str:
    return _worst(_above(interval, truth - margin), _below(interval, truth + margin))


def _worst(*verdicts: str) -> str:
    return min(verdicts, key=(FAILS, INCONCLUSIVE, HOLDS).index)


def _small(error: float) -> str:
    """Write an error. The digits of round-off would mean nothing."""
    return "below 1e-12" if error < 1e-12 else f"{error:.1e}"


def _violations(*ascending: pd.Series | float) -> int:
    """Count the rows in which the values are out of order. NaN is out of order."""
    values = np.array(np.broadcast_arrays(*ascending))
    is_in_order = np.diff(values, axis=0) >= -_VIOLATION
    return int((~is_in_order).any(axis=0).sum())


def _no_violation(
    count: int, table: pd.DataFrame, unit: str = "pairs of distributions"
) -> Judgement:
    return Judgement(f"{count} violations in {len(table):,} {unit}", _exact(count == 0), count)


def _over_runs(judgement: Judgement, table: pd.DataFrame, simulation: str) -> Judgement:
    """Add the number of runs. With fewer than the criterion asks for, nothing is concluded."""
    count, needed = table["run"].nunique(), FULL_RUNS[simulation]
    if count >= needed:
        return judgement._replace(measured=f"{judgement.measured}; {count:,} runs")
    measured = f"{judgement.measured}; only {count} of {needed} runs"
    return judgement._replace(measured=measured, verdict=INCONCLUSIVE)
