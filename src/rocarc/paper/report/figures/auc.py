"""Figure 6, its plot for a further metric, and its differences across a study."""

from collections.abc import Mapping, Sequence
from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.gridspec import SubplotSpec
from matplotlib.transforms import offset_copy

from rocarc.paper.benchmark.intervals import classes_to_part, mean_interval
from rocarc.paper.benchmark.methods import UNPENALISED, label_of, metric_label, user_methods
from rocarc.paper.report.figures.layout import (
    REPORT_WIDTH,
    add_legend,
    ems,
    grid_shape,
    height_of,
    wrapped,
)
from rocarc.presentation.colours import BLUE, GREEN, ORANGE, PINK, RED
from rocarc.presentation.style import BAND

# Each method's label, colour and style.
Lines = Mapping[str, Sequence[str]]
# A panel's title, its values, its lines, and its ceiling if it has one.
Panel = tuple[str, pd.DataFrame, Lines, float | None]
_AUC = "Test AUC"
_POSITIVES = "Positives in the training draw"


def fig6_auc(
    table: pd.DataFrame,
    ceiling: pd.DataFrame,
    *,
    show: list[str] | None,
    lines: Lines,
    width: float | None = None,
) -> Figure:
    """Draw Figure 6: test AUC against the number of positives. ``show`` leaves out the ceiling."""
    ceilings = None if show else ceiling.set_index("class")["auc"]
    return _over_classes(table.rename(columns={"auc": "value"}), _AUC, show, lines, ceilings, width)


def fig6_auc_classes(
    table: pd.DataFrame,
    ceiling: pd.DataFrame,
    *,
    show: list[str] | None,
    lines: Lines,
    width: float = REPORT_WIDTH,
) -> Figure:
    """Draw Figure 6's panel for each class."""
    values = table.rename(columns={"auc": "value"})
    ceilings = None if show else ceiling.set_index("class")["auc"]
    figure = Figure(figsize=(width, 1))
    area = figure.add_gridspec()[0]
    height = _draw_classes(figure, area, values, _by_class(show, lines), _AUC, ceilings)
    figure.set_figheight(height)
    add_legend(figure, figure.axes[0].lines)
    return figure


def metric(
    values: pd.DataFrame,
    *,
    metric: str,
    show: list[str] | None,
    lines: Lines,
    width: float | None = None,
) -> Figure:
    """Draw Figure 6's plot for another metric. Two classes get a panel each, and no mean."""
    table = values[values["metric"] == metric]
    classes, measure = classes_to_part(table), metric_label(metric)
    if not classes:
        return _over_classes(table, measure, show, lines, None, width)
    shown = {method: lines[method] for method in show or lines}
    panels: list[Panel] = [
        (f"With {name} as positives", rows, shown, None) for name, rows in classes
    ]
    figure = Figure(figsize=(width or REPORT_WIDTH, 1))
    figure.set_figheight(_draw_large(figure, figure.add_gridspec()[0], panels, measure))
    add_legend(figure, figure.axes[0].lines)
    return figure


def _over_classes(
    table: pd.DataFrame,
    measure: str,
    show: list[str] | None,
    lines: Lines,
    ceilings: pd.Series | None,
    width: float | None,
) -> Figure:
    """Draw the mean over classes in large panels. The report also gets a small one a class."""
    others = [method for method in lines if method not in UNPENALISED]
    groups = {"": show} if show else {"With no penalty": UNPENALISED, "Tuned, and others": others}
    ceiling = None if ceilings is None else ceilings.mean()
    panels: list[Panel] = [
        (title, table, {m: lines[m] for m in methods}, ceiling if methods is others else None)
        for title, methods in groups.items()
    ]
    figure = Figure(figsize=(width or REPORT_WIDTH, 1))
    areas = figure.add_gridspec(1 if width else 2)
    heights = [_draw_large(figure, areas[0], panels, measure)]
    named = [line for axes in figure.axes for line in axes.lines]
    title = None
    if not width:
        by_class = _by_class(show, lines)
        heights.append(_draw_classes(figure, areas[1], table, by_class, measure, ceilings))
        title = (
            "Each class against the rest: the mean over classes, with 95% intervals over "
            f"{table['trial'].nunique()} trials, and below it each class"
        )
    areas.set_height_ratios(heights)
    figure.set_figheight(sum(heights))
    add_legend(figure, named, title)
    return figure


