"""The audit's plot."""

import numpy as np
from matplotlib.figure import Figure

from rocarc.core.arrays import Floats
from rocarc.presentation.colours import BLUE, RED
from rocarc.presentation.style import house_style, plain_ticks
from rocarc.reporting.drawing import WIDTH, Shown


def closeness(distances: tuple[Floats, Floats]) -> Figure:
    """Draw how far the training and the held-out rows lie from the nearest synthetic row."""
    pooled = np.concatenate(distances)
    edges = np.linspace(0, np.quantile(pooled, 0.99) or 1, 41)
    steps = np.linspace(0, np.quantile(pooled, 0.7) or edges[-1], 300)
    with house_style():
        figure = Shown(figsize=(WIDTH, 3.4))
        whole, tail = figure.subplots(1, 2)
        for of_side, colour, name in zip(
            distances, (RED, BLUE), ("Training", "Held-out"), strict=True
        ):
            share = 100 * np.histogram(of_side.clip(0, edges[-1]), edges)[0] / len(of_side)
            whole.stairs(share, edges, color=colour, fill=True, alpha=0.5, label=f"{name} rows")
            within = 100 * np.searchsorted(np.sort(of_side), steps, "right") / len(of_side)
            tail.step(steps, np.where(within > 0, within, np.nan), where="post", color=colour)
        whole.set(xlabel="Distance to the nearest synthetic row", ylabel="Per cent of the rows")
        tail.set(xlabel=whole.get_xlabel(), ylabel="Per cent this close or closer", yscale="log")
        tail.set_ylim(50 / max(map(len, distances)), 130)
        plain_ticks(tail.yaxis)
        figure.legend(loc="outside upper left", ncols=2)
    return figure
