"""The workflow's figures. Each is one function of the tables that it is given."""

import math
from collections.abc import Callable
from itertools import cycle
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.special import betaincinv

from rocarc.paper.intervals import (
    active_shares,
    last_decade,
    log_log_slope,
    mean_interval,
    read_named,
    time_slope,
)
from rocarc.paper.methods import users_own
from rocarc.paper.records import Output, read_json
from rocarc.presentation.style import (
    BAND,
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PINK,
    RED,
    SKY,
    add_subject,
    house_style,
    plain_ticks,
)

# The methods to draw, in order; or all.
Lines: TypeAlias = list[str] | None

_COLUMNS = 5
_FIG6_LINES = {
    "two_step": ("Two-step", BLUE, "o-"),
    "arctan": ("Step 1 alone", SKY, "v-"),
    "pairwise_squared": ("Pairwise squared", GREEN, "s-"),
    "logistic": ("Logistic", RED, "^-"),
    "two_step_tuned": ("Two-step, tuned", BLUE, "o--"),
    "pairwise_squared_tuned": ("Pairwise squared, tuned", GREEN, "s--"),
    "logistic_tuned": ("Logistic, balanced and tuned", RED, "^--"),
    "soft_tuned": ("Soft fit, tuned (beyond the paper)", ORANGE, "D--"),
}
_OWN_LINES = [(c, marker + "-.") for marker in "P*X" for c in (PINK, "black", GREY)]
_FIG7_LINES = {
    "pairwise_naive": ("Pairwise, naive", PINK, "D-"),
    "pairwise_hinge": ("Pairwise squared hinge, by sorting", ORANGE, "v-"),
    "logistic": ("Logistic regression", RED, "^-"),
    "two_step": ("Two-step", BLUE, "o-"),
    "soft": ("Soft fit (beyond the paper)", SKY, "d-"),
    "pairwise_squared": ("Pairwise squared, closed form", GREEN, "s-"),
}
_ROUND_OFF = 1e-16
_CHECKS = {
    "arc_length": "Arc length",
    "max_auc": "Maximal AUC",
    "tv": "Total variation",
    "test": "Test",
}
_SCORES = {"true": ("True angle", BLUE, -0.15), "learnt": ("Learnt score", ORANGE, 0.15)}


def fig6_auc(table: pd.DataFrame, ceiling: pd.DataFrame, *, show: Lines = None) -> Figure:
    """Figure 6: test AUC against the number of positives. ``show`` leaves out the ceiling."""
    limits = None if show else ceiling.set_index("class")["auc"]
    return _by_positives(table.rename(columns={"auc": "value"}), "Test AUC", show, limits)


def metric(table: pd.DataFrame, *, show: Lines = None) -> Figure:
    """Figure 6's plot, for another metric."""
    return _by_positives(table, table["metric"][0], show, None)


