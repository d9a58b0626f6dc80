"""Two properties of the reader, on every dirty file that the tests have."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rocarc
from rocarc import InputError
from rocarc.reading.opening import open_table
from rocarc.reading.options import ReadOptions
from tests.reading.dirty import DIRTY
from tests.reading.spying import audited, compared, everything_in, frame_of, monitored

pytestmark = pytest.mark.filterwarnings("ignore::rocarc.AssumptionWarning")
LONGER_THAN_ANY = 10**6


@pytest.fixture(params=DIRTY)
def dirty(request, table, tmp_path, monkeypatch):
    """Two paths, which may be one, and the keywords that they need."""
    monkeypatch.chdir(tmp_path)
    write, keywords = DIRTY[request.param]
    paths = write(table)
    first, second = paths if isinstance(paths, tuple) else (paths, paths)
    assert Path(first).exists()
    return first, second, keywords or {}


def test_all_questions_type_a_file_alike(dirty):
    first, second, keywords = dirty
    expected = compared(first, second, **keywords)
    others = [
        compared(first, {"second": second}, question=rocarc.compare_many, **keywords),
        audited(first, second, **keywords),
        monitored({0: first, 1: second}, **keywords),
    ]
    for read in others:
        if isinstance(expected, str):
            assert read.endswith(expected)
            continue
        for number in (0, 1):
            pd.testing.assert_frame_equal(
                frame_of(read, number), frame_of(expected, number), check_exact=True
            )


def test_a_subsample_longer_than_the_table_changes_nothing(dirty, request):
    """The table is read whole in one batch, and drawn from in many, as a large file is."""
    first, second, keywords = dirty

    def read_in_every_way(**more):
        return [
            everything_in(compared(first, second, **keywords, **more)),
            everything_in(compared(first, label="kind", positive="malade", **keywords, **more)),
            everything_in(monitored(first, period="when", every="month", **keywords, **more)),
        ]

    whole = read_in_every_way()
    request.getfixturevalue("small_batches")
    np.testing.assert_equal(read_in_every_way(subsample=LONGER_THAN_ANY), whole)

    # A shorter one has the same cells in the rows that it has, or is refused in the same words.
    table, drawn = (or_refusal(opened, first, keywords | more) for more in ({}, {"subsample": 25}))
    if isinstance(table, str):
        assert drawn == table
        return
    assert (drawn.names, len(drawn.rows)) == (table.names, 25)
    for j in range(0 if {"columns", "ignore"} & keywords.keys() else len(table.names)):
        cells, drawn_cells = (or_refusal(one.column, j) for one in (table, drawn))
        if isinstance(cells, str):
            assert drawn_cells == cells
        else:
            expected = cells.iloc[drawn.positions]
            pd.testing.assert_series_equal(drawn_cells, expected, check_categorical=False)


def opened(path, keywords):
    return open_table(path, "", ReadOptions.checked("compare", keywords)).table


def or_refusal(function, *arguments):
    """Return the function's value, or else the words with which it refuses."""
    try:
        return function(*arguments)
    except InputError as error:
        return str(error)
