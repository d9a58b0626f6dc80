"""Dates, times of day and durations as people write them, in microseconds."""

import math
import re
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rocarc.reading.parsing.spelling import fold

SECOND = 10**6
DAY = 86_400 * SECOND
# As in POSIX, two-digit years stand for 1969 to 2068.
FIRST_YEAR = 1969
_EPOCH = date(1970, 1, 1)
_MONTHS = "january february march april may june july august september october november december"
_MONTH = r"(?P<month>[a-z]{3,9})\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_DATES = [
    re.compile(form)
    for form in (
        r"(?P<year>\d{4})([-/.])(?P<month>\d\d?|[a-z]{3})\2(?P<day>\d\d?)",
        # With points, "1.2.10" is more likely a version.
        rf"(?P<a>\d\d?)(?P<mark>[-/]|\.(?=\d+\.\d{{4}}|\d\d\.\d\d))(?P<b>\d\d?)(?P=mark){_YEAR}",
        rf"{_DAY}[ /-]?{_MONTH},?[ /-]?{_YEAR}",
        rf"{_MONTH}[ -]{_DAY},?[ -]{_YEAR}",
    )
]
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ")
_TIME_AFTER_DATE = re.compile(r"(?<=\d)(?:t|,? (?:at )?)(?=\d\d?(?::\d\d| ?[ap]m))")
_TIME_OF_DAY = re.compile(
    r"(?P<hours>\d{1,4})(?::(?P<minutes>[0-5]\d)(?::(?P<seconds>[0-5]\d(?:[.,]\d+)?))?|(?= ?[ap]))"
    r" ?(?:(?P<half>[ap])\.?m\.?)?"
)
_ZONE = re.compile(r" ?(?:z|utc|gmt)?(?:(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?")
_DAYS = re.compile(r"(-?\d+) days?,? ?\+?(.*)")


class WrittenDate(NamedTuple):
    """A date as it is written. ``order`` is "" where the day and the month cannot be confused."""

    year: int
    first: int
    second: int
    # "dmy" or "mdy" where this date shows it, and "either" where it does not.
    order: str
    time_of_day: float = 0.0
    # Whether the text says how far it is from UTC, which ``clock`` then allows for.
    zoned: bool = False

    def value(self, order: str | None, first_year: int) -> float:
        """Return the microseconds from 1970, or NaN if there is no such date."""
        year = self.year if self.year > 99 else first_year + (self.year - first_year) % 100
        month, day = self.first, self.second
        if self.order and order == "dmy":
            month, day = day, month
        try:
            return (date(year, month, day) - _EPOCH).days * DAY + self.time_of_day
        except ValueError:
            return math.nan


def parse_date(cell: Any) -> WrittenDate | None:
    """Parse a typed date, or text with the shape of one. Return None for any other cell."""
    if isinstance(cell, np.datetime64):
        cell = pd.Timestamp(cell)
    if isinstance(cell, datetime):
        offset = cell.utcoffset()
        time_of_day = parse_time(cell.time()) - parse_time(offset or timedelta())
        return WrittenDate(cell.year, cell.month, cell.day, "", time_of_day, offset is not None)
    if isinstance(cell, date):
        return WrittenDate(cell.year, cell.month, cell.day, "")
    if not isinstance(cell, str):
        return None
    day, *rest = _TIME_AFTER_DATE.split(fold(cell), maxsplit=1)
    written_day = _parse_day(day)
    if not written_day or not rest:
        return written_day
    timed = _parse_time_and_zone(rest[0])
    return WrittenDate(*written_day[:4], *timed) if timed else None


def parse_time(cell: Any) -> float:
    """Parse a time of day or a duration, typed or as text. Return NaN for any other cell."""
    if isinstance(cell, time):
        return ((cell.hour * 60 + cell.minute) * 60 + cell.second) * SECOND + cell.microsecond
    if isinstance(cell, timedelta | np.timedelta64):
        return pd.Timedelta(cell) // timedelta(microseconds=1)
    if not isinstance(cell, str):
        return math.nan
    if days := _DAYS.fullmatch(cell := fold(cell)):
        return int(days[1]) * DAY + (parse_time(days[2]) if days[2] else 0)
    time_of_day = _TIME_OF_DAY.fullmatch(cell.removeprefix("-"))
    return _microseconds(time_of_day) * (-1 if cell[0] == "-" else 1) if time_of_day else math.nan


@lru_cache(2**16)
def _parse_day(text: str) -> WrittenDate | None:
    text = _WEEKDAY.sub("", text)
    found = next(filter(None, (form.fullmatch(text) for form in _DATES)), None)
    if not found:
        return None
    parts, year = found.groupdict(), int(found["year"])
    if "a" in parts:
        first, second = int(found["a"]), int(found["b"])
        if first == second:
            return WrittenDate(year, first, second, "")
        # Nobody writes the month first with full stops.
        day_first = first > 12 or found["mark"] == "."
        return WrittenDate(
            year, first, second, "dmy" if day_first else "mdy" if second > 12 else "either"
        )
    named = (k for k, name in enumerate(_MONTHS.split(), 1) if name.startswith(found["month"]))
    month = int(found["month"]) if found["month"].isdigit() else next(named, None)
    return None if month is None else WrittenDate(year, month, int(found["day"]), "")


@lru_cache(2**17)
def _parse_time_and_zone(text: str) -> tuple[float, bool] | None:
    time_of_day = _TIME_OF_DAY.match(text)
    if not time_of_day or math.isnan(value := _microseconds(time_of_day)):
        return None
    rest = text[time_of_day.end() :]
    if zone := _ZONE.fullmatch(rest):
        offset = (60 * int(zone["hours"] or 0) + int(zone["minutes"] or 0)) * 60 * SECOND
        return value + (offset if zone["sign"] == "-" else -offset), bool(rest)
    # Letters such as CST name several zones, so they name none.
    return (value, False) if re.fullmatch("[a-z]{2,5}", rest) else None


def _microseconds(time_of_day: re.Match[str]) -> float:
    hours = int(time_of_day["hours"])
    if time_of_day["half"]:
        hours = hours % 12 + 12 * (time_of_day["half"] == "p")
    elif not time_of_day["minutes"]:
        return math.nan
    whole, _, fraction = (time_of_day["seconds"] or "0").replace(",", ".").partition(".")
    seconds = (hours * 60 + int(time_of_day["minutes"] or 0)) * 60 + int(whole)
    return float(seconds * SECOND + int(fraction[:6].ljust(6, "0")))
