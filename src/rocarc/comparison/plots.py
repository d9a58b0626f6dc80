"""A comparison's plots. Each draws into part of a figure, so the page and ``plot`` share them."""

import textwrap
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure, FigureBase
from matplotlib.patches import Patch, Rectangle

from rocarc.comparison.text import level
from rocarc.phrases import printable, shortened
from rocarc.presentation.colours import BLUE, GREY, RED
from rocarc.presentation.style import house_style
from rocarc.reporting.drawing import WIDTH, Shown, end_of, svg
from rocarc.reporting.records import Breakdown, Finding, Record, Records

_COLOURS = (BLUE, RED)
_SHADE = "#fff0c2"


def overview(result: Record) -> Figure:
    """Draw each finding under its sentence, and then the ROC curve and the angles."""
    heights = [*(_height(finding) + 0.4 for finding in result.findings), 3.6]
    with house_style():
        figure = Shown(figsize=(WIDTH, sum(heights)))
        *parts, last = figure.subfigures(len(heights), squeeze=False, height_ratios=heights).flat
        for part, finding in zip(parts, result.findings, strict=True):
            part.suptitle(textwrap.fill(printable(finding.text), 100), x=0.01, ha="left")
            _finding(result, part, finding)
        below = (roc, angles) if result._examples else (roc,)
        for draw, part in zip(below, np.ravel(last.subfigures(1, len(below))), strict=True):
            draw(result, part)
    return figure


def timeline(results: Records) -> Figure:
    """Draw each sample's AUC against the reference, with a line down to its bound."""
    first = next(iter(results.values()))
    with house_style():
        figure = Shown(figsize=(WIDTH, 3.6))
        axes = figure.add_subplot()
        for k, result in enumerate(results.values()):
            colour = RED if result.differs else GREY
            axes.plot([k, k], [result.max_auc_lower, result.max_auc], "_-", color=colour, ms=8)
            axes.plot(k, result.max_auc, "o", color=colour, ms=6)
        step = 1 + len(results) // 40
        names = [end_of(str(name), 24) for name in results][::step]
        slant: dict[str, Any] = {"rotation": 40, "ha": "right"} if len("".join(names)) > 70 else {}
        axes.xaxis.set_ticks(range(0, len(results), step), names, parse_math=False, **slant)
        axes.set(
            title=f"Against {end_of(first.names[0])}: estimate and joint {level(first)} bound",
            ylabel="Maximal AUC",
            xlim=(-0.5, len(results) - 0.5),
            ylim=(0.48, 1.02),
        )
        keys = [Patch(color=RED, label="Differs"), Patch(color=GREY, label="No difference found")]
        figure.legend(handles=keys, loc="outside lower right", ncols=2)
    return figure


def finding_svg(result: Record, finding: Finding) -> str:
    """Return a plot of both samples' shares over a finding's one or two columns."""
    return drawn(partial(_finding, finding=finding), result, (WIDTH, _height(finding)))


def drawn(draw: Callable[[Record, FigureBase], None], result: Record, size: Any) -> str:
    """Return one of the plots by itself, as SVG."""
    with house_style():
        figure = Figure(figsize=size)
        draw(result, figure)
    return svg(figure)


def picture(path: str) -> tuple[str, bytes]:
    """Return an image's name, and its thumbnail as PNG."""
    from rocarc.vision.pictures import thumbnail

    return Path(path).name, thumbnail(Path(path))


def _height(finding: Finding) -> float:
    return 0.9 + 0.24 * len(finding._breakdown.labels[0]) + 0.8 * (len(finding.columns) - 1)


def _finding(result: Record, part: FigureBase, finding: Finding) -> None:
    titles = finding._breakdown.titles or finding.columns
    draw = _bars if len(titles) == 1 else _grids
    draw(result, finding._breakdown, titles, part)


