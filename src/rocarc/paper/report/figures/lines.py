"""How each method's line looks, in every figure that has one."""

from collections.abc import Iterable, Mapping
from itertools import cycle
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rocarc.paper.benchmark.methods import BUILT_IN, label_of, user_methods
from rocarc.presentation.colours import GREY, PINK


class Line(NamedTuple):
    """A line's name in the legend, its colour, and Matplotlib's code for its marker and dashes."""

    label: str
    colour: str
    style: str


USER_STYLES = [(colour, f"{marker}-.") for marker in "P*X" for colour in (PINK, "black", GREY)]


def lines_of(methods: Iterable[str], labels: Mapping[str, str]) -> dict[str, Line]:
    """Return a line for each of these methods, the built-in ones first."""
    present = set(methods)
    styles = {name: (m.colour, m.style) for name, m in BUILT_IN.items() if name in present}
    styles |= zip(user_methods(present), cycle(USER_STYLES))
    return {method: Line(label_of(method, labels), *style) for method, style in styles.items()}


def add_legend(holder: Figure | Axes, axes: Axes, **layout: Any) -> None:
    """Name every line of ``axes``. Matplotlib would skip a name that starts with ``_``."""
    labels = [str(line.get_label()) for line in axes.lines]
    holder.legend(axes.lines, labels, **layout)
