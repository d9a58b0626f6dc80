"""Records as a page, or as a notebook's output."""

from pathlib import Path
from typing import Any

from rocarc.reporting import text
from rocarc.reporting.records import Record, Records


def page(result: Record | Records, *, notebook: bool) -> str:
    """What a reader can act on comes first. A notebook gets that alone."""
    from rocarc.presentation.page import render

    frame = "reporting/pages.notebook.html" if notebook else "presentation/page.html"
    shared = {"frame": frame, "notebook": notebook, "text": text, "plots": plots()}
    if isinstance(result, Records):
        return render("reporting/pages.many.html", results=result, picture=_picture, **shared)
    return render("reporting/pages.html", result=result, picture=_picture, **shared)


def plots() -> Any:
    """Matplotlib takes a second to load, so it waits until something is drawn."""
    from rocarc.reporting import plots

    return plots


def _picture(path: str) -> tuple[str, bytes]:
    from rocarc.vision.pictures import thumbnail

    return Path(path).name, thumbnail(Path(path))
