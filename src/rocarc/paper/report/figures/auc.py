"""Figure 6, its plot for a further metric, and its differences across a study."""

import math
from collections.abc import Mapping
from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.gridspec import SubplotSpec

from rocarc.paper.benchmark.intervals import classes_to_part, mean_interval
from rocarc.paper.benchmark.methods import PAPERS_METHODS, user_methods
from rocarc.paper.report.figures.lines import Line, add_legend, lines_of
from rocarc.presentation.colours import BLUE, GREEN, ORANGE, PINK, RED
from rocarc.presentation.style import BAND

_CLASSES_A_ROW = 5
_POSITIVES = "Positives in the training draw"


def fig6_auc(
    table: pd.DataFrame,
    ceiling: pd.DataFrame,
    *,
    show: list[str] | None,
    labels: Mapping[str, str],
) -> Figure:
    """Draw Figure 6: test AUC against the number of positives. ``show`` leaves out the ceiling."""
    ceilings = None if show else ceiling.set_index("class")["auc"]
    return _over_classes(table.rename(columns={"auc": "value"}), "Test AUC", show, labels, ceilings)


def metric(
    values: pd.DataFrame, *, metric: str, show: list[str] | None, labels: Mapping[str, str]
) -> Figure:
    """Draw Figure 6's plot for another metric. Two classes get a panel each, and no mean."""
    table = values[values["metric"] == metric]
    classes = classes_to_part(table)
    if not classes:
        return _over_classes(table, metric, show, labels, None)
    lines = lines_of(table["method"], labels)
    shown = {method: lines[method] for method in show or lines}
    figure = Figure(figsize=(9, 4.6))
    for axes, (name, rows) in zip(figure.subplots(1, 2), classes, strict=True):
        _draw_lines(axes, rows, shown, None, marker_size=5)
        axes.set(title=f"With {name} as positives", xlabel=_POSITIVES, ylabel=metric)
    add_legend(figure, figure.axes[0], loc="outside upper center", ncols=3, handlelength=3)
    return figure


def _over_classes(
    table: pd.DataFrame,
    measure: str,
    show: list[str] | None,
    labels: Mapping[str, str],
    ceilings: pd.Series | None,
) -> Figure:
    """Draw the mean over classes in large panels, and each class in a small one."""
    lines = lines_of(table["method"], labels)
    users = user_methods(lines)
    if show:
        panels = {"The chosen methods": show}
        by_class = show
    else:
        additions = [method for method in lines if method not in PAPERS_METHODS]
        panels = {
            "The paper's methods": list(PAPERS_METHODS),
            "Our additions, and your methods" if users else "Our additions": additions,
        }
        by_class = [*PAPERS_METHODS, *users]

    n_rows = math.ceil(table["class"].nunique() / _CLASSES_A_ROW)
    figure = Figure(figsize=(9, 4.2 + 1.6 * n_rows))
    halves = figure.add_gridspec(2, 1, height_ratios=[2.8, n_rows])
    large = halves[0].subgridspec(1, len(panels)).subplots(sharey=True, squeeze=False)[0]
    for axes, (title, methods) in zip(large, panels.items(), strict=True):
        # The ceiling is one of our additions.
        ceiling = ceilings.mean() if ceilings is not None and axes is large[-1] else None
        _draw_lines(axes, table, {m: lines[m] for m in methods}, ceiling, marker_size=5)
        axes.set(title=title, xlabel=_POSITIVES)
        add_legend(axes, axes, loc="lower right", handlelength=3)
    large[0].set_ylabel(measure)
    # Room for the legends, below the lowest line.
    low, high = large[0].get_ylim()
    large[0].set_ylim(low - 0.2 * (high - low), high)
    figure.suptitle(
        "Each class against the rest: the mean over classes, with 95% intervals over "
        f"{table['trial'].nunique()} trials, and below it each class"
    )
    _draw_classes(figure, halves[1], table, {m: lines[m] for m in by_class}, measure, ceilings)
    return figure


def _draw_classes(
    figure: Figure,
    area: SubplotSpec,
    table: pd.DataFrame,
    lines: dict[str, Line],
    measure: str,
    ceilings: pd.Series | None,
) -> None:
    classes = table.groupby("class")
    n_columns = min(len(classes), _CLASSES_A_ROW)
    grid = area.subgridspec(math.ceil(len(classes) / n_columns), n_columns)
    for index, (name, rows) in enumerate(classes):
        axes = figure.add_subplot(grid[index])
        _draw_lines(axes, rows, lines, None if ceilings is None else ceilings[name], marker_size=2)
        axes.set(title=name, ylabel=None if index % n_columns else measure)
        axes.tick_params(labelsize=7)


def _draw_lines(
    axes: Axes,
    table: pd.DataFrame,
    lines: dict[str, Line],
    ceiling: float | None,
    marker_size: float,
) -> None:
    by_trial = table.groupby(["method", "n_pos", "trial"])["value"].mean()
    sizes = np.unique(table["n_pos"])
    # A share's band ends at 1. The user's own metric may have any range.
    most = 1 if table["value"].between(0, 1).all() else np.inf
    width = 0.6 + marker_size / 5
    for method, (label, colour, style) in lines.items():
        mean, low, high = np.transpose([mean_interval(by_trial[method, size]) for size in sizes])
        axes.plot(sizes, mean, style, color=colour, label=label, ms=marker_size, lw=width)
        axes.fill_between(
            sizes, low, high.clip(max=most), where=np.isfinite(low), color=colour, alpha=BAND, lw=0
        )
    if ceiling is not None:
        axes.axhline(ceiling, ls=":", color="black", lw=1, label="Whole training split")
    axes.set_xticks(sizes)


def study_differences(differences: pd.DataFrame) -> Figure:
    """Draw Figure 6's paired differences: a dot for each seed, and a line over their range."""
    rows = differences[differences["n_pos"] == "all"]
    position, pairs = pd.factorize(rows["method"] + " − " + rows["baseline"])
    backbones = rows["backbone"].unique()
    figure = Figure(figsize=(8.5, 1.4 + 0.2 * len(pairs) * (1 + len(backbones) / 2)))
    axes = figure.add_subplot()
    axes.axvline(0, color="black", lw=1)
    for k, (backbone, colour) in enumerate(zip(backbones, cycle((BLUE, ORANGE, GREEN, PINK, RED)))):
        is_chosen = rows["backbone"] == backbone
        height = position[is_chosen] + 0.6 * ((k + 0.5) / len(backbones) - 0.5)
        means = rows["mean"][is_chosen].groupby(height)
        axes.hlines(means.min().index, means.min(), means.max(), color=colour, lw=1)
        axes.plot(rows["mean"][is_chosen], height, "o", color=colour, alpha=0.6, label=backbone)
    axes.set_yticks(range(len(pairs)), pairs)
    axes.invert_yaxis()
    axes.set(xlabel=f"Paired difference in test AUC, for each of {rows['seed'].nunique()} seeds")
    figure.legend(loc="outside upper right", ncols=3)
    return figure
