"""Layout that holds at any width and font size: wrapped text, a legend that fits, and ticks."""

import math
import textwrap
from collections.abc import Iterable
from itertools import pairwise
from typing import Literal

from matplotlib import rcParams
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.textpath import text_to_path

# The settings of Matplotlib that give a text its size.
Size = Literal[
    "font.size", "axes.titlesize", "axes.labelsize", "ytick.labelsize", "legend.fontsize"
]
# A figure that is given no width is drawn for the report: this wide, and with a title.
REPORT_WIDTH = 9.0
# A legend's handle, the gap after it, and the gap between columns, in ems.
_HANDLE, _HANDLE_GAP, _COLUMN_GAP = 2.0, 0.35, 0.7


def ems(count: float) -> float:
    """Return the inches of so many times the font's size."""
    return count * rcParams["font.size"] / 72


def grid_shape(count: int, width: float, narrowest: float) -> tuple[int, int]:
    """Return the rows and columns for so many panels, none narrower than ``narrowest`` inches."""
    n_rows = math.ceil(count / max(1, int(width / narrowest)))
    return n_rows, math.ceil(count / n_rows)


def text_width(text: str, size: Size = "font.size") -> float:
    """Return the inches of a text's longest line."""
    font = FontProperties(size=rcParams[size])
    measure = text_to_path.get_text_width_height_descent
    # Hinting makes text on a screen a little wider than its outline.
    return 1.03 * max(measure(line, font, ismath=False)[0] for line in text.split("\n")) / 72


def wrapped(text: str, inches: float, size: Size = "font.size") -> str:
    """Break a text into lines that are no wider than this."""
    lines, length = text, len(text)
    while length > 1 and (width := text_width(lines, size)) > inches:
        length = max(1, min(length - 1, int(1.2 * length * inches / width)))
        lines = textwrap.fill(text, length)
    return lines


def height_of(texts: Iterable[str]) -> float:
    """Return the inches of the text that has most lines."""
    return ems(1.5) * max(text.count("\n") + 1 for text in texts)


def add_legend(figure: Figure, lines: Iterable[Line2D], title: str | None = None) -> None:
    """Name these lines above the panels, in as many columns as fit, and make room for that."""
    # A line that several panels draw is named once.
    handles = list({(line.get_label(), line.get_color()): line for line in lines}.values())
    em = FontProperties(size=rcParams["legend.fontsize"]).get_size_in_points() / 72
    room = figure.get_figwidth() - em / 2
    indent = (_HANDLE + _HANDLE_GAP) * em
    labels = [wrapped(str(line.get_label()), room - indent, "legend.fontsize") for line in handles]
    widths = [indent + text_width(label, "legend.fontsize") for label in labels]
    n_columns = max(n for n in range(1, len(labels) + 1) if n == 1 or _span(widths, n, em) <= room)
    legend = figure.legend(
        handles,
        labels,
        loc="outside upper center",
        ncols=grid_shape(len(labels), n_columns, 1)[1],
        title=title,
        title_fontsize=rcParams["axes.titlesize"],
        handlelength=_HANDLE,
        handletextpad=_HANDLE_GAP,
        columnspacing=_COLUMN_GAP,
        borderpad=0.1,
        borderaxespad=0.2,
    )
    figure.set_figheight(figure.get_figheight() + legend.get_window_extent().height / figure.dpi)


def thin_ticks(figure: Figure) -> None:
    """Leave out each label of a horizontal axis that would touch the one before it."""
    figure.draw_without_rendering()
    gap = ems(0.4) * figure.dpi
    for axes in figure.axes:
        low, high = axes.get_xlim()
        ticks = [tick for tick in axes.get_xticklabels() if low <= tick.get_position()[0] <= high]
        texts, taken_to = [], -math.inf
        for tick in ticks:
            box = tick.get_window_extent()
            is_clear = box.x0 >= taken_to + gap
            texts.append(tick.get_text() if is_clear else "")
            taken_to = box.x1 if is_clear else taken_to
        if ticks:
            axes.set_xticks([tick.get_position()[0] for tick in ticks], texts)


def _span(widths: list[float], n_columns: int, em: float) -> float:
    """Return a legend's width. Its first columns are one entry longer than the rest."""
    n_columns = grid_shape(len(widths), n_columns, 1)[1]
    length, n_longer = divmod(len(widths), n_columns)
    starts = [k * length + min(k, n_longer) for k in range(n_columns + 1)]
    columns = (widths[start:end] for start, end in pairwise(starts))
    return sum(map(max, columns)) + (n_columns - 1) * _COLUMN_GAP * em
