"""Records as a page, or as a notebook's output."""

from pathlib import Path
from typing import Any

from rocarc.phrases import percent
from rocarc.reporting import text


def page(name: str, *, notebook: bool, **values: Any) -> str:
    """What a reader can act on comes first. A notebook gets that alone."""
    from rocarc.presentation.page import render

    frame = "reporting/pages.notebook.html" if notebook else "presentation/page.html"
    shared = {"frame": frame, "notebook": notebook, "text": text, "plots": plots()}
    return render(
        f"reporting/pages.{name}.html", picture=_picture, percent=percent, **shared, **values
    )


def plots(kind: str = "samples") -> Any:
    """Matplotlib takes a second to load, so it waits until something is drawn."""
    from rocarc.reporting import period_plots, plots

    return period_plots if kind == "periods" else plots


def _picture(path: str) -> tuple[str, bytes]:
    from rocarc.vision.pictures import thumbnail

    return Path(path).name, thumbnail(Path(path))