def _bars(result: Record, breakdown: Breakdown, titles: tuple[str, ...], part: FigureBase) -> None:
    (labels,), (inside,) = breakdown.labels, breakdown.inside
    axes, positions = part.add_subplot(), np.arange(len(labels))
    for position in positions[inside]:
        axes.axhspan(position - 0.5, position + 0.5, color=_SHADE, lw=0, zorder=0)
    for shares, colour, offset in zip(breakdown.shares, _COLOURS, (-0.2, 0.2), strict=True):
        axes.barh(positions + offset, 100 * shares, 0.38, color=colour)
    _label(axes.yaxis, titles[0], labels)
    axes.set(xlabel="Per cent of the sample", ylim=(len(labels) - 0.5, -0.5))
    axes.grid(False, axis="y")
    _legend(result, axes)


def _grids(result: Record, breakdown: Breakdown, titles: tuple[str, ...], part: FigureBase) -> None:
    """Draw a grid for each sample, with a frame round each cell that meets the rule."""
    panels = [part.add_subplot(1, 2, side) for side in (1, 2)]
    for axes, shares, colour, name in zip(
        panels, breakdown.shares, _COLOURS, map(end_of, result.names), strict=True
    ):
        shades = LinearSegmentedColormap.from_list("", ["white", colour])
        edges = (np.arange(size + 1) - 0.5 for size in shares.shape[::-1])
        axes.pcolormesh(
            *edges, shares, cmap=shades, vmin=0, vmax=1.5 * float(breakdown.shares.max())
        )
        for (row, column), share in np.ndenumerate(shares):
            text = f"{100 * share:.{int(share < 0.0995)}f}" if share else ""
            axes.text(column, row, text, ha="center", va="center", fontsize=7)
            if breakdown.inside[0][row] and breakdown.inside[1][column]:
                axes.add_patch(Rectangle((column - 0.5, row - 0.5), 1, 1, fill=False, lw=0.8))
        _label(axes.xaxis, titles[1], breakdown.labels[1], rotation=30, ha="right")
        axes.set(title=f"{name}, per cent", yticks=[], ylim=(len(shares) - 0.5, -0.5))
        axes.grid(False)
    _label(panels[0].yaxis, titles[0], breakdown.labels[0])


def roc(result: Record, part: FigureBase) -> None:
    """Draw the held-out ROC curve."""
    # More points would swell the page, and not show.
    kept = np.unique(np.linspace(0, len(result.fpr) - 1, 1000).round().astype(int))
    axes = part.add_subplot(aspect="equal")
    axes.plot([0, 1], [0, 1], "--", color=GREY, label="Guessing")
    axes.plot(result.fpr[kept], result.tpr[kept], color=BLUE, label="Held-out rows")
    axes.set(xlabel="False positive rate", ylabel="True positive rate")
    axes.legend(loc="lower right")


def angles(result: Record, part: FigureBase) -> None:
    """Draw the distribution of the angle in each sample."""
    axes = part.add_subplot()
    # An odd count keeps π/4 in the middle of a bar.
    edges = np.linspace(0, np.pi / 2, 22)
    sides = result._examples.angles if result._examples else ()
    for angle, colour in zip(sides, _COLOURS, strict=False):
        share = 100 * np.histogram(angle, edges)[0] / len(angle)
        axes.stairs(share, edges, color=colour, fill=True, alpha=0.5)
    axes.set_xticks([0, np.pi / 4, np.pi / 2], ["0", "π/4", "π/2"])
    axes.set(xlabel="Angle", ylabel="Per cent of the sample's held-out rows")
    _legend(result, axes, columns=1)


def _legend(result: Record, axes: Axes, columns: int = 2) -> None:
    keys, names = [Patch(color=colour) for colour in _COLOURS], list(map(end_of, result.names))
    # Matplotlib 3.9 would drop a name that starts with an underscore.
    legend = axes.legend(keys, ["first", "second"], loc=(0, 1), ncols=columns, borderaxespad=0)
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set_text(name)


def _label(axis: Axis, name: str, labels: Iterable[str], **look: Any) -> None:
    texts = [shortened(printable(label), 32) for label in labels]
    axis.set_ticks(range(len(texts)), texts, parse_math=False, **look)
    axis.set_label_text(textwrap.fill(shortened(printable(name), 60), 22), parse_math=False)
