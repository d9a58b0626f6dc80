"""The area formula beside the closed-form maximal AUC."""

import pandas as pd
from matplotlib.figure import Figure

from rocarc.figures.style import BLUE, GREY, plain_ticks

_ROUND_OFF = 1e-16


def draw(table: pd.DataFrame) -> Figure:
    """From ``roc_area.csv``."""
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
        axes.set_xlabel("Distance δ between two unit normal laws")
        axes.legend(loc="center right")
    return figure
