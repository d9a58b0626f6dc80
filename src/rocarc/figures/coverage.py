"""How often the bounds and the test were wrong, beside how often they may be."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.special import betaincinv

from rocarc.figures.style import BLUE, GREY, ORANGE

_CHECKS = {
    "arc_length": "Arc length",
    "max_auc": "Maximal AUC",
    "tv": "Total variation",
    "test": "Test",
}
_SCORES = {"true": ("True angle", BLUE, -0.15), "learnt": ("Learnt score", ORANGE, 0.15)}


def draw(table: pd.DataFrame) -> Figure:
    """From ``coverage.csv``."""
    case = table["scenario"].str.replace("_", " ") + ", " + table["laws"] + " laws"
    position, cases = pd.factorize(case)
    figure = Figure(figsize=(9, 4.4))
    panels = figure.subplots(1, len(_CHECKS), sharex=True, sharey=True)
    for axes, (check, title) in zip(panels, _CHECKS.items(), strict=True):
        axes.axvline(100 * table["level"].iloc[0], ls="--", color=GREY, label="Allowed")
        for score, (label, colour, offset) in _SCORES.items():
            chosen = (table["check"] == check) & (table["score"] == score)
            misses, runs = table["misses"][chosen], table["runs"][chosen]
            y = position[chosen] + offset
            # Clopper-Pearson limits, which are undefined at no misses and at all.
            low = np.nan_to_num(betaincinv(misses, runs - misses + 1, 0.025), nan=0)
            high = np.nan_to_num(betaincinv(misses + 1, runs - misses, 0.975), nan=1)
            axes.hlines(y, 100 * low, 100 * high, color=colour, lw=1)
            axes.plot(
                100 * misses / runs, y, "o", color=colour, label=f"{label}, {runs.max()} runs"
            )
        axes.set(title=title, xlabel="Runs wrong, per cent")
    panels[0].set_yticks(range(len(cases)), cases)
    panels[0].invert_yaxis()
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return figure
