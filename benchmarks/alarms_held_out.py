"""The same as ``alarms``, on series that were chosen before the rule and played no part in it."""

from collections.abc import Iterator

from benchmarks.alarms import measure_on
from benchmarks.faults import HELD_OUT
from benchmarks.tables import Row


def measure() -> Iterator[Row]:
    """Yield a row for each series, and one for all."""
    return measure_on(HELD_OUT, a_kind=4)
