"""The claims, each with the criterion that was fixed before any run, and its judge."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from rocarc.paper import intervals
from rocarc.paper.experiments.laws import FULL_RUNS
from rocarc.paper.intervals import paired_differences
from rocarc.paper.records import Output, read_table, write_table

HOLDS, FAILS, INCONCLUSIVE = "holds", "fails", "inconclusive"
# Whose claim it is. One that the appendix proves counts as stated there. The criteria are all ours.
STATED, INFERRED, OURS = "stated in the appendix", "inferred from the appendix", "ours"
# What was measured, the verdict, and the one number by which two runs are compared.
Finding: TypeAlias = tuple[str, str, float]

_VIOLATION = 1e-7


@dataclass(frozen=True)
class Claim:
    """A claim, whose it is, and the table that it is judged from."""

    id: str
    origin: str
    claim: str
    criterion: str
    table: str
    judge: Callable[[pd.DataFrame], Finding]


def judge_all(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """One row a claim."""
    records = [(c.id, c.origin, c.claim, c.criterion, *c.judge(tables[c.table])) for c in CLAIMS]
    columns = ["id", "origin", "claim", "criterion", "measured", "verdict", "value"]
    return pd.DataFrame(records, columns=columns)


def seed_notes(study: pd.DataFrame) -> dict[str, str]:
    """For each claim on simulated data whose verdict changes with a study's seed, how often."""
    simulated = [claim.id for claim in CLAIMS if claim.table != "auc"]
    by_seed = study[study["id"].isin(simulated)].drop_duplicates(["id", "seed"])
    return {
        name: f"the seed decides: it holds for {(own == HOLDS).sum()} of the reference's {len(own)}"
        " seeds"
        for name, own in by_seed.groupby("id")["verdict"]
        if own.nunique() > 1
    }


def marked(judged: pd.DataFrame, study: pd.DataFrame) -> pd.DataFrame:
    """Put each claim's origin, and what the seed decides, into the text that goes with it."""
    notes = judged["id"].map(seed_notes(study)).fillna("")
    notes[judged["verdict"] == INCONCLUSIVE] = ""
    return judged.assign(
        claim=judged["claim"] + " (" + judged["origin"] + ")",
        measured=["; ".join(filter(None, p)) for p in zip(judged["measured"], notes, strict=True)],
        seed_decides=notes != "",
    )


def _verdict(met: bool, *, enough: bool = True) -> str:
    return (HOLDS if met else FAILS) if enough else INCONCLUSIVE


def _above(low: float, high: float, threshold: float) -> str:
    return HOLDS if low > threshold else FAILS if high < threshold else INCONCLUSIVE


def _violations(*ascending: pd.Series | float) -> int:
    """Rows in which the values are out of order. NaN is out of order."""
    values = np.array(np.broadcast_arrays(*ascending))
    return int((~(np.diff(values, axis=0) >= -_VIOLATION)).any(axis=0).sum())


def _none_in(count: int, table: pd.DataFrame, unit: str = "pairs of distributions") -> Finding:
    return f"{count} violations in {len(table):,} {unit}", _verdict(count == 0), count


def _runs(table: pd.DataFrame, simulation: str) -> tuple[str, bool]:
    count, full = table["run"].nunique(), FULL_RUNS[simulation]
    return (f"{count} runs", True) if count >= full else (f"only {count} of {full} runs", False)


def _prop1(laws: pd.DataFrame) -> Finding:
    return _none_in(_violations(np.sqrt(2), laws["arc_length"], 2.0), laws)


def _prop2(laws: pd.DataFrame) -> Finding:
    return _none_in(_violations(laws["paper_lower"], laws["tv"], laws["paper_upper"]), laws)


def _sharp_tv(laws: pd.DataFrame) -> Finding:
    order = ["paper_lower", "sharp_lower", "tv", "sharp_upper", "paper_upper"]
    count = _violations(*(laws[column] for column in order))
    # Equal and disjoint distributions reach every bound, and would prove nothing.
    inner = laws[laws["tv"].between(0.01, 0.99)]
    lower, upper = (
        (inner[end] - inner["tv"]).abs().min() for end in ("sharp_lower", "sharp_upper")
    )
    measured = f"{_none_in(count, laws)[0]}; ends reached within {lower:.0e} and {upper:.0e}"
    return measured, _verdict(count == 0 and lower <= _VIOLATION and upper <= _VIOLATION), count


