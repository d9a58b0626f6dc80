"""The figures that need no images: the timings, and the simulations."""

import textwrap
from collections.abc import Mapping
from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from rocarc.paper.benchmark.intervals import (
    is_active,
    last_decade,
    log_log_slope,
    share_interval,
    time_slope,
)
from rocarc.paper.report.figures.lines import USER_STYLES, Line, add_legend
from rocarc.presentation.colours import BLUE, GREEN, GREY, ORANGE, PINK, RED, SKY
from rocarc.presentation.style import BAND, plain_ticks

_TIMED_LINES = {
    "pairwise_naive": Line("Pairwise, naive", PINK, "D-"),
    "pairwise_hinge": Line("Pairwise squared hinge, by sorting", ORANGE, "v-"),
    "logistic": Line("Logistic regression", RED, "^-"),
    "two_step": Line("Two-step", BLUE, "o-"),
    "soft": Line("Soft fit (beyond the paper)", SKY, "d-"),
    "pairwise_squared": Line("Pairwise squared, closed form", GREEN, "s-"),
}
_ROUND_OFF = 1e-16
_CHECKS = {
    "arc_length": "Arc length",
    "max_auc": "Maximal AUC",
    "tv": "Total variation",
    "test": "Test",
}
_SCORES = {"true": ("True angle", BLUE, -0.15), "learnt": ("Learnt score", ORANGE, 0.15)}


def fig7_timing(
    table: pd.DataFrame, *user_tables: pd.DataFrame, labels: Mapping[str, str]
) -> Figure:
    """Draw Figure 7: time against the sample size. Each of the user's methods has a table."""
    lines = [(table, method, line) for method, line in _TIMED_LINES.items()]
    # The first of the user's styles has the colour of the naive form.
    for rows, style in zip(user_tables, cycle(USER_STYLES[1:])):
        method = rows["method"][0]
        lines.append((rows, method, Line(labels.get(method, method), *style)))
    figure = Figure(figsize=(7.5, 5))
    axes = figure.add_subplot(xscale="log", yscale="log")
    stopped, failures = [], []
    for all_rows, method, (label, colour, dashes) in lines:
        rows = all_rows.dropna(subset="seconds")
        failed = all_rows[all_rows["seconds"].isna()]
        failures += [f"{label} ends before n = {r.n:,}: {r.failure}" for r in failed.itertuples()]
        if rows.empty:
            continue
        times = rows[rows["method"] == method].groupby("n")["seconds"]
        median = times.median()
        decade = last_decade(median.index)
        slope = f": slope {time_slope(rows, method, decade).mean:.2f}" if decade else ""
        axes.plot(median, dashes, color=colour, label=label + slope)
        axes.fill_between(median.index, times.min(), times.max(), color=colour, alpha=BAND, lw=0)
        if failed.empty and median.index[-1] < table["n"].max():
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
    if failures:
        note = "\n".join(textwrap.fill(text, 70, max_lines=3) for text in failures)
        axes.text(0.98, 0.02, note, transform=axes.transAxes, ha="right", va="bottom", fontsize=8)
    plain_ticks(axes.xaxis, axes.yaxis)
    add_legend(figure, axes, loc="outside upper center", ncols=2)
    return figure


def fig8_arctan_ratio(table: pd.DataFrame, averaged: pd.DataFrame) -> Figure:
    """Draw Figure 8: the estimated angle beside the truth, and its spread over runs."""
    figure = Figure(figsize=(9, 4))
    axes, right = figure.subplots(1, 2, width_ratios=[3, 2])
    axes.plot(table.groupby("x")["truth"].first(), "k--", label="Truth, atan exp 2x")
    for rows, label, colour in (
        (table, "The paper's estimator", BLUE),
        (averaged, "Our addition: the candidates averaged", ORANGE),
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
    """Draw total variation against arc length, between both pairs of bounds."""
    pairs = table.set_index("arc_length").sort_index()
    figure = Figure(figsize=(6.5, 4.6))
    axes = figure.add_subplot()
    for kind, label, colour, line in (
        ("paper", "The paper's bounds", RED, "--"),
        ("sharp", "Sharp bounds", BLUE, "-"),
    ):
        axes.plot(pairs[f"{kind}_lower"], line, color=colour, label=label)
        axes.plot(pairs[f"{kind}_upper"], line, color=colour)
    tv = pairs.groupby("family")["tv"]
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
    """Draw the kernel fit's error, and how often a constraint binds, as the sample grows."""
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
    right.semilogx(100 * is_active(table).groupby(table["n"]).mean(), "o-", color=BLUE)
    right.axhline(5, ls="--", color=GREY, label="Criterion at the largest n: 5%")
    right.set(title="Runs with an active constraint", ylabel="Per cent")
    right.legend()
    for axes in (left, right):
        axes.set(xlabel="Rows in each class, n", xticks=sizes)
    plain_ticks(left.xaxis, left.yaxis, right.xaxis)
    return figure


def log_ratio(table: pd.DataFrame) -> Figure:
    """Draw the log-ratio model's line, beside the true one, 2x."""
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
    """Draw the area formula beside the closed-form maximal AUC."""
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
    """Draw how often the bounds and the test were wrong, beside how often they may be."""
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
            limits = np.array(list(map(share_interval, misses, runs))).reshape(-1, 3)
            low, high = limits[:, 1], limits[:, 2]
            axes.hlines(y, 100 * low, 100 * high, color=colour, lw=1)
            axes.plot(
                100 * misses / runs, y, "o", color=colour, label=f"{label}, {runs.max()} runs"
            )
        axes.set(title=title, xlabel="Runs wrong, per cent")
    panels[0].set_yticks(range(len(cases)), cases)
    panels[0].invert_yaxis()
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return figure
