"""The README's two pictures: the paper's idea, and the graph of the workflow's rules."""

import re
import subprocess
from tempfile import TemporaryDirectory

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.stats import norm

from maintenance import ROOT
from rocarc.presentation.colours import BLUE, GREY, ORANGE, RED
from rocarc.presentation.style import BAND, house_style

_FOLDER = ROOT / "docs/figures"
_POSITIVES, _NEGATIVES = norm(0.75), norm(-0.75)
_GRID = np.linspace(-4, 4, 801)
# The row that all three panels mark.
_MARKED = 0.6
_NODE_STYLE = 'node[shape=box, style="rounded,filled", fillcolor="#e3eef5", color="#0072b2"'


def draw_idea() -> None:
    """Draw two densities, the angle between them, and the ROC curve that runs at that angle."""
    with house_style():
        figure = Figure(figsize=(9.6, 3.1), layout="constrained")
        densities, angles, curve = figure.subplots(1, 3, width_ratios=(1.1, 1.1, 1))
        _densities(densities)
        _angles(angles)
        _roc_curve(curve)
        figure.savefig(_FOLDER / "idea.png", dpi=150)


def rule_graph() -> str:
    """Return Snakemake's graph of the default run's rules, in Graphviz's language."""
    with TemporaryDirectory() as folder:
        command = [str(ROOT / "run"), "snakemake", "--rulegraph", "--directory", folder]
        graph = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    graph = re.sub(r', color = "[\d. ]+", style="rounded"', "", graph)
    graph = graph.replace("node[shape=box, style=rounded", _NODE_STYLE)
    graph = graph.replace("penwidth=2", "penwidth=1")
    return graph.replace("graph[", "graph[rankdir=LR, nodesep=0.12, ranksep=0.3, ")


def draw_rule_graph() -> None:
    """Draw the graph of the default run's rules, without the arrows that others imply."""
    reduced = subprocess.run("tred", input=rule_graph(), check=True, capture_output=True, text=True)
    command = ["dot", "-Tsvg", "-o", str(_FOLDER / "rule_graph.svg")]
    subprocess.run(command, input=reduced.stdout, check=True, text=True)


def _densities(axes: Axes) -> None:
    for name, distribution, colour in (("p₊", _POSITIVES, ORANGE), ("p₋", _NEGATIVES, BLUE)):
        axes.plot(_GRID, distribution.pdf(_GRID), color=colour, label=name)
        axes.fill_between(_GRID, distribution.pdf(_GRID), color=colour, alpha=BAND, lw=0)
        axes.plot(_MARKED, distribution.pdf(_MARKED), "o", color=RED)
    axes.set(title="Two distributions", xlabel="x", ylabel="Density")
    axes.legend()


def _angles(axes: Axes) -> None:
    axes.plot(_GRID, np.arctan2(_POSITIVES.pdf(_GRID), _NEGATIVES.pdf(_GRID)), color="black")
    axes.plot(_MARKED, np.arctan2(_POSITIVES.pdf(_MARKED), _NEGATIVES.pdf(_MARKED)), "o", color=RED)
    axes.set_yticks([0, np.pi / 4, np.pi / 2], ["0", "π/4", "π/2"])
    axes.set(title="The angle v = atan(p₊/p₋)", xlabel="x", ylabel="Angle")


def _roc_curve(axes: Axes) -> None:
    false_rates, true_rates = _NEGATIVES.sf(_GRID), _POSITIVES.sf(_GRID)
    length = np.hypot(np.diff(false_rates), np.diff(true_rates)).sum()
    axes.plot(false_rates, true_rates, color="black", label=f"These two: length {length:.2f}")
    axes.fill_between(false_rates, true_rates, color=GREY, alpha=0.1, lw=0)
    axes.plot([0, 1], [0, 1], "--", color=GREY, lw=1, label="Equal ones: length √2")

    point = np.array([_NEGATIVES.sf(_MARKED), _POSITIVES.sf(_MARKED)])
    direction = np.array([_NEGATIVES.pdf(_MARKED), _POSITIVES.pdf(_MARKED)])
    tip = point + 0.3 * direction / np.hypot(*direction)
    axes.plot([tip[0], point[0], point[0] + 0.2], [tip[1], point[1], point[1]], color=RED, lw=1)
    axes.plot(*point, "o", color=RED)
    axes.text(point[0] + 0.09, point[1] + 0.04, "v", color=RED)
    axes.set(title="The optimal ROC curve", xlabel="False positive rate", aspect="equal")
    axes.set_ylabel("True positive rate")
    axes.legend(loc="lower right", fontsize=7.5)
