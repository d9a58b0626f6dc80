"""The order in time of periods that have only names: labels, keys of a mapping, or files."""

import calendar
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import pandas as pd

from rocarc.diagnostics import Diagnostic, Remarks
from rocarc.reading.columns.cells import Cells
from rocarc.reading.columns.notation import Notation
from rocarc.reading.options import ReadOptions
from rocarc.reading.sample import DATES
from rocarc.reading.sources.table import RawTable

_MONTH_NUMBERS = {
    name.lower(): number
    for names in (calendar.month_name, calendar.month_abbr)
    for number, name in enumerate(names)
    if name
} | {"sept": 9}
_MONTH = re.compile(rf"(?<![a-z])({'|'.join(_MONTH_NUMBERS)})(?![a-z])")
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_YEAR_FIRST = re.compile(r"(?<!\d)(?:19|20)\d\d[-._/]?[01]\d[-._/]?[0-3]\d(?:[t _-]?\d\d)?(?!\d)")
_YEAR_LAST = re.compile(r"(?<!\d)(\d\d?)[-._](\d\d?)[-._](\d{4})(?!\d)")
_PACKED_YEAR_LAST = re.compile(r"(?<!\d)([0-3]?\d)([0-3]\d)((?:19|20)\d\d)(?!\d)")
_DIGITS = re.compile(r"\d+")
# A larger number is no day, week or month.
_WEEKS_IN_A_YEAR = 53


def sorted_labels(labels: list[str], options: ReadOptions, remarks: Remarks) -> list[str]:
    """Return a column's labels in order of time, given them in order of appearance."""
    keys = _time_keys(labels, options, remarks)
    if keys is None:
        cause = (
            "The periods' labels do not show their order. They are taken as they first appear, "
            f'which makes "{labels[-1]}" the newest.'
        )
        _doubt(cause, remarks)
        return labels
    ordered = sorted(labels, key=keys.__getitem__)
    # In the alphabet's order, which a folder's parts have, 9 follows 30 too.
    if _starts_again([keys[label] for label in labels]) and labels != sorted(labels):
        cause = (
            f'The labels rise, start again and end with "{labels[-1]}", '
            f'but "{ordered[-1]}" is taken for the newest period.'
        )
        _doubt(cause, remarks)
    return ordered


def sorted_files(paths: list[str], options: ReadOptions, remarks: Remarks) -> list[str]:
    """Mend a shell's order, with day10 before day2 and April first. Keep any other order."""
    in_any_locale = sorted(paths, key=lambda path: re.sub(r"\W|_", "", path))
    if paths not in (sorted(paths), in_any_locale):
        check_given_order(paths, options, remarks)
        return paths
    keys = _time_keys(paths, options, remarks)
    if keys is None:
        cause = (
            "The files are in the alphabet's order, and their names show no order in time. "
            f"{paths[-1]} is taken for the newest."
        )
        _doubt(cause, remarks)
        return paths
    ordered = sorted(paths, key=keys.__getitem__)
    if ordered != paths:
        cause = f"The files are taken in order of time, which ends with {ordered[-1]}."
        remarks.notes.append(Diagnostic("file-order", cause))
    return ordered


def check_given_order(names: list[str], options: ReadOptions, remarks: Remarks) -> None:
    """Warn if the names show that the period which was given last is not the newest."""
    keys = _time_keys(names, options, remarks)
    if keys and (newest := max(names, key=keys.__getitem__)) and keys[newest] > keys[names[-1]]:
        cause = f"{names[-1]} is given last and is judged, but {newest} seems to be newer."
        remarks.warnings.append(Diagnostic("period-order", cause, "Give the oldest period first."))


def _doubt(cause: str, remarks: Remarks) -> None:
    remedy = "Name periods by dates with the year first."
    remarks.warnings.append(Diagnostic("period-order", cause, remedy))


def _starts_again(keys: list[Any]) -> bool:
    """Say whether the keys rise but for one fall, as the numbers of weeks do over New Year."""
    n_falls = sum(later < earlier for earlier, later in pairwise(keys))
    return n_falls == 1 and keys[-1] < keys[0]


