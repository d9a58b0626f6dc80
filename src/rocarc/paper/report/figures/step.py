"""The steps that draw one figure: for the report as PDF and PNG, or for a manuscript."""

import re
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from matplotlib import rc_params_from_file, rcParams
from matplotlib.colors import is_color_like
from matplotlib.figure import Figure

from rocarc.errors import InputError
from rocarc.paper.records import Output, read_json, read_table
from rocarc.paper.report.figures.layout import thin_ticks
from rocarc.presentation.style import add_subject, house_style

# It comes with Matplotlib, and has the signs that many other fonts lack.
_OUR_FONT = "DejaVu Sans"
_MANUSCRIPT_STYLE = Path(__file__).with_suffix(".mplstyle")
_FONT_LISTS = ("font.serif", "font.sans-serif", "font.monospace", "font.cursive", "font.fantasy")
# Without a date, the same figure gives the same file.
_METADATA: dict[str, Any] = {".pdf": {"CreationDate": None}, ".svg": {"Date": None}, ".png": None}


def write_figure(
    tables: list[Path],
    subject: list[Path],
    pdf: Output,
    png: Output,
    *,
    function: str,
    options: Mapping[str, Any],
    is_simulated: bool,
    style: Mapping[str, str],
) -> None:
    """Draw a figure for the report. ``subject`` holds the summaries of its data and backbone.

    Of the user's ``style``, only the fonts count, and only for signs that ours lacks.
    """
    titles = [read_json(summary)["title"] for summary in subject]
    with house_style(), _missing_glyphs() as missing:
        rcParams["font.family"] = [_OUR_FONT, *_fonts_of(_read_style(style))]
        figure = _draw(function, tables, options)
        if titles or is_simulated:
            add_subject(figure, " · ".join(titles) or "Simulated data · no backbone")
        _save(figure, pdf, png)
    if missing:
        print(f"Warning: {_font_advice(missing)}")


def write_manuscript_figure(
    tables: list[Path],
    file: Output,
    *,
    function: str,
    options: Mapping[str, Any],
    colours: Mapping[str, str],
    style: Mapping[str, str],
) -> None:
    """Draw a figure at the width in its ``options``, with the user's ``style`` over ours."""
    for method, colour in colours.items():
        if not is_color_like(colour):
            raise InputError(
                f"Configuration key figures.colours.{method}: {colour!r} is no colour. "
                "Write a name such as navy, or a quoted code such as '#0072b2'."
            )
    users = _read_style(style)
    with house_style(), _missing_glyphs() as missing:
        rcParams.update(rc_params_from_file(_MANUSCRIPT_STYLE, use_default_template=False) | users)
        # These would change the width, or undo the layout.
        rcParams.update({"savefig.bbox": None, "figure.autolayout": False})
        rcParams["figure.constrained_layout.use"] = True
        rcParams["font.family"] = [*_fonts_of(users), _OUR_FONT]
        _save(_draw(function, tables, options), file)
    if missing:
        raise InputError(_font_advice(missing))


def _draw(function: str, tables: list[Path], options: Mapping[str, Any]) -> Figure:
    return resolve_name(f"{__package__}.{function}")(*map(read_table, tables), **options)


def _save(figure: Figure, *files: Path) -> None:
    thin_ticks(figure)
    for file in files:
        figure.savefig(file, metadata=_METADATA[file.suffix])


def _read_style(style: Mapping[str, str]) -> dict[Any, Any]:
    """Read the file that ``style`` maps to its hash, if there is one."""
    settings: dict[Any, Any] = {}
    for file in style:
        try:
            settings |= rc_params_from_file(file, fail_on_error=True, use_default_template=False)
        except (KeyError, ValueError) as error:
            raise InputError(f"Configuration key figures.style: {file}: {error}") from None
    return settings


def _fonts_of(style: Mapping[Any, Any]) -> list[str]:
    """Return a style's font families. The lists behind generic ones, such as serif, take effect."""
    rcParams.update({key: value for key, value in style.items() if key in _FONT_LISTS})
    return list(style.get("font.family", ["sans-serif"]))


@contextmanager
def _missing_glyphs() -> Iterator[set[str]]:
    """Collect the signs that no font has. Other warnings are printed."""
    missing: set[str] = set()
    with warnings.catch_warnings(record=True, action="always") as caught:
        yield missing
    for text in sorted({str(warning.message) for warning in caught or ()}):
        if found := re.match(r"Glyph (\d+) ", text):
            missing.add(chr(int(found[1])))
        else:
            print(f"Warning: {text}")


def _font_advice(missing: set[str]) -> str:
    signs = ", ".join(f"{sign} (U+{ord(sign):04X})" for sign in sorted(missing)[:10])
    return (
        f"The figure's fonts have no glyph for {signs}. Name a font that has them as font.family, "
        "in the file of the configuration key figures.style."
    )
