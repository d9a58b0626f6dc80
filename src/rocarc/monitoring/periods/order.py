"""The order in time of periods that have only names: labels, keys of a mapping, or files."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from rocarc.diagnostics import Diagnostic, Remarks
from rocarc.errors import InputError
from rocarc.monitoring.periods.names import MONTH, MONTH_NUMBERS, YEAR, times_in
from rocarc.reading.api import DATES, Cells, Notation, ReadOptions

_YEAR_FIRST = re.compile(r"(?<!\d)(?:19|20)\d\d[-._/]?[01]\d[-._/]?[0-3]\d(?:[t _-]?\d\d)?(?!\d)")
_YEAR_LAST = re.compile(r"(?<!\d)(\d\d?)[-._](\d\d?)[-._](\d{4})(?!\d)")
_PACKED_YEAR_LAST = re.compile(r"(?<!\d)([0-3]?\d)([0-3]\d)((?:19|20)\d\d)(?!\d)")
_DIGITS = re.compile(r"\d+")
# A larger number is no day, week or month.
_WEEKS_IN_A_YEAR = 53
# Hours, days of the month, weeks and days of the year start again after about these numbers.
_LAST_OF_A_CYCLE = {23, 24, *range(28, 32), *range(51, 54), *range(362, 367)}
# A weekend or a holiday skips so many numbers at most.
_SHORT_BREAK = 3
# Rows are in order of time if this share of the changes of their label go one way.
_MOSTLY = 0.8
_NAME_BY_DATES = "Name periods by dates with the year first."


def sorted_labels(
    runs: list[str], options: ReadOptions, remarks: Remarks, *, as_written: bool
) -> list[str]:
    """Return a column's labels in order of time, given the label of each run of equal rows.

    Where the labels leave that order in doubt, ``as_written`` takes the order of the rows.
    """
    labels = [*dict.fromkeys(runs)]
    keys = _time_keys(labels, options, remarks)
    if keys is None:
        cause = "The periods' labels do not show their order."
    # In the alphabet's order, which a folder's parts have, 9 follows 30 too.
    elif _is_a_cycle([keys[label] for label in runs]) or (
        _starts_again([keys[label] for label in labels]) and labels != sorted(labels)
    ):
        cause = "The periods' labels seem to start again, so the greatest may not be the newest."
    else:
        return sorted(labels, key=keys.__getitem__)
    if as_written and labels[-1] == runs[-1]:
        return labels
    if labels[-1] != runs[-1]:
        raise _doubt(cause, _NAME_BY_DATES)
    remedy = "If the rows are in order of time, as_written=[COLUMN] takes that order."
    raise _doubt(cause, f"{_NAME_BY_DATES} {remedy}")


def sorted_files(paths: list[str], options: ReadOptions, remarks: Remarks) -> list[str]:
    """Mend a shell's order, with day10 before day2 and April first."""
    in_any_locale = sorted(paths, key=lambda path: re.sub(r"\W|_", "", path))
    if paths not in (sorted(paths), in_any_locale):
        return sorted_as_given(paths, options, remarks)
    keys = _time_keys(paths, options, remarks)
    if keys is None or _is_a_cycle(sorted(keys.values())):
        cause = "The files are in the alphabet's order, and their names do not show the newest."
        raise _doubt(cause, _NAME_BY_DATES)
    return _sorted_with_a_note(paths, keys, remarks)


def sorted_as_given(names: list[str], options: ReadOptions, remarks: Remarks) -> list[str]:
    """Keep the order that the user gave, unless the names show that the last is not the newest."""
    keys = _time_keys(names, options, remarks)
    if keys is None:
        return names
    if times_of(names, options) is not None:
        return _sorted_with_a_note(names, keys, remarks)
    newest = max(names, key=keys.__getitem__)
    if keys[newest] > keys[names[-1]] and not _starts_again([*keys.values()]):
        cause = f"{names[-1]} is given last, but {newest} seems to be newer."
        raise _doubt(cause, f"Give the oldest period first. {_NAME_BY_DATES}")
    return names


def times_of(names: list[str], options: ReadOptions) -> pd.DatetimeIndex | None:
    """Return when each of these periods starts, if their names say so."""
    texts = [name.lower() for name in names]
    if keys := _dates_with_the_year_first(texts):
        digits = [key[0].ljust(10, "0") for key in keys]
        times = pd.to_datetime(digits, format="%Y%m%d%H", errors="coerce")
        return pd.to_datetime([text[:8] for text in digits]) if times.hasnans else times
    if keys := _dates_with_the_year_last(texts, options, Remarks()):
        return pd.to_datetime([key[0] for key in keys], unit="us")
    times = times_in(texts)
    return times if times is not None and times.is_unique else None


def _sorted_with_a_note(names: list[str], keys: dict[str, Any], remarks: Remarks) -> list[str]:
    ordered = sorted(names, key=keys.__getitem__)
    if ordered != names:
        cause = f"The periods are taken in order of time, which ends with {ordered[-1]}."
        remarks.add(Diagnostic("file-order", cause))
    return ordered


def _doubt(cause: str, remedy: str) -> InputError:
    return InputError(Diagnostic("period-order", cause, remedy))


def _starts_again(keys: list[Any]) -> bool:
    """Say whether the keys rise but for one fall, as the numbers of weeks do over New Year."""
    n_falls = sum(later < earlier for earlier, later in pairwise(keys))
    return n_falls == 1 and keys[-1] < keys[0]


def _is_a_cycle(keys: list[Any]) -> bool:
    """Say whether these may be numbers of a calendar that have started again.

    They then have a long break in the middle, or rows in order do not end with the greatest.
    """
    numbers = [key[0] if isinstance(key, tuple) and len(key) == 1 else key for key in keys]
    if not all(isinstance(number, int) for number in numbers) or len(numbers) < 2:
        return False
    if max(numbers) not in _LAST_OF_A_CYCLE or not 0 <= min(numbers) <= _SHORT_BREAK:
        return False
    if np.diff(np.unique(numbers)).max() > _SHORT_BREAK + 1:
        return True
    rising_share = (np.diff(numbers) > 0).mean()
    newest = numbers[-1] if rising_share > 0.5 else numbers[0]
    return bool(max(rising_share, 1 - rising_share) >= _MOSTLY and newest != max(numbers))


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
            cells = Cells.of_texts("the periods' names", "date", dates, options, remarks)
            times = Notation(DATES).values(cells)
            rests = [_numbers_in(match.string[match.end() :]) for match in found]
            return [*zip(times, rests, strict=True)]
    return None


def _plain_numbers(texts: list[str]) -> list[Any] | None:
    numbers = pd.to_numeric(pd.Series(texts), errors="coerce")
    return None if numbers.isna().any() else numbers.tolist()


def _named_months(texts: list[str]) -> list[Any] | None:
    """Order names such as "Mar 2024" and 2024/March/10.csv, or months alone."""
    months = [MONTH_NUMBERS[found[-1]] for text in texts if (found := MONTH.findall(text))]
    if len(months) < len(texts) or len(set(months)) == 1:
        return None
    years = [found[-1] for text in texts if (found := YEAR.findall(text))]
    if len(years) == len(texts):
        others = [_numbers_in(YEAR.sub("", text)) for text in texts]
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
    years = [field for field in fields if all(YEAR.fullmatch(str(number)) for number in field)]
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
