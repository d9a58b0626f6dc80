"""Figure 7: wall-clock time against the sample size."""

import pandas as pd
from matplotlib.figure import Figure

from rocarc.experiments.intervals import last_decade, time_slope
from rocarc.figures.style import BAND, BLUE, GREEN, ORANGE, PINK, RED, plain_ticks

_METHODS = {
    "pairwise_naive": ("Pairwise, naive", PINK, "D-"),
    "pairwise_hinge": ("Pairwise squared hinge, by sorting", ORANGE, "v-"),
    "logistic": ("Logistic regression", RED, "^-"),
    "two_step": ("Two-step", BLUE, "o-"),
    "pairwise_squared": ("Pairwise squared, closed form", GREEN, "s-"),
}


def draw(table: pd.DataFrame) -> Figure:
    """From ``timing.csv``."""
    figure = Figure(figsize=(7.5, 5))
    axes, stopped = figure.add_subplot(xscale="log", yscale="log"), []
    for method, (label, colour, line) in _METHODS.items():
        times = table[table["method"] == method].groupby("n")["seconds"]
        median = times.median()
        decade = last_decade(median.index)
        slope = f": slope {time_slope(table, method, decade):.2f}" if decade else ""
        axes.plot(median, line, color=colour, label=label + slope)
        axes.fill_between(median.index, times.min(), times.max(), color=colour, alpha=BAND, lw=0)
        if median.index[-1] < table["n"].max():
            stopped.append((median.index[-1], median.iloc[-1]))
    if stopped:
        axes.plot(
            *zip(*stopped, strict=True), "kx", ms=10, label="Last size within the time budget"
        )
    axes.set(
        title="Time to fit 50 columns on one thread, with each method's slope over its last decade",
        xlabel="Rows in each class, n",
        ylabel="Seconds (median and range)",
    )
    plain_ticks(axes.xaxis, axes.yaxis)
    figure.legend(loc="outside upper center", ncols=2)
    return figure
