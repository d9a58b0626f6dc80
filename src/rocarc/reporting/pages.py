"""Records as a page, or as a notebook's output."""

from pathlib import Path
from typing import Any

from rocarc.diagnostics import without_cells
from rocarc.phrases import percent
from rocarc.reporting import text


def page(name: str, *, notebook: bool, rows: bool = False, **values: Any) -> str:
    """Fill a result's template. A notebook gets only the part that a reader can act on."""
    from rocarc.presentation.page import render

    frame = "reporting/pages.notebook.html" if notebook else "presentation/page.html"
    shared = {"frame": frame, "notebook": notebook, "rows": rows, "text": text, "plots": plots()}
    shared |= {"picture": _picture, "percent": percent, "without_cells": without_cells}
    return render(f"reporting/pages.{name}.html", **shared, **values)


def plots(kind: str = "samples") -> Any:
    """Return a module of plots. It is imported only now, since Matplotlib is slow to load."""
    from rocarc.reporting import period_plots, plots

    return period_plots if kind == "periods" else plots


def _picture(path: str) -> tuple[str, bytes]:
    from rocarc.vision.pictures import thumbnail

    return Path(path).name, thumbnail(Path(path))
