"""Sentences on our own recorded results, which belong to no run of the user's."""

from pathlib import Path

import pandas as pd

from rocarc.paper.benchmark.intervals import ALL_SIZES, Interval
from rocarc.paper.benchmark.ranks import contrasts_across
from rocarc.paper.records import read_table


def on_tables(references: Path) -> list[str]:
    """Say how two-step fares against logistic regression on our leaderboard."""
    tests = read_table(references / "tables/leaderboard_tests.csv")
    tests = tests.set_index(["metric", "method", "baseline"]).sort_index()
    untuned = tests.loc["auc", "two_step", "logistic"]
    tuned = tests.loc["auc", "two_step_tuned", "logistic_tuned"]
    bounded = on_bounded_columns(references).loc["two_step_bounded"]
    few, whole = bounded.loc[ALL_SIZES], bounded.loc["whole"]
    return [
        f"On {untuned.datasets:.0f} public tables, two-step is {_standing(untuned)} unpenalised "
        f"logistic regression. {_figures(untuned)}",
        f"Once both are tuned, two-step is {_standing(tuned)} logistic regression. "
        f"{_figures(tuned)}",
        "The paper bounds its features, and those runs do not. On bounded columns, tuned two-step "
        f"is {_standing(few)} tuned logistic regression. {_figures(few)}",
        f"With every training row as well, it is {_standing(whole)} that baseline. "
        f"{_figures(whole)}",
        "The brackets hold 95% intervals across the tables.",
    ]


def on_bounded_columns(references: Path) -> pd.DataFrame:
    """Return tuned two-step less tuned logistic regression, by encoding and by size."""
    means = read_table(references / "tables/bounded_means.csv").query("metric == 'auc'")
    pairs = [("two_step_tuned", "logistic_tuned"), ("two_step_bounded", "logistic_bounded")]
    by_size = {
        n_pos: contrasts_across(rows.pivot(index="dataset", columns="method", values="mean"), pairs)
        for n_pos, rows in means.groupby("n_pos")
    }
    tests = pd.concat(by_size, names=["n_pos"]).reset_index("n_pos")
    return tests.set_index(["method", "n_pos"]).sort_index()


def on_stopping(references: Path) -> str:
    """Say what the lead over unpenalised logistic regression rests on."""
    row = read_table(references / "paper-cpu/stopping.csv").iloc[0]
    return (
        f"With {row.n_pos:.0f} examples of a class of CIFAR-10, a plane separates it from the rest "
        f"in {row.separable:.0%} of the training draws. Unpenalised logistic regression then has "
        f"no best fit, and its result depends on when its solver stops: it reaches an AUC of "
        f"{row.logistic:.3f} as we run it, and {row.stopped_early:.3f} if stopped sooner. Two-step "
        f"reaches {row.two_step:.3f}, and scikit-learn's default logistic regression, which has a "
        f"penalty, {row.default:.3f}."
    )


def follow_up(references: Path) -> pd.Series:
    """Return the ``seed``, ``runs``, ``measured`` and ``verdict`` of Figure 8's follow-up."""
    return read_table(references / "follow-up/claims.csv").iloc[0]


def on_follow_up(references: Path) -> str:
    """Say what the larger follow-up of Figure 8 found."""
    row = follow_up(references)
    verdict = "is inconclusive" if row.verdict == "inconclusive" else row.verdict
    return (
        f"In our follow-up with {row.runs:,} runs and another seed, the claim on the angle's "
        f"spread {verdict} by the same criterion. We chose that size after seeing that the paper's "
        "72 runs could not settle it."
    )


def _standing(test: pd.Series) -> str:
    if test.low <= 0 <= test.high:
        return "neither clearly better nor clearly worse than"
    return "better than" if test.low > 0 else "worse than"


def _figures(test: pd.Series) -> str:
    difference = Interval(test["mean"], test.low, test.high).shown(4, "+")
    return (
        f"The difference in AUC is {difference}, and two-step is ahead on {test.wins:.0f} tables."
    )
