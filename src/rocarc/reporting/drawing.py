"""What the questions' plots share."""

import io
import warnings

from matplotlib import rc_context
from matplotlib.figure import Figure

from rocarc.phrases import printable
from rocarc.presentation.style import house_style

# In inches: the page's column of text.
WIDTH = 9.0


class Shown(Figure):
    """A figure that a notebook shows, with or without pyplot."""

    def _repr_png_(self) -> bytes:
        buffer = io.BytesIO()
        self.savefig(buffer, format="png", dpi=100)
        return buffer.getvalue()


def svg(figure: Figure) -> str:
    """Return a figure as SVG. Text stays text, so the browser can show any script."""
    buffer = io.StringIO()
    with house_style(), rc_context({"svg.fonttype": "none"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure.savefig(
            buffer, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type"))
        )
    return buffer.getvalue()[buffer.getvalue().index("<svg") :]


def end_of(name: str, most: int = 45) -> str:
    """Shorten a name from the front, since a path's end says most."""
    return printable(name if len(name) <= most else "…" + name[1 - most :])
