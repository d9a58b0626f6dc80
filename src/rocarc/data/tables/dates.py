"""Dates as people write them."""

import re
import warnings

import pandas as pd

from rocarc.errors import InputError

_TIME = r"([ T,]+\d{1,2}:\d\d.*)?"
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_YEAR_FIRST = re.compile(rf"\d{{4}}([-/.])\d{{1,2}}\1\d{{1,2}}{_TIME}")
_YEAR_LAST = re.compile(
    rf"(\d{{1,2}})([-/]|\.(?=\d+\.\d{{4}}|\d\d\.\d\d))(\d{{1,2}})\2(\d{{4}}|\d\d){_TIME}"
)
_NAMED_MONTH = re.compile(
    rf"(\d{{1,2}}[ -]{_MONTH}[ -]|{_MONTH} \d{{1,2}},? )\d{{2,4}}{_TIME}", re.I
)


def is_date(text: str) -> bool:
    """Whether the text has the shape of a date, with or without a time."""
    return any(form.fullmatch(text) for form in (_YEAR_FIRST, _YEAR_LAST, _NAMED_MONTH))


def parse_dates(texts: pd.Series, order: str | None, where: str) -> pd.Series:
    """Times in UTC, and NaT for what is not a date."""
    texts = texts.where(texts.map(is_date))
    dates = pd.to_datetime(texts, format="ISO8601", errors="coerce", utc=True).dt.as_unit("us")
    if len(others := texts[dates.isna()].dropna()):
        day_first = order == "dmy" if order else _day_comes_first(others, where)
        # pandas warns of each date that can only be read in the other order.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            parsed = pd.to_datetime(
                others, format="mixed", dayfirst=day_first, errors="coerce", utc=True
            )
        dates = dates.fillna(parsed.dt.as_unit("us"))
    return dates


def _day_comes_first(texts: pd.Series, where: str) -> bool:
    found = [match for match in map(_YEAR_LAST.fullmatch, texts) if match]
    # Nobody writes the month first with full stops.
    day_first = any(int(match[1]) > 12 or match[2] == "." for match in found)
    month_first = any(int(match[3]) > 12 for match in found)
    if found and day_first == month_first:
        raise InputError(
            f'{where}: in dates like "{found[0][0]}", the day or the month could come first. '
            "Say which with --date-order dmy or --date-order mdy."
        )
    return day_first
