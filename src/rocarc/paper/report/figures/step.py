"""The step that draws one figure, as PDF and PNG."""

from collections.abc import Mapping
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from rocarc.paper.records import Output, read_json, read_table
from rocarc.presentation.style import add_subject, house_style


def write_figure(
    tables: list[Path],
    subject: list[Path],
    pdf: Output,
    png: Output,
    *,
    function: str,
    options: Mapping[str, Any],
    is_simulated: bool,
) -> None:
    """Draw a figure. ``subject`` holds the summaries of its data and backbone, if any."""
    draw = resolve_name(f"{__package__}.{function}")
    titles = [read_json(summary)["title"] for summary in subject]
    with house_style():
        figure = draw(*map(read_table, tables), **options)
        if titles or is_simulated:
            add_subject(figure, " · ".join(titles) or "Simulated data · no backbone")
        figure.savefig(pdf, metadata={"CreationDate": None})
        figure.savefig(png)