def _prop3(table: pd.DataFrame) -> Finding:
    largest = table["gradient"].abs().max(skipna=False)
    return f"largest of {len(table)} components: {largest:.1e}", _verdict(largest < 1e-6), largest


def _prop4(table: pd.DataFrame) -> Finding:
    share = intervals.active_shares(table).iloc[-1]
    runs, enough = _runs(table[table["n"] == table["n"].max()], "convergence")
    measured = f"{share:.0%} at n = {table['n'].max():,}; {runs}"
    return measured, _verdict(share < 0.05, enough=enough), share


def _prop5(table: pd.DataFrame) -> Finding:
    error = (table["formula"] - table["max_auc"]).abs().max(skipna=False)
    return f"largest error over {len(table)} shifts: {error:.1e}", _verdict(error <= 1e-6), error


def _prop6(table: pd.DataFrame) -> Finding:
    return _none_in(_violations(table["hull_length"], table["arc_length"]), table, "scores")


def _thm1(table: pd.DataFrame) -> Finding:
    slope = intervals.log_log_slope(table["n"], table["l2_error"])
    runs, enough = _runs(table, "convergence")
    measured = f"slope {slope.mean:.3f} [{slope.low:.3f}, {slope.high:.3f}]; {runs}"
    return measured, _above(-slope.high, -slope.low, 0.25) if enough else INCONCLUSIVE, slope.mean


def _eq28(table: pd.DataFrame) -> Finding:
    fits = table[table["n"] == 10_000]
    runs, enough = _runs(fits, "log_ratio")
    slope, intercept = fits["slope"].mean(), fits["intercept"].mean()
    measured = f"slope {slope:.3f} (truth 2), intercept {intercept:.3f} (truth 0); {runs}"
    met = abs(slope - 2) <= 0.05 and abs(intercept) <= 0.05
    return measured, _verdict(met, enough=enough), slope


def _fig8(table: pd.DataFrame) -> Finding:
    inner = table[table["x"].abs() <= 2]
    error = inner["angle"] - inner["truth"]
    by_x = error.groupby(inner["x"])
    bias, spread = by_x.mean().abs().max(), by_x.std().max()
    runs, enough = _runs(inner, "arctan_ratio")
    measured = (
        f"largest bias {bias:.3f}, largest standard deviation {spread:.3f}, "
        f"root mean square error {np.sqrt((error**2).mean()):.3f}; {runs}"
    )
    return measured, _verdict(bias <= 0.1 and spread <= 0.15, enough=enough), spread


def _fig7(timing: pd.DataFrame) -> Finding:
    methods = ("two_step", "pairwise_naive")
    finished = [timing.loc[timing["method"] == method, "n"] for method in methods]
    sizes = intervals.last_decade(np.intersect1d(*finished))
    if not sizes:
        return "the sizes that both finished span less than a decade", INCONCLUSIVE, np.nan
    ours, naive = (intervals.time_slope(timing, method, sizes) for method in methods)
    measured = f"slopes {ours:.2f} and {naive:.2f} for n from {sizes[0]:,} to {sizes[-1]:,}"
    return measured, _verdict(naive - ours >= 0.5), naive - ours


def _fig6(baselines: list[str], threshold: float, auc: pd.DataFrame) -> Finding:
    overall = intervals.paired_differences(auc).query("n_pos == 'all'")
    paper = overall[overall["method"].isin(["two_step", "two_step_tuned"])]
    rows = [row for row in paper.itertuples() if row.baseline in baselines]
    verdicts = {_above(row.low, row.high, threshold) for row in rows}
    measured = "; ".join(
        f"{row.mean:+.4f} [{row.low:+.4f}, {row.high:+.4f}] against {row.baseline}" for row in rows
    )
    worst = min(verdicts, key=(FAILS, INCONCLUSIVE, HOLDS).index)
    return measured, worst, min(row.mean for row in rows)


