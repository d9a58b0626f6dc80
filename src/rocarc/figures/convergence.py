"""The kernel fit's error, and how often a constraint binds, as the sample grows."""

import pandas as pd
from matplotlib.figure import Figure

from rocarc.experiments.intervals import active_shares, log_log_slope
from rocarc.figures.style import BAND, BLUE, GREY, plain_ticks


def draw(table: pd.DataFrame) -> Figure:
    """From ``convergence.csv``."""
    errors = table.groupby("n")["l2_error"]
    median, slope = errors.median(), log_log_slope(table["n"], table["l2_error"]).mean
    sizes = median.index.to_numpy()
    figure = Figure(figsize=(8, 3.6))
    left, right = figure.subplots(1, 2)
    left.loglog(median, "o-", color=BLUE, label=f"Median and middle 80%: slope {slope:.2f}")
    left.fill_between(
        sizes, errors.quantile(0.1), errors.quantile(0.9), color=BLUE, alpha=BAND, lw=0
    )
    left.plot(
        sizes,
        median.iloc[0] * (sizes / sizes[0]) ** -0.25,
        "--",
        color=GREY,
        label="Theorem 1's best rate: slope −0.25",
    )
    left.set(title="Error of the angle", ylabel="L² error", yticks=[0.02, 0.05, 0.1, 0.2])
    left.set_ylim(bottom=errors.quantile(0.1).min() / 1.6)
    left.legend(loc="lower left")
    right.semilogx(100 * active_shares(table), "o-", color=BLUE)
    right.axhline(5, ls="--", color=GREY, label="Criterion at the largest n: 5%")
    right.set(title="Runs with an active constraint", ylabel="Per cent")
    right.legend()
    for axes in (left, right):
        axes.set(xlabel="Rows in each class, n", xticks=sizes)
    plain_ticks(left.xaxis, left.yaxis, right.xaxis)
    return figure
