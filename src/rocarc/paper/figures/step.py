"""The step that draws one figure, as PDF and PNG."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from rocarc.paper.figures import auc, simulations
from rocarc.paper.records import Output, read_json, read_table
from rocarc.presentation.style import add_subject, house_style

FIGURES: dict[str, Callable[..., Figure]] = {
    draw.__name__: draw
    for draw in (
        auc.fig6_auc,
        auc.metric,
        auc.study_differences,
        simulations.fig7_timing,
        simulations.fig8_arctan_ratio,
        simulations.tv_bounds,
        simulations.convergence,
        simulations.log_ratio,
        simulations.roc_area,
        simulations.coverage,
    )
}


def write_figure(
    name: str, tables: list[Path], subject: list[Path], pdf: Output, png: Output, **options: Any
) -> None:
    """Draw a figure. ``subject`` holds the summaries of its data and backbone, if any."""
    with house_style():
        figure = FIGURES[name](*map(read_table, tables), **options)
        titles = [read_json(summary)["title"] for summary in subject]
        add_subject(figure, " · ".join(titles) or "Simulated data · no backbone")
        figure.savefig(pdf, metadata={"CreationDate": None})
        figure.savefig(png)