CLAIMS = (
    Claim(
        "prop1",
        STATED,
        "The arc length lies between √2 and 2",
        "No violation over random discrete distributions",
        "tv_bounds",
        _prop1,
    ),
    Claim(
        "prop2",
        STATED,
        "The paper's bounds on total variation hold",
        "No violation over the same distributions",
        "tv_bounds",
        _prop2,
    ),
    Claim(
        "sharp_tv",
        OURS,
        "Our bounds on total variation hold, and are never looser than the paper's",
        "No violation, and both ends are reached",
        "tv_bounds",
        _sharp_tv,
    ),
    Claim(
        "prop3",
        STATED,
        "The population gradient vanishes at the true angle",
        "Below 1e-6 by quadrature",
        "stationarity",
        _prop3,
    ),
    Claim(
        "prop4",
        STATED,
        "With the true angle well inside its range, the constraints stop binding",
        "Under 5% of runs have an active constraint at the largest n",
        "convergence",
        _prop4,
    ),
    Claim(
        "prop5",
        STATED,
        "The area formula gives the maximal AUC",
        "Within 1e-6 of the closed form",
        "roc_area",
        _prop5,
    ),
    Claim(
        "prop6",
        STATED,
        "The optimal ROC curve is the longest concave one",
        "On discrete distributions, no random score's exact ROC hull is longer",
        "roc_hull",
        _prop6,
    ),
    Claim(
        "thm1",
        STATED,
        "With α ∝ n^(-1/4), the error falls as n^(-1/4) or faster",
        "The 95% interval of the L² error's log-log slope is below -1/4",
        "convergence",
        _thm1,
    ),
    Claim(
        "eq28",
        STATED,
        "The log-ratio model recovers the log ratio",
        "Mean slope and intercept within 0.05 of the truth at n = 10,000",
        "log_ratio",
        _eq28,
    ),
    Claim(
        "fig8",
        STATED,
        "The estimated angle is close to the truth, with little spread",
        "On [-2, 2], bias ≤ 0.1 and standard deviation ≤ 0.15",
        "arctan_ratio",
        _fig8,
    ),
    Claim(
        "fig7",
        STATED,
        "Two-step time grows more slowly than naive pairwise time",
        "Its log-log slope is lower by 0.5 or more, over the largest decade of n that both finish",
        "timing",
        _fig7,
    ),
    Claim(
        "fig6_pairwise",
        INFERRED,
        "Two-step is as good as pairwise AUC maximisation",
        "The 95% interval of the paired AUC difference is above -0.005",
        "auc",
        partial(_fig6, ["pairwise_squared"], -0.005),
    ),
    Claim(
        "fig6_logistic",
        INFERRED,
        "Two-step beats plain logistic regression",
        "The 95% interval of the paired AUC difference is above 0",
        "auc",
        partial(_fig6, ["logistic"], 0.0),
    ),
    Claim(
        "fig6_tuned",
        INFERRED,
        "Tuned two-step is as good as the tuned baselines",
        "The 95% interval of the paired AUC difference is above -0.005 against each",
        "auc",
        partial(_fig6, ["pairwise_squared_tuned", "logistic_tuned"], -0.005),
    ),
)


def write_claims(
    tables: list[Path],
    study: Path,
    claims: Output,
    differences: Output,
    values: Output,
    *,
    contrasts: Sequence[Sequence[str]],
) -> None:
    """Write the verdicts, the paired AUC differences, and the numbers that runs compare.

    ``study`` is the reference's. The user's contrasts reach no verdict.
    """
    by_name = {path.stem: read_table(path) for path in tables}
    judged = marked(judge_all(by_name), read_table(study))
    write_table(claims, judged[["id", "claim", "criterion", "measured", "verdict"]])
    write_table(differences, paired_differences(by_name["auc"], contrasts))
    means = by_name["auc"].groupby(["method", "n_pos"], as_index=False)["auc"].mean()
    means["id"] = "auc:" + means["method"] + ":" + means["n_pos"].astype(str)
    kept = judged[["id", "value", "verdict", "origin", "seed_decides"]]
    numbers = [kept, means.rename(columns={"auc": "value"})]
    write_table(values, pd.concat(numbers).astype({"n_pos": "Int64"}))
