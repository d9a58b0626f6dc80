"""What each public function gets from the reader, with no analysis after it."""

from pkgutil import resolve_name

import pandas as pd
import pytest

import rocarc
from rocarc import InputError
from rocarc.reading import api


class ReadError(Exception):
    """Ends a question once it has read its tables. Its argument is what the reader gave."""


def read_by(question, entry_point, *arguments, **keywords):
    """Call a public function, and return what it got from the reader, or else the refusal."""
    read = resolve_name(f"rocarc.{entry_point}")

    def read_and_stop(*arguments, **keywords):
        raise ReadError(read(*arguments, **keywords))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(f"rocarc.{entry_point}", read_and_stop)
        with pytest.raises((ReadError, InputError)) as raised:
            question(*arguments, **keywords)
    return raised.value.args[0]


def compared(*sources, question=rocarc.compare, **keywords):
    return read_by(question, "comparison.api.read_two", *sources, **keywords)


def audited(first, second, **keywords):
    tables = {"train": second, "holdout": second}
    read = read_by(
        rocarc.audit, "auditing.api.read_synthetic_and_real", first, **tables, **keywords
    )
    return read if isinstance(read, str) else read[0]


def monitored(source, **keywords):
    keywords = {"until": "end"} | keywords
    return read_by(rocarc.monitor, "monitoring.api.read_history", source, **keywords)


def frame_of(read, number):
    """One sample or period, as pandas holds its typed values."""
    if isinstance(read, api.Reading):
        return read.samples[number].to_frame().reset_index(drop=True)
    plain = [typed for typed in read.columns if not typed.column.measure_of]
    rows = read.periods == number
    return pd.DataFrame({one.column.name: one.column.restored(one.values[rows]) for one in plain})


def everything_in(read):
    """All that an analysis could see, in a form that can be compared."""
    if isinstance(read, str):
        return read
    if isinstance(read, api.Reading):
        samples = [(s.name, [*s.rows], s.positions, s.values) for s in read.samples]
        columns, details = read.samples[0].columns, (samples, read.notes, read.warnings)
    else:
        values = [(typed.values, typed.is_unparsed) for typed in read.columns]
        periods = (read.names, read.n_rows, read.periods, read.unfinished)
        columns, details = [typed.column for typed in read.columns], (values, periods, read.remarks)
    return [vars(column) for column in columns], details
