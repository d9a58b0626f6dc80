"""Figure 6: test AUC against the number of positives, overall and for each class."""

import math

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rocarc.experiments.intervals import mean_interval
from rocarc.figures.style import BAND, BLUE, GREEN, RED, SKY

_COLUMNS = 5
_METHODS = {
    "two_step": ("Two-step", BLUE, "o-"),
    "arctan": ("Step 1 alone", SKY, "v-"),
    "pairwise_squared": ("Pairwise squared", GREEN, "s-"),
    "logistic": ("Logistic", RED, "^-"),
    "two_step_tuned": ("Two-step, tuned", BLUE, "o--"),
    "pairwise_squared_tuned": ("Pairwise squared, tuned", GREEN, "s--"),
    "logistic_tuned": ("Logistic, balanced and tuned", RED, "^--"),
}


def draw(table: pd.DataFrame) -> Figure:
    """From ``auc.csv``."""
    classes = table.groupby("class")
    n_rows = math.ceil(len(classes) / _COLUMNS)
    figure = Figure(figsize=(9, 4.2 + 1.8 * n_rows))
    grid = figure.add_gridspec(1 + n_rows, _COLUMNS, height_ratios=[2.6] + [1] * n_rows)
    overall = figure.add_subplot(grid[0, :])
    _panel(overall, table, marker_size=5)
    overall.set(
        title="Each class against the rest: mean over classes, with 95% intervals over "
        f"{table['trial'].nunique()} trials",
        xlabel="Positives in the training draw",
        ylabel="Test AUC",
    )
    figure.legend(
        *overall.get_legend_handles_labels(), loc="outside upper center", ncols=4, handlelength=3
    )
    for index, (name, rows) in enumerate(classes):
        axes = figure.add_subplot(grid[1 + index // _COLUMNS, index % _COLUMNS])
        _panel(axes, rows, marker_size=2)
        axes.set(title=name, ylabel=None if index % _COLUMNS else "Test AUC")
        axes.tick_params(labelsize=7)
    return figure


def _panel(axes: Axes, table: pd.DataFrame, marker_size: float) -> None:
    by_trial = table.groupby(["method", "n_pos", "trial"])["auc"].mean()
    sizes = np.unique(table["n_pos"])
    for method, (label, colour, line) in _METHODS.items():
        mean, low, high = np.transpose([mean_interval(by_trial[method, size]) for size in sizes])
        axes.plot(
            sizes, mean, line, color=colour, label=label, ms=marker_size, lw=0.6 + marker_size / 5
        )
        axes.fill_between(
            sizes, low, np.minimum(high, 1), where=np.isfinite(low), color=colour, alpha=BAND, lw=0
        )
    axes.set_xticks(sizes)
