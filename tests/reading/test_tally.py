"""The rows that stand for a column's distinct cells, against pandas' grouping."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from rocarc.reading.sources.stream import Batch
from rocarc.reading.tally import Tally


def tallied(cells, is_by_calendar):
    """The count of each row that is kept, by its position."""
    tally, table = Tally(is_by_calendar=is_by_calendar), pa.table({"0": cells})
    whole = Batch(np.arange(len(cells)), table)
    for start in range(0, len(cells), 70):
        tally.add(tally.count(whole.between(start, start + 70)))
    [counted] = tally.merged()
    return dict(zip(counted.batch.rows, counted.counts, strict=True))


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(
    "values", [[True, False, None], ["b", None, "a", ""], [7, -1, None, 300], [0.5, None, 2.0]]
)
def test_each_cell_is_counted_at_its_first_row(values, seed):
    codes = pd.Series(np.random.default_rng(seed).integers(len(values), size=300))
    expected = {rows.index[0]: len(rows) for _, rows in codes.groupby(codes)}
    assert tallied(pa.array([values[code] for code in codes]), False) == expected


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("n_in_order", [300, 140, 0])
@pytest.mark.parametrize("step", [1, 300, 900])
def test_each_quarter_of_an_hour_keeps_its_earliest_and_latest_time(step, n_in_order, seed):
    seconds = np.random.default_rng(seed).integers(-9000, 9000, size=300) // step * step
    seconds[:n_in_order].sort()
    expected = {}
    for _, times in pd.Series(seconds).groupby(seconds // 900):
        expected[times.idxmax()] = 0
        expected[times.idxmin()] = len(times)
    assert tallied(pa.array(seconds, pa.timestamp("s")), True) == expected