def _by_class(show: list[str] | None, lines: Lines) -> Lines:
    return {method: lines[method] for method in show or [*UNPENALISED, *user_methods(lines)]}


def _draw_large(figure: Figure, area: SubplotSpec, panels: list[Panel], measure: str) -> float:
    """Draw large panels, each on a scale of its own, and return the inches that they need."""
    n_rows, n_columns = grid_shape(len(panels), figure.get_figwidth(), ems(20))
    panel_width = figure.get_figwidth() / n_columns
    height = np.clip(0.62 * panel_width, ems(14), ems(24))
    titles = [wrapped(title, panel_width - ems(7), "axes.titlesize") for title, *_ in panels]
    grid = area.subgridspec(n_rows, n_columns)
    for index, (_, table, lines, ceiling) in enumerate(panels):
        axes = figure.add_subplot(grid[index], title=titles[index])
        _draw_lines(axes, table, lines, ceiling, scale=1.2)
        if index % n_columns == 0:
            axes.set_ylabel(wrapped(measure, height - ems(4), "axes.labelsize"))
        if index >= len(panels) - n_columns:
            axes.set_xlabel(wrapped(_POSITIVES, panel_width - ems(4), "axes.labelsize"))
    return n_rows * (height + height_of(titles) - ems(2)) + ems(2)


def _draw_classes(
    figure: Figure,
    area: SubplotSpec,
    table: pd.DataFrame,
    lines: Lines,
    measure: str,
    ceilings: pd.Series | None,
) -> float:
    """Draw a small panel for each class, and return the inches that they need."""
    classes = list(table.groupby("class"))
    n_rows, n_columns = grid_shape(len(classes), figure.get_figwidth(), ems(12))
    room = figure.get_figwidth() / n_columns - ems(6)
    titles = [wrapped(name, room, "axes.titlesize") for name, _ in classes]
    grid = area.subgridspec(n_rows, n_columns)
    for index, (name, rows) in enumerate(classes):
        axes = figure.add_subplot(grid[index], title=titles[index])
        _draw_lines(axes, rows, lines, None if ceilings is None else ceilings[name], scale=0.6)
        axes.locator_params(axis="y", nbins=3)
        if index % n_columns == 0:
            axes.set_ylabel(wrapped(measure, ems(9), "axes.labelsize"))
        if index >= len(classes) - n_columns:
            axes.set_xlabel("Positives")
    return n_rows * (ems(9) + height_of(titles)) + ems(2)


def _draw_lines(
    axes: Axes, table: pd.DataFrame, lines: Lines, ceiling: float | None, scale: float
) -> None:
    """Draw each method's mean and its band. ``scale`` is the markers' share of their usual size."""
    by_trial = table.groupby(["method", "n_pos", "trial"])["value"].mean()
    sizes = np.unique(table["n_pos"])
    # A share's band ends at 1. The user's own metric may have any range.
    most = 1 if table["value"].between(0, 1).all() else np.inf
    marker_size = scale * rcParams["lines.markersize"]
    look = {"ms": marker_size, "lw": min(scale + 0.2, 1) * rcParams["lines.linewidth"]}
    # Lines are moved sideways by a few points, so that those which coincide can all be seen.
    step = marker_size * min(0.8, 4 / len(lines))
    for index, (method, (label, colour, style)) in enumerate(lines.items()):
        mean, low, high = np.transpose([mean_interval(by_trial[method, size]) for size in sizes])
        (line,) = axes.plot(sizes, mean, style, color=colour, label=label, **look)
        band = axes.fill_between(
            sizes, low, high.clip(max=most), where=np.isfinite(low), color=colour, alpha=BAND, lw=0
        )
        shift = step * (index - (len(lines) - 1) / 2)
        moved = offset_copy(axes.transData, axes.get_figure(root=True), shift, 0, "points")
        line.set_transform(moved)
        band.set_transform(moved)
    if ceiling is not None:
        axes.axhline(ceiling, ls=":", color="black", lw=1, label="Whole training split")
    axes.set_xticks(sizes)
    axes.margins(x=0.08)
    axes.ticklabel_format(axis="y", useOffset=False)


def study_differences(differences: pd.DataFrame, *, labels: Mapping[str, str]) -> Figure:
    """Draw Figure 6's paired differences: a dot for each seed, and a line over their range."""
    rows = differences[differences["n_pos"] == "all"]
    names = rows[["method", "baseline"]].map(label_of, labels=labels)
    position, pairs = pd.factorize(names["method"] + " − " + names["baseline"])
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
