"""The leaderboard's plot of each contrast across data sets."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from rocarc.paper.benchmark.methods import label_of, metric_label
from rocarc.presentation.colours import BLUE

_PANELS_A_ROW = 3


def contrasts(differences: pd.DataFrame, *, metric: str, labels: Mapping[str, str]) -> Figure:
    """Draw a panel for each pair of methods, with a point and an interval for each data set."""
    rows = differences[(differences["metric"] == metric) & (differences["n_pos"] == "all")]
    datasets = pd.Index(rows["dataset"].unique())
    pairs = rows.groupby(["method", "baseline"], sort=False)
    if not len(pairs):
        figure = Figure(figsize=(6, 1))
        figure.suptitle("No two of these methods are contrasted. The key contrasts names pairs.")
        return figure

    n_columns = min(len(pairs), _PANELS_A_ROW)
    n_rows = math.ceil(len(pairs) / n_columns)
    figure = Figure(figsize=(2 + 2.6 * n_columns, 0.3 + n_rows * (1.1 + 0.14 * len(datasets))))
    for index, ((method, baseline), results) in enumerate(pairs):
        axes = figure.add_subplot(n_rows, n_columns, index + 1)
        heights = datasets.get_indexer(results["dataset"])
        is_clear = (results["low"] > 0) | (results["high"] < 0)
        axes.axvline(0, color="black", lw=0.8)
        axes.hlines(heights, results["low"], results["high"], color=BLUE, lw=1)
        fill = np.where(is_clear, BLUE, "white")
        axes.scatter(results["mean"], heights, s=14, c=fill, edgecolors=BLUE, zorder=3)
        axes.set_title(f"{label_of(method, labels)}\n− {label_of(baseline, labels)}", fontsize=9)
        axes.set(ylim=(len(datasets) - 0.5, -0.5), xlabel=f"Difference in {metric_label(metric)}")
        axes.set_yticks(range(len(datasets)), datasets)
        axes.locator_params(axis="x", nbins=4)
        axes.tick_params(labelsize=7, labelleft=index % n_columns == 0)
    return figure