def _time_keys(names: list[str], options: ReadOptions, remarks: Remarks) -> dict[str, Any] | None:
    """Return a key for each name that sorts as time does, or None if the names show no order."""
    texts = [name.lower() for name in names]
    keys = (
        _dates_with_the_year_first(texts)
        or _dates_with_the_year_last(texts, options, remarks)
        or _plain_numbers(texts)
        or _named_months(texts)
        or _counters(texts)
    )
    return dict(zip(names, keys, strict=True)) if keys else None


def _dates_with_the_year_first(texts: list[str]) -> list[Any] | None:
    """Order by the first such date that differs between the names, and then by what follows it."""
    for dates in zip(*map(_YEAR_FIRST.finditer, texts), strict=False):
        digits = ["".join(_DIGITS.findall(date[0])) for date in dates]
        if len(set(digits)) > 1 and _are_dates([date[:8] for date in digits], "%Y%m%d"):
            rests = [_numbers_in(date.string[date.end() :]) for date in dates]
            return [*zip(digits, rests, strict=True)]
    return None


def _dates_with_the_year_last(
    texts: list[str], options: ReadOptions, remarks: Remarks
) -> list[Any] | None:
    """Order by dates such as 31-01-2024 or 01312024, which the reader's rule for dates settles."""
    for pattern in (_YEAR_LAST, _PACKED_YEAR_LAST):
        found = [match for text in texts if (match := pattern.search(text))]
        dates = ["/".join(match.groups()) for match in found]
        if len(dates) < len(texts) or len(set(dates)) == 1:
            continue
        if _are_dates(dates, "%d/%m/%Y") or _are_dates(dates, "%m/%d/%Y"):
            series = pd.Series(dates)
            table = RawTable.of_frame("the periods' names", series.to_frame())
            times = Notation(DATES).values(Cells(table, "date", series, options, remarks))
            rests = [_numbers_in(match.string[match.end() :]) for match in found]
            return [*zip(times, rests, strict=True)]
    return None


def _plain_numbers(texts: list[str]) -> list[Any] | None:
    numbers = pd.to_numeric(pd.Series(texts), errors="coerce")
    return None if numbers.isna().any() else numbers.tolist()


def _named_months(texts: list[str]) -> list[Any] | None:
    """Order names such as "Mar 2024" and 2024/March/10.csv, or months alone."""
    months = [_MONTH_NUMBERS[found[-1]] for text in texts if (found := _MONTH.findall(text))]
    if len(months) < len(texts) or len(set(months)) == 1:
        return None
    years = [found[-1] for text in texts if (found := _YEAR.findall(text))]
    if len(years) == len(texts):
        others = [_numbers_in(_YEAR.sub("", text)) for text in texts]
        return [*zip(years, months, others, strict=True)]
    # In "Mar 24", the number could be a day or a year.
    return months if len({_numbers_in(text) for text in texts}) == 1 else None


def _counters(texts: list[str]) -> list[Any] | None:
    """Order names that differ only in their numbers, such as day10, 2024/3/10 or "Q1 2024"."""
    stems = [re.sub(r"(\.[a-z]\w*)+$", "", text) for text in texts]
    if len({_DIGITS.sub("0", stem) for stem in stems}) > 1:
        return None
    fields = [*zip(*map(_numbers_in, stems), strict=True)]
    varying = [field for field in fields if len(set(field)) > 1]
    years = [field for field in fields if all(_YEAR.fullmatch(str(number)) for number in field)]
    if len(varying) == 2 and varying[1] in years:
        varying.reverse()
    # In 05-03 or 24-03-05, any of the numbers could be the day.
    is_led_by_a_year = any(
        fields.index(year) <= fields.index(varying[0]) for year in years if varying
    )
    if len(varying) > 1 and max(varying[0]) <= _WEEKS_IN_A_YEAR and not is_led_by_a_year:
        return None
    return [*zip(*varying, strict=True)]


def _numbers_in(text: str) -> tuple[int, ...]:
    return tuple(map(int, _DIGITS.findall(text)))


def _are_dates(texts: Sequence[str], form: str) -> bool:
    return bool(pd.to_datetime(pd.Series(texts), format=form, errors="coerce").notna().all())
