"""Figure 8: the estimated angle beside the truth."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from rocarc.figures.style import BAND, BLUE


def draw(table: pd.DataFrame) -> Figure:
    """From ``arctan_ratio.csv``."""
    by_x = table.groupby("x")
    mean, spread = by_x["angle"].mean(), by_x["angle"].std()
    figure = Figure(figsize=(6.5, 4))
    axes = figure.add_subplot()
    axes.plot(by_x["truth"].first(), "k--", label="Truth, atan exp 2x")
    axes.plot(mean, color=BLUE, label=f"Mean of {table['run'].nunique()} estimates")
    axes.fill_between(
        mean.index,
        mean - spread,
        mean + spread,
        color=BLUE,
        alpha=BAND,
        lw=0,
        label="± one standard deviation",
    )
    axes.set_yticks([0, np.pi / 4, np.pi / 2], ["0", "π/4", "π/2"])
    axes.set(
        title="100 draws each from N(1, 1) and N(−1, 1)",
        xlabel="x",
        ylabel="Angle, atan p₊(x)/p₋(x)",
    )
    axes.legend()
    return figure
