"""A series that left its band, in words."""

from collections.abc import Callable
from typing import Any

import numpy as np

from rocarc.monitoring import checks
from rocarc.monitoring.checks import SeriesGroup
from rocarc.monitoring.quoting import with_and_without_cells
from rocarc.monitoring.result import Band, Departure
from rocarc.phrases import percent


def departure(
    group: SeriesGroup, position: int, band: Band, values: Any, since: Any, lasting: str
) -> Departure:
    """Word the newest of these values. ``lasting`` says since when, or is empty."""
    check, subject = group.check, group.subject(position)
    value, usual, low, high = (float(series[-1]) for series in (values, *band))
    rows = "the filled rows" if group.is_of_filled_rows else "rows"
    unit = "Per cent"

    if check is checks.ROW_COUNT:
        low, high, unit = float(np.ceil(low)), float(np.floor(high)), "Rows"
        seen = {0: "are no rows", 1: "is 1 row"}.get(round(value), f"are {value:,.0f} rows")
        expected = f"{low:,.0f} to {high:,.0f}" if low < high else f"{low:,.0f}"
        if not value:
            expected = f"about {usual:,.0f}" if round(usual) else "some by now"
        text = f"There {seen}{lasting}; expected {expected}."
    elif check is checks.MEDIAN:
        unit = "Median"
        shown, lowest, highest = _told_apart(_number, value, low, high)
        times = f"{_multiple(value / usual)} times its usual {_number(usual)}"
        text = f"{subject} is {times}{lasting}: {shown}; expected {lowest} to {highest}."
    elif check is checks.ABSENT:
        text = f"{group.columns[0]} {'has vanished' if value > usual else 'is new'}{lasting}."
    elif check is checks.VANISHED:
        text = f"{subject} in none of the {rows.removeprefix('the ')}{lasting}; "
        text += f"expected in some, and usually in {percent(usual)}."
    else:
        shown, lowest, highest = _told_apart(_percent, value, low, high)
        expected = f"{lowest.removesuffix('%')} to {highest}" if low else f"up to {highest}"
        if check is checks.STALLED:
            seen = f"{subject} for {shown} of its length"
        elif check is checks.DOUBLED:
            seen = f"{shown} of distinct rows {subject}"
        elif group.columns:
            seen = f"{subject} in {shown} of {rows}"
        else:
            seen = f"{shown} of rows {subject}"
        text = f"{seen}{lasting}; expected {expected}."
    text, safe_text = with_and_without_cells(text)
    return Departure(text, group.columns, value, low, high, values, since, band, unit, safe_text)


def size_of(finding: Departure) -> float:
    """Return about what share of the rows a finding concerns."""
    value, usual = finding.value, float(finding._band.expected[-1])
    if finding._unit == "Per cent":
        return abs(value - usual)
    return abs(value - usual) / max(value, usual, 1e-300)


def _told_apart(write: Callable[[float, int], str], *values: float) -> list[str]:
    """Write a value and its band's ends with enough digits that it never seems to be inside."""
    for more_digits in range(6):
        value, *ends = written = [write(value, more_digits) for value in values]
        if value not in ends:
            break
    return written


def _percent(share: float, more_digits: int) -> str:
    return f"{100 * share:.{more_digits}f}%" if more_digits else percent(share)


def _number(value: float, more_digits: int = 0) -> str:
    """Write a positive number with about four digits, and without a power of ten if it can be."""
    if not 1e-4 <= value < 1e15:
        return f"{value:.{3 + more_digits}g}"
    decimals = max(0, 3 + more_digits - int(np.floor(np.log10(value))))
    text = f"{value:,.{decimals}f}"
    return text.removesuffix("." + "0" * decimals)


def _multiple(ratio: float) -> str:
    """Write a ratio with two digits, which is as far as a forecast can be trusted."""
    rounded = float(f"{ratio:.2g}")
    return f"{rounded:,.0f}" if 10 <= rounded < 1e15 else f"{rounded:g}"
