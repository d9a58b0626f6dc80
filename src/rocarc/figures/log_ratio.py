"""The log-ratio model's line, beside the true one, 2x."""

import pandas as pd
from matplotlib.figure import Figure

from rocarc.figures.style import BLUE, GREY, plain_ticks


def draw(table: pd.DataFrame) -> Figure:
    """From ``log_ratio.csv``."""
    figure = Figure(figsize=(8, 3.6))
    for axes, name, truth in zip(
        figure.subplots(1, 2), ("slope", "intercept"), (2, 0), strict=True
    ):
        axes.axhline(truth, ls="--", color="black", label="Truth")
        axes.semilogx(table["n"], table[name], ".", color=GREY, alpha=0.5, label="One run")
        axes.plot(table.groupby("n")[name].mean(), "o-", color=BLUE, label="Mean")
        axes.set(title=f"Fitted {name}, N(1, 1) against N(−1, 1)", xlabel="Rows in each class, n")
        plain_ticks(axes.xaxis)
    figure.axes[0].legend()
    return figure
