"""The times that the names of periods stand for, such as 2024-03, "Q1 2024" or t_20240301.csv."""

import calendar
import re
from datetime import date, datetime

import pandas as pd

MONTH_NUMBERS = {
    name.lower(): number
    for names in (calendar.month_name, calendar.month_abbr)
    for number, name in enumerate(names)
    if name
} | {"sept": 9}
MONTH = re.compile(rf"(?<![a-z])({'|'.join(MONTH_NUMBERS)})(?![a-z])")
YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
# Seconds since 1970, from 2001 to 2033, or thousandths, millionths or billionths of them.
UNIX_TIME = re.compile(r"(1\d{9})(\d{3}){0,3}(\.\d+)?")
_PACKED_MONTH = re.compile(r"(?<!\d)((?:19|20)\d\d)([01]\d)(?!\d)")
_WEEK_OR_QUARTER = re.compile(r"(?<![a-z])(w|wk|week|q|quarter)[-_ =]?(\d\d?)(?!\d)")
_SMALL_NUMBER = re.compile(r"(?<!\d)\d\d?(?!\d)")


def times_in(texts: list[str]) -> pd.DatetimeIndex | None:
    """Return the start of each of these periods, if all have a year and some part of it."""
    try:
        return pd.DatetimeIndex([_start_of(text) for text in texts])
    except ValueError:
        return None


def _start_of(text: str) -> datetime:
    """Read one name in small letters. Raise ``ValueError`` if it holds no time."""
    if unix_time := UNIX_TIME.fullmatch(text):
        return datetime.fromtimestamp(int(unix_time[1]))
    text = _PACKED_MONTH.sub(r"\1-\2", text)
    *_, found = YEAR.finditer(text)
    year, before, after = int(found[0]), text[: found.start()], text[found.end() :]

    if part := _WEEK_OR_QUARTER.search(text):
        if part[1].startswith("q"):
            return datetime(year, 3 * int(part[2]) - 2, 1)
        return datetime.combine(date.fromisocalendar(year, int(part[2]), 1), datetime.min.time())
    # The numbers that follow the year are its month, day and hour. Otherwise one may precede it.
    numbers = _SMALL_NUMBER.findall(after) or _SMALL_NUMBER.findall(before.rpartition("/")[2])[-1:]
    numbers = numbers or _SMALL_NUMBER.findall(before[-3:])
    named_months = [MONTH_NUMBERS[name] for name in MONTH.findall(text)[-1:]]
    month, *day_and_hour = *named_months, *map(int, numbers)
    day, hour = [*day_and_hour, 0, 0][:2]
    return datetime(year, month, day or 1, hour)
