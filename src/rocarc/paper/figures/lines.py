"""How each method's line looks, in every figure that has one."""

from collections.abc import Iterable, Mapping
from itertools import cycle
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rocarc.paper.methods import LABELS, MEAN_DIFFERENCE, user_methods
from rocarc.presentation.style import BLUE, GREEN, GREY, ORANGE, PINK, RED, SKY


class Line(NamedTuple):
    """A line's name in the legend, its colour, and Matplotlib's code for its marker and dashes."""

    label: str
    colour: str
    style: str


_BUILT_IN = {
    "two_step": (BLUE, "o-"),
    "arctan": (SKY, "v-"),
    "pairwise_squared": (GREEN, "s-"),
    "logistic": (RED, "^-"),
    "two_step_tuned": (BLUE, "o--"),
    "pairwise_squared_tuned": (GREEN, "s--"),
    "logistic_tuned": (RED, "^--"),
    "soft_tuned": (ORANGE, "D--"),
    MEAN_DIFFERENCE: (GREY, "x-"),
}
USER_STYLES = [(colour, f"{marker}-.") for marker in "P*X" for colour in (PINK, "black", GREY)]


def lines_of(methods: Iterable[str], labels: Mapping[str, str]) -> dict[str, Line]:
    """Return a line for each of these methods, the built-in ones first."""
    present = set(methods)
    styles = {method: style for method, style in _BUILT_IN.items() if method in present}
    styles |= zip(user_methods(present), cycle(USER_STYLES))
    names = LABELS | dict(labels)
    return {method: Line(names.get(method, method), *style) for method, style in styles.items()}


def add_legend(holder: Figure | Axes, axes: Axes, **layout: Any) -> None:
    """Name every line of ``axes``. Matplotlib would skip a name that starts with ``_``."""
    labels = [str(line.get_label()) for line in axes.lines]
    holder.legend(axes.lines, labels, **layout)
