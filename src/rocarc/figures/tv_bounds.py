"""Total variation against arc length, between both pairs of bounds."""

import pandas as pd
from matplotlib.figure import Figure

from rocarc.figures.style import BLUE, GREEN, GREY, ORANGE, RED


def draw(table: pd.DataFrame) -> Figure:
    """From ``tv_bounds.csv``."""
    laws = table.set_index("arc_length").sort_index()
    figure = Figure(figsize=(6.5, 4.6))
    axes = figure.add_subplot()
    for kind, label, colour, line in (
        ("paper", "The paper's bounds", RED, "--"),
        ("sharp", "Sharp bounds", BLUE, "-"),
    ):
        axes.plot(laws[f"{kind}_lower"], line, color=colour, label=label)
        axes.plot(laws[f"{kind}_upper"], line, color=colour)
    tv = laws.groupby("family")["tv"]
    axes.plot(
        tv.get_group("random"),
        ".",
        color=GREY,
        ms=2,
        alpha=0.5,
        zorder=1,
        label="Random discrete laws",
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
