"""The leaderboard's plot of each contrast across data sets."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from rocarc.paper.benchmark.intervals import ALL_SIZES
from rocarc.paper.benchmark.methods import label_of, metric_label
from rocarc.paper.report.figures.layout import (
    REPORT_WIDTH,
    ems,
    grid_shape,
    height_of,
    text_width,
    wrapped,
)
from rocarc.presentation.colours import BLUE


def contrasts(
    differences: pd.DataFrame,
    *,
    metric: str,
    labels: Mapping[str, str],
    width: float | None = None,
) -> Figure:
    """Draw a panel for each pair of methods, with a point and an interval for each data set."""
    rows = differences[(differences["metric"] == metric) & (differences["n_pos"] == ALL_SIZES)]
    datasets = pd.Index(rows["dataset"].unique())
    pairs = rows.groupby(["method", "baseline"], sort=False)
    inches = width or min(REPORT_WIDTH, 3 + 2.6 * max(len(pairs), 1))
    if not len(pairs):
        text = "No two of these methods are contrasted. The key contrasts names pairs."
        figure = Figure(figsize=(inches, 1))
        figure.text(0.5, 0.5, wrapped(text, 0.9 * inches), ha="center", va="center")
        return figure

    names = [wrapped(name, 0.35 * inches, "ytick.labelsize") for name in datasets]
    room = inches - max(text_width(name, "ytick.labelsize") for name in names) - ems(1.5)
    n_rows, n_columns = grid_shape(len(pairs), room, ems(13))
    panel_width = room / n_columns - ems(1.5)
    titles = [
        "\n".join(
            wrapped(line, panel_width, "axes.titlesize")
            for line in (label_of(method, labels), f"− {label_of(baseline, labels)}")
        )
        for (method, baseline), _ in pairs
    ]
    measure = wrapped(f"Difference in {metric_label(metric)}", panel_width, "axes.labelsize")
    margins = height_of(titles) + height_of([measure]) + ems(4)
    figure = Figure(figsize=(inches, n_rows * (margins + 0.9 * len(names) * height_of(names))))
    for index, (_, results) in enumerate(pairs):
        axes = figure.add_subplot(n_rows, n_columns, index + 1, title=titles[index], xlabel=measure)
        heights = datasets.get_indexer(results["dataset"])
        is_clear = (results["low"] > 0) | (results["high"] < 0)
        axes.axvline(0, color="black", lw=0.8)
        axes.hlines(heights, results["low"], results["high"], color=BLUE, lw=1)
        fill = np.where(is_clear, BLUE, "white")
        axes.scatter(results["mean"], heights, c=fill, edgecolors=BLUE, zorder=3)
        axes.set_ylim(len(datasets) - 0.5, -0.5)
        axes.set_yticks(range(len(datasets)), names)
        axes.locator_params(axis="x", nbins=3)
        axes.ticklabel_format(axis="x", style="plain", useOffset=False)
        axes.tick_params(labelleft=index % n_columns == 0)
    return figure