def _by_positives(
    table: pd.DataFrame, measure: str, show: Lines, ceilings: pd.Series | None
) -> Figure:
    """One panel for the mean over classes, and a small one for each."""
    own = zip(users_own(table["method"]), cycle(_OWN_LINES))
    looks = _FIG6_LINES | {method: (method, *look) for method, look in own}
    looks = {method: looks[method] for method in show or looks}
    classes = table.groupby("class")
    n_rows, n_columns = math.ceil(len(classes) / _COLUMNS), min(len(classes), _COLUMNS)
    figure = Figure(figsize=(9, 4.2 + 1.8 * n_rows))
    grid = figure.add_gridspec(1 + n_rows, n_columns, height_ratios=[2.6] + [1] * n_rows)
    overall = figure.add_subplot(grid[0, :])
    _panel(overall, table, looks, None if ceilings is None else ceilings.mean(), marker_size=5)
    overall.set(
        title="Each class against the rest: mean over classes, with 95% intervals over "
        f"{table['trial'].nunique()} trials",
        xlabel="Positives in the training draw",
        ylabel=measure,
    )
    _legend_above(figure, overall, ncols=3, handlelength=3)
    for index, (name, rows) in enumerate(classes):
        axes = figure.add_subplot(grid[1 + index // n_columns, index % n_columns])
        _panel(axes, rows, looks, None if ceilings is None else ceilings[name], marker_size=2)
        axes.set(title=name, ylabel=None if index % n_columns else measure)
        axes.tick_params(labelsize=7)
    return figure


def _panel(
    axes: Axes,
    table: pd.DataFrame,
    looks: dict[str, tuple[str, str, str]],
    ceiling: float | None,
    marker_size: float,
) -> None:
    by_trial = table.groupby(["method", "n_pos", "trial"])["value"].mean()
    sizes = np.unique(table["n_pos"])
    # A share's band ends at 1. The user's own metric may have any range.
    most = 1 if table["value"].between(0, 1).all() else np.inf
    for method, (label, colour, line) in looks.items():
        mean, low, high = np.transpose([mean_interval(by_trial[method, size]) for size in sizes])
        axes.plot(
            sizes, mean, line, color=colour, label=label, ms=marker_size, lw=0.6 + marker_size / 5
        )
        axes.fill_between(
            sizes, low, high.clip(max=most), where=np.isfinite(low), color=colour, alpha=BAND, lw=0
        )
    if ceiling is not None:
        axes.axhline(
            ceiling, ls=":", color="black", lw=1, label="Whole training split (beyond the paper)"
        )
    axes.set_xticks(sizes)


def _legend_above(figure: Figure, axes: Axes, **layout: Any) -> None:
    """By hand, since Matplotlib would skip a method whose name starts with an underscore."""
    labels = [str(line.get_label()) for line in axes.lines]
    figure.legend(axes.lines, labels, loc="outside upper center", **layout)


def study_differences(differences: pd.DataFrame) -> Figure:
    """Figure 6's paired differences, over all sizes: a dot a seed, and a line over their range."""
    rows = differences[differences["n_pos"] == "all"]
    position, pairs = pd.factorize(rows["method"] + " − " + rows["baseline"])
    backbones = rows["backbone"].unique()
    figure = Figure(figsize=(8.5, 1.4 + 0.2 * len(pairs) * (1 + len(backbones) / 2)))
    axes = figure.add_subplot()
    axes.axvline(0, color="black", lw=1)
    for k, (backbone, colour) in enumerate(zip(backbones, cycle((BLUE, ORANGE, GREEN, PINK, RED)))):
        own = rows["backbone"] == backbone
        height = position[own] + 0.6 * ((k + 0.5) / len(backbones) - 0.5)
        means = rows["mean"][own].groupby(height)
        axes.hlines(means.min().index, means.min(), means.max(), color=colour, lw=1)
        axes.plot(rows["mean"][own], height, "o", color=colour, alpha=0.6, label=backbone)
    axes.set_yticks(range(len(pairs)), pairs)
    axes.invert_yaxis()
    axes.set(xlabel=f"Paired difference in test AUC, for each of {rows['seed'].nunique()} seeds")
    figure.legend(loc="outside upper right", ncols=3)
    return figure


def fig7_timing(table: pd.DataFrame, *own_tables: pd.DataFrame) -> Figure:
    """Figure 7: wall-clock time against the sample size. Each of the user's methods has a table."""
    figure = Figure(figsize=(7.5, 5))
    axes, stopped = figure.add_subplot(xscale="log", yscale="log"), []
    lines = [(table, method, *look) for method, look in _FIG7_LINES.items()]
    for own, look in zip(own_tables, cycle(_OWN_LINES[1:])):
        lines.append((own, own["method"][0], own["method"][0], *look))
    for rows, method, label, colour, line in lines:
        times = rows[rows["method"] == method].groupby("n")["seconds"]
        median = times.median()
        decade = last_decade(median.index)
        slope = f": slope {time_slope(rows, method, decade):.2f}" if decade else ""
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
    _legend_above(figure, axes, ncols=2)
    return figure


def fig8_arctan_ratio(table: pd.DataFrame, averaged: pd.DataFrame) -> Figure:
    """Figure 8: the estimated angle beside the truth, and the spread of both ways to select."""
    figure = Figure(figsize=(9, 4))
    axes, right = figure.subplots(1, 2, width_ratios=[3, 2])
    axes.plot(table.groupby("x")["truth"].first(), "k--", label="Truth, atan exp 2x")
    for rows, label, colour in (
        (table, "Best candidate", BLUE),
        (averaged, "Averaged (beyond the paper)", ORANGE),
    ):
        mean, spread = rows.groupby("x")["angle"].mean(), rows.groupby("x")["angle"].std()
        axes.plot(mean, color=colour, label=label)
        axes.fill_between(mean.index, mean - spread, mean + spread, color=colour, alpha=BAND, lw=0)
        right.plot(spread, color=colour)
    right.plot([-2, 2], [0.15, 0.15], "--", color=GREY, label="Criterion")
    right.set(title=f"Standard deviation over {table['run'].nunique()} runs", xlabel="x", ylim=0)
    right.legend(loc="lower center")
    axes.set_yticks([0, np.pi / 4, np.pi / 2], ["0", "π/4", "π/2"])
    axes.set(
        title="Mean ± one deviation, from 100 draws each of N(1, 1) and N(−1, 1)",
        xlabel="x",
        ylabel="Angle, atan p₊(x)/p₋(x)",
    )
    axes.legend()
    return figure


def tv_bounds(table: pd.DataFrame) -> Figure:
    """Total variation against arc length, between both pairs of bounds."""
    laws = table.set_index("arc_length").sort_index()
    figure = Figure(figsize=(6.5, 4.6))
    axes = figure.add_subplot()
    for kind, label, colour, line in (
        ("paper", "The paper's bounds", RED, "--"),
        ("sharp", "Sharp bounds", BLUE, "-"),
    ):
        axes.plot(laws[f"{kind}_lower"], line, color=colour, label=label)
        axes.plot(laws[f"{kind}_upper"], line, color=colour)
    tv = laws.groupby("family")["tv"]
    axes.plot(
        tv.get_group("random"),
        ".",
        color=GREY,
        ms=2,
        alpha=0.5,
        zorder=1,
        label="Random discrete distributions",
    )
    axes.plot(tv.get_group("mirrored_coins").iloc[::10], "o", color=ORANGE, label="Mirrored coins")
    axes.plot(
        tv.get_group("common_part").iloc[::10],
        "s",
        color=GREEN,
        label="A common part, else disjoint",
    )
    axes.set(
        title="What the arc length says about total variation",
        xlabel="Arc length of the optimal ROC curve",
        ylabel="Total variation",
    )
    axes.legend(loc="upper left")
    return figure


def convergence(table: pd.DataFrame) -> Figure:
    """The kernel fit's error, and how often a constraint binds, as the sample grows."""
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


def log_ratio(table: pd.DataFrame) -> Figure:
    """The log-ratio model's line, beside the true one, 2x."""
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


def roc_area(table: pd.DataFrame) -> Figure:
    """The area formula beside the closed-form maximal AUC."""
    rows = table.set_index("shift")
    figure = Figure(figsize=(8, 3.6))
    left, right = figure.subplots(1, 2)
    left.plot(rows["max_auc"], "k--", label="Closed form, Φ(δ/√2)")
    left.plot(rows["formula"], "o", color=BLUE, label="Proposition 5, by quadrature")
    left.set(title="Maximal AUC")
    right.semilogy(
        (rows["formula"] - rows["max_auc"]).abs().clip(lower=_ROUND_OFF), "o", color=BLUE
    )
    right.axhline(1e-6, ls="--", color=GREY, label="Criterion")
    right.set(title="Absolute difference")
    plain_ticks(right.yaxis)
    for axes in (left, right):
        axes.set_xlabel("Distance δ between two unit normal distributions")
        axes.legend(loc="center right")
    return figure


def coverage(table: pd.DataFrame) -> Figure:
    """How often the bounds and the test were wrong, beside how often they may be."""
    case = table["scenario"].str.replace("_", " ") + ", " + table["laws"]
    position, cases = pd.factorize(case)
    figure = Figure(figsize=(9, 5.6))
    panels = figure.subplots(1, len(_CHECKS), sharex=True, sharey=True)
    for axes, (check, title) in zip(panels, _CHECKS.items(), strict=True):
        axes.axvline(100 * table["level"].iloc[0], ls="--", color=GREY, label="Allowed")
        for score, (label, colour, offset) in _SCORES.items():
            chosen = (table["check"] == check) & (table["score"] == score)
            misses, runs = table["misses"][chosen], table["runs"][chosen]
            y = position[chosen] + offset
            # Clopper-Pearson limits, which are undefined at no misses and at all.
            low = np.nan_to_num(betaincinv(misses, runs - misses + 1, 0.025), nan=0)
            high = np.nan_to_num(betaincinv(misses + 1, runs - misses, 0.975), nan=1)
            axes.hlines(y, 100 * low, 100 * high, color=colour, lw=1)
            axes.plot(
                100 * misses / runs, y, "o", color=colour, label=f"{label}, {runs.max()} runs"
            )
        axes.set(title=title, xlabel="Runs wrong, per cent")
    panels[0].set_yticks(range(len(cases)), cases)
    panels[0].invert_yaxis()
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return figure


FIGURES: dict[str, Callable[..., Figure]] = {
    draw.__name__: draw
    for draw in (
        fig6_auc,
        metric,
        study_differences,
        fig7_timing,
        fig8_arctan_ratio,
        tv_bounds,
        convergence,
        log_ratio,
        roc_area,
        coverage,
    )
}


def write_figure(
    name: str, tables: list[Path], subject: list[Path], pdf: Output, png: Output, **options: Any
) -> None:
    """``subject`` holds the summaries of the data set and the backbone, if images were used."""
    with house_style():
        figure = FIGURES[name](*map(read_named, tables), **options)
        titles = [read_json(summary)["title"] for summary in subject]
        add_subject(figure, " · ".join(titles) or "Simulated data · no backbone")
        figure.savefig(pdf, metadata={"CreationDate": None})
        figure.savefig(png)
