"""What the user tells the reader: its keywords, which are the command's flags."""

import difflib
from collections.abc import Collection
from dataclasses import dataclass, fields
from numbers import Integral
from typing import Any, NamedTuple, Self
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import numpy as np

from rocarc.diagnostics import refusal
from rocarc.errors import InputError
from rocarc.phrases import listed

_CHOICES = {
    "ragged": ("skip", "pad"),
    "decimal": (".", ","),
    "date_order": ("dmy", "mdy"),
    "percent": ("fraction", "number"),
    "empty_rows": ("keep", "skip"),
}
_WORDS = {"tab": "\t", "\\t": "\t", "space": " ", "point": ".", "comma": ","}


class Subsample(NamedTuple):
    """The most rows of each sample, the seed of the draw, and the rows that stay together."""

    most: int
    seed: int
    block: int


@dataclass(frozen=True, kw_only=True)
class Hints:
    """Which rows and columns to take, where a file's table lies, and how its cells are meant."""

    label: str | None = None
    positive: str | None = None
    group: str | None = None
    columns: Collection[str] = ()
    ignore: Collection[str] = ()
    device: str = "auto"
    weights: Any = None
    subsample: Subsample | None = None

    encoding: str | None = None
    delimiter: str | None = None
    sheet: str | None = None
    header_row: int | None = None
    no_header: bool = False
    ragged: str | None = None
    empty_rows: str | None = None

    text: Collection[str] = ()
    missing: Collection[str] = ()
    decimal: str | None = None
    percent: str | None = None
    date_order: str | None = None
    first_year: int | None = None
    zone: str | None = None
    round: Collection[str] = ()
    as_written: Collection[str] = ()

    @classmethod
    def of(cls, seed: Any = 0, block: Any = None, /, groups: Any = None, **keywords: Any) -> Self:
        """Checked, and in one form. ``groups`` is the name that ``compare`` has for ``group``."""
        if not isinstance(groups, str | None):
            raise InputError("Here groups must be a column's name.")
        keywords["group"] = groups or keywords.get("group")
        defaults = {item.name: item.default for item in fields(cls)}
        for name, value in keywords.items():
            if name not in defaults:
                close = listed(difflib.get_close_matches(name, defaults) or [*defaults], 30)
                raise InputError(f'There is no keyword "{name}". The reader has {close}.')
            if defaults[name] == ():
                values = [value] if isinstance(value, str | int | float) else value
                keywords[name] = () if values is None else tuple(map(str, values))
            elif name in ("delimiter", "decimal"):
                keywords[name] = _WORDS.get(value, value)
            if keywords[name] is not None and (allowed := _fault(name, keywords[name])):
                raise refusal(f"{value!r} cannot be used:", f"{name}=VALUE takes {allowed}.")
        if keywords.get("subsample"):
            seed = int(np.random.default_rng(seed).integers(2**63))
            block = block if isinstance(block, Integral) else 1
            keywords["subsample"] = Subsample(int(keywords["subsample"]), seed, int(block))
        return cls(**keywords)


def _fault(name: str, value: Any) -> str | None:
    """What the keyword takes, if this is not among it."""
    if name in _CHOICES and value not in _CHOICES[name]:
        return listed(_CHOICES[name])
    most = {"header_row": 10**7, "first_year": 9900, "subsample": 10**7}.get(name)
    if most and not (isinstance(value, Integral) and 1 <= int(value) <= most):
        return f"a number from 1 to {most}"
    if name == "delimiter" and (len(value) != 1 or value in '"\r\n'):
        return "a character, tab or space"
    if name == "zone" and value:
        try:
            ZoneInfo(value)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            return "UTC, or a zone like Europe/Paris"
    return None
