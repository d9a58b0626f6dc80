"""The figures that need no images: the timings, and the simulations."""

import textwrap
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rocarc.paper.benchmark.intervals import is_active, last_slope, log_log_slope, share_interval
from rocarc.paper.report.figures.layout import REPORT_WIDTH, add_legend, ems, grid_shape
from rocarc.presentation.colours import BLUE, GREEN, GREY, ORANGE, RED
from rocarc.presentation.style import BAND, plain_ticks

# Each estimate's column, with that of its truth, its title, and the truth's name.
_ESTIMATES = {
    "arc_length_estimate": ("arc_length", "The paper's estimate of the arc length", "arc length"),
    "max_auc_estimate": ("max_auc", "Its approximate lower bound of the AUC", "maximal AUC"),
    "max_auc_certified": ("max_auc", "Our certified 95% bound of the AUC", "maximal AUC"),
}
_SIZE_COLOURS = (ORANGE, GREEN, BLUE)
_ROUND_OFF = 1e-16
_CHECKS = {
    "arc_length": "Arc length",
    "max_auc": "Maximal AUC",
    "tv": "Total variation",
    "test": "Test",
}
_SCORES = {"true": ("True angle", BLUE, -0.15), "learnt": ("Learnt score", ORANGE, 0.15)}


def fig7_timing(
    table: pd.DataFrame,
    *user_tables: pd.DataFrame,
    timed_lines: Mapping[str, Sequence[str]],
    lines: Mapping[str, Sequence[str]],
    width: float | None = None,
) -> Figure:
    """Draw Figure 7: time against the sample size. Each of the user's methods has a table."""
    methods = [(rows, timed_lines[name]) for name, rows in table.groupby("method", sort=False)]
    methods += [(rows, lines[rows["method"][0]]) for rows in user_tables]
    figure = Figure(figsize=(width, max(0.55 * width, ems(18))) if width else (7.5, 4.2))
    axes = figure.add_subplot(xscale="log", yscale="log")
    stopped, slopes = [], []
    for rows, (label, colour, dashes) in methods:
        times = rows.dropna(subset="seconds").groupby("n")["seconds"]
        median, failed = times.median(), rows[rows["seconds"].isna()]
        notes = [f"ends before n = {r.n:,}: {_short(r.failure)}" for r in failed.itertuples()]
        if (slope := last_slope(rows, rows["method"].iloc[0])) is not None:
            slopes.append(slope)
            notes.insert(0, f"slope {slope:z.2f}")
        axes.plot(median, dashes, color=colour, label=", ".join([label, *notes]))
        axes.fill_between(median.index, times.min(), times.max(), color=colour, alpha=BAND, lw=0)
        if failed.empty and median.index[-1] < table["n"].max():
            stopped.append((median.index[-1], median.iloc[-1]))
    if stopped:
        size = 2.5 * rcParams["lines.markersize"]
        axes.plot(*zip(*stopped, strict=True), "kx", ms=size, label="Last size within the budget")
    axes.set(xlabel="Rows in each class, n", ylabel="Seconds")
    plain_ticks(axes.xaxis, axes.yaxis)
    title = "Median time, and its range, to fit 50 columns on one thread"
    title += ", with slopes over the last decade" * bool(slopes)
    add_legend(figure, axes.lines, None if width else title)
    return figure


def _short(failure: str) -> str:
    return textwrap.shorten(failure, 150, placeholder="…")


def fig8_arctan_ratio(
    table: pd.DataFrame, averaged: pd.DataFrame, *, width: float | None = None
) -> Figure:
    """Draw Figure 8: the estimated angle beside the truth, and its spread over runs."""
    inches = width or REPORT_WIDTH
    n_rows, n_columns = grid_shape(2, inches, ems(20))
    figure = Figure(figsize=(inches, ems(25) if n_rows == 2 else max(0.38 * inches, ems(16))))
    ratios = {"height_ratios" if n_rows == 2 else "width_ratios": [3, 2]}
    angles, spreads = figure.subplots(n_rows, n_columns, sharex=True, gridspec_kw=ratios)
    angles.plot(table.groupby("x")["truth"].first(), "k--", label="Truth")
    for rows, label, colour in (
        (table, "The paper's fit", BLUE),
        (averaged, "Candidates averaged", ORANGE),
    ):
        mean, spread = rows.groupby("x")["angle"].mean(), rows.groupby("x")["angle"].std()
        angles.plot(mean, color=colour, label=label)
        angles.fill_between(
            mean.index, mean - spread, mean + spread, color=colour, alpha=BAND, lw=0
        )
        spreads.plot(spread, color=colour)
    (criterion,) = spreads.plot([-2, 2], [0.15, 0.15], ":", color=GREY, label="Our criterion")
    angles.set_yticks([0, np.pi / 4, np.pi / 2], ["0", "π/4", "π/2"])
    angles.set(xlabel="x" if n_rows == 1 else "", ylabel="Angle")
    spreads.set(xlabel="x", ylabel="Standard\ndeviation", ylim=0)
    title = (
        f"The angle's mean and standard deviation over {table['run'].nunique():,} runs, "
        "from 100 draws each of N(1, 1) and N(−1, 1)"
    )
    add_legend(figure, [*angles.lines, criterion], None if width else title)
    return figure


def estimates(table: pd.DataFrame) -> Figure:
    """Draw each estimate against the truth, and below that its error for each pair."""
    figure = Figure(figsize=(9.6, 6))
    above, below = figure.subplots(2, len(_ESTIMATES))
    for top, bottom, (estimate, (truth, title, name)) in zip(
        above, below, _ESTIMATES.items(), strict=True
    ):
        rows = table.assign(truth=table[truth], error=table[estimate] - table[truth])
        top.plot(*[[rows["truth"].min(), rows["truth"].max()]] * 2, "k--", lw=1)
        for (n, of_size), colour in zip(rows.groupby("n"), _SIZE_COLOURS, strict=True):
            share = (of_size["error"][of_size["differs"]] > 0).mean()
            means = of_size.groupby("truth")[estimate].mean()
            top.plot(means, "o", color=colour, label=f"n = {n:,}: {share:.0%}")
        top.set(xlabel=f"True {name}", ylabel="Mean over runs")
        top.set_title(title, fontsize="medium")
        top.legend(title="Runs above the truth", loc="upper left", handlelength=0.5)
        _draw_errors(bottom, rows)
    below[2].sharey(below[1])
    below[1].autoscale()
    return figure


def _draw_errors(axes: Axes, rows: pd.DataFrame) -> None:
    """Draw the mean error and its middle 90%, for each pair and size."""
    pairs = pd.Index(rows.sort_values("truth")["positives"].unique())
    axes.axhline(0, ls="--", color="black", lw=1)
    for k, (_, of_size) in enumerate(rows.groupby("n")):
        errors, colour = of_size.groupby("positives")["error"], _SIZE_COLOURS[k]
        x = pairs.get_indexer(errors.mean().index) + 0.22 * (k - 1)
        axes.vlines(x, errors.quantile(0.05), errors.quantile(0.95), color=colour, lw=1)
        axes.plot(x, errors.mean(), "o", color=colour)
    axes.set_xticks(range(len(pairs)), list(pairs), rotation=90)
    axes.set(xlabel="Positives", ylabel="Error: mean and middle 90%")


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
    left.legend(loc="lower right")
    right.legend(loc="center right")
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
