"""The monitor's plots."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from rocarc.presentation.colours import BLUE, RED
from rocarc.presentation.style import BAND, house_style, plain_ticks
from rocarc.reporting.drawing import WIDTH, Shown, end_of

if TYPE_CHECKING:
    from rocarc.monitoring.result import Departure, Period, Periods

# More would not be legible on one screen.
_MOST_COLUMNS = 40
# Over a wider ratio of medians, a linear axis would flatten the band.
_WIDE_RANGE = 10


def grid(periods: "Periods") -> Figure:
    """Draw columns by periods. Those before the first that was judged are as it replayed them."""
    first, *later = periods.values()
    newest = [{name: series[-1] for name, series in period._ratios.items()} for period in later]
    ratios = pd.DataFrame([*pd.DataFrame(first._ratios).to_dict("records"), *newest]).fillna(0)
    names, n_columns = [*first._window[:-1], *periods], ratios.shape[1] - 1
    title = ""
    if n_columns > _MOST_COLUMNS:
        strayed = ratios.iloc[-len(periods) :, 1:].max()
        ratios = ratios[["", *strayed.nlargest(_MOST_COLUMNS).index]]
        title = f"The {_MOST_COLUMNS} of {n_columns:,} columns that strayed furthest"
    with house_style():
        figure = Shown(figsize=(WIDTH, max(2.6, 1.3 + 0.17 * ratios.shape[1])))
        axes = figure.add_subplot(title=title)
        shades = LinearSegmentedColormap.from_list("", ["white", "#e3eef5", "#f5b98a", RED])
        cells = axes.imshow(ratios.T, shades, vmin=0, vmax=3, aspect="auto", interpolation="none")
        for position, period in enumerate(periods.values(), len(first._window) - 1):
            named = [name for finding in period.findings for name in finding.columns or ("",)]
            rows = [row for row in ratios.columns.get_indexer(named) if row >= 0]
            axes.plot([position] * len(rows), rows, ".", color="black", ms=4)
        labels = [end_of(name, 32) or "(the rows)" for name in ratios]
        axes.set_yticks(range(len(labels)), labels, parse_math=False, fontsize=8)
        axes.grid(False)
        _label_periods(axes, names)
        figure.colorbar(
            cells, ticks=range(4), extend="max", format="{x:g}×", fraction=0.03, pad=0.01
        )
    return figure


def over_time(period: "Period", finding: "Departure") -> Figure:
    """Draw a finding's series over its expected band, with the faulty periods in red."""
    unit = finding._unit
    factor = 100 if unit == "Per cent" else 1
    values, positions = factor * finding._series, np.arange(len(finding._series))
    is_dated = finding.since in period._window
    faulty = slice(period._window.index(finding.since) if is_dated else -1, None)
    with house_style():
        figure = Shown(figsize=(WIDTH, 2.1))
        axes = figure.add_subplot(ylabel=unit)
        # Each period's band spans its whole width, so that the newest one shows too.
        edges = np.repeat(positions, 2) + np.tile([-0.5, 0.5], len(positions))
        low, high = (factor * end.repeat(2) for end in (finding._band.low, finding._band.high))
        axes.fill_between(edges, low, high, color=BLUE, alpha=BAND, lw=0, label="Expected")
        axes.plot(values, ".-", color=BLUE, lw=0.8, label="Seen")
        axes.plot(positions[faulty], values[faulty], "o", color=RED, ms=5, label="This alarm")
        if unit == "Median" and np.nanmax(values) > _WIDE_RANGE * np.nanmin(values):
            axes.set_yscale("log")
            plain_ticks(axes.yaxis)
        axes.use_sticky_edges = False
        axes.margins(0.01, 0.1)
        axes.legend(loc=(0, 1), borderaxespad=0, ncols=3)
        _label_periods(axes, period._window)
    return figure


def _label_periods(axes: Axes, names: Sequence[Any]) -> None:
    """Label a few periods, and always the newest."""
    positions = range(len(names) - 1, -1, -(1 + len(names) // 6))
    axes.set_xticks(positions, [end_of(str(names[k]), 16) for k in positions], parse_math=False)
