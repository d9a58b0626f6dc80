"""The choice of the newest periods, from one table or from a table for each."""

from collections.abc import Mapping
from typing import Any

from rocarc.diagnostics import Remarks, refusal
from rocarc.errors import InputError
from rocarc.monitoring.periods.calendars import Schedule
from rocarc.monitoring.periods.clocks import END, NOW, parse_until
from rocarc.monitoring.periods.cut import by_period, with_times
from rocarc.monitoring.periods.order import sorted_as_given, sorted_files
from rocarc.reading.api import History, ReadOptions, is_path, read_cut, read_each


def read_history(
    source: Any, period: str | None, schedule: Schedule, options: ReadOptions
) -> History:
    """Read the newest periods. With no ``period``, the source has a table for each."""
    schedule = schedule._replace(until=parse_until(schedule.until))
    if period is not None:
        return read_cut(source, by_period(period, schedule), options)
    if schedule.until not in (NOW, END):
        raise refusal("Only a column of dates can be cut:", "until=TIME needs period=COLUMN.")
    remarks = Remarks()
    in_order = [*_by_name(source, options, remarks).items()]
    history = read_each(dict(in_order[-schedule.n_kept :]), options, remarks)
    return with_times(history, schedule, options)


def _by_name(sources: Any, options: ReadOptions, remarks: Remarks) -> Mapping[Any, Any]:
    """Name each period of a list by its path, or else by its position."""
    if isinstance(sources, Mapping):
        keys = {str(key): key for key in sources}
        in_order = [keys[name] for name in sorted_as_given([*keys], options, remarks)]
        return {key: sources[key] for key in in_order}
    if not (isinstance(sources, list | tuple) and len(sources) > 1):
        raise refusal("One table needs a column to cut it by:", "name it with period=COLUMN.")
    names = [str(source) if is_path(source) else k for k, source in enumerate(sources)]
    if len(set(names)) < len(names):
        raise InputError(f"{max(names, key=names.count)} is given twice.")
    if all(map(is_path, sources)):
        return {path: path for path in sorted_files([*map(str, names)], options, remarks)}
    return dict(zip(names, sources, strict=True))
