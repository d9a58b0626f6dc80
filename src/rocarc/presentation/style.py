"""The look that all figures share."""

from contextlib import AbstractContextManager
from pathlib import Path

from matplotlib import style
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullFormatter

from rocarc.presentation.colours import GREY

BAND = 0.18


def house_style() -> AbstractContextManager[None]:
    """Draw and save inside this context. It sets aside the user's own matplotlibrc."""
    return style.context(["default", Path(__file__).with_suffix(".mplstyle")])


def add_subject(figure: Figure, subject: str) -> None:
    """Name the data set and the backbone under the figure."""
    figure.supxlabel(subject, x=0.99, ha="right", fontsize=8, color=GREY)


def plain_ticks(*axes: Axis) -> None:
    """Label logarithmic axes with ordinary numbers."""
    for axis in axes:
        axis.set_major_formatter(FuncFormatter(lambda v, _: f"{v:,.0f}" if v >= 1 else f"{v:g}"))
        axis.set_minor_formatter(NullFormatter())
