"""A result as a page, or as a notebook's output.

Matplotlib is slow to load, so results import this and their plots only when they draw.
"""

from typing import Any

from rocarc.diagnostics import without_cells
from rocarc.phrases import percent
from rocarc.presentation.page import render
from rocarc.reporting.drawing import svg


def page(template: str, *, notebook: bool, rows: bool, **values: Any) -> str:
    """Fill a result's template. A notebook gets only the part that a reader can act on."""
    frame = "reporting/notebook.html" if notebook else "presentation/page.html"
    functions = {"svg": svg, "percent": percent, "without_cells": without_cells}
    return render(template, frame=frame, notebook=notebook, rows=rows, **functions, **values)
