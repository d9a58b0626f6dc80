"""Fixtures for the tests that run `rocarc compare`."""

import json
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest

from rocarc.cli.main import main
from rocarc.comparison.pooling import pool_samples
from rocarc.reading.api import read_two
from rocarc.reading.options import ReadOptions


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    def refused(self, *words):
        """One line on standard error that holds these words, and nothing else."""
        one_line = (self.status, self.out, len(self.err.splitlines())) == (2, "", 1)
        return one_line and all(word in self.err for word in words)


@pytest.fixture
def rocarc(capsys, tmp_path, monkeypatch):
    """`rocarc compare`, or another command, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, command="compare"):
        status = main([command, *map(str, arguments)])
        out, err = capsys.readouterr()
        return Outcome(status, out, err)

    return run


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    case = rng.random(160) < 0.5
    return pd.DataFrame(
        {
            "weight": rng.normal(1500 * case, 900).round(2),
            "when": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 300, 160), "D"),
            "city": rng.choice(["Zürich", "Bern", "Genève"], 160),
            "height": np.where(rng.random(160) < 0.1, np.nan, rng.uniform(1, 2, 160).round(3)),
            "kind": np.where(case, "malade", "contrôle"),
        }
    )


@pytest.fixture
def small_batches(monkeypatch):
    """Send a small file the way of a large one, in many blocks or batches."""
    monkeypatch.setattr("rocarc.reading.sources.delimited._BLOCK_CHARACTERS", 40 * 31)
    monkeypatch.setattr("rocarc.reading.sources.dialect._BYTES_AT_ONCE", 101)
    monkeypatch.setattr("rocarc.reading.sources.arrow._BATCH_ROWS", 31)
    monkeypatch.setattr("rocarc.reading.tally._FEW_CELLS", 10)


def pooled(first, second):
    """Each row's side, and both samples' typed rows."""
    return pool_samples(read_two(first, second, ReadOptions()).samples)


def remarks(frame):
    """What `read_samples` said."""
    return " ".join([*frame.attrs["rocarc"]["notes"], *frame.attrs["rocarc"]["warnings"]])


def same_values(first, second):
    return first.reset_index(drop=True).equals(second.reset_index(drop=True))


def figures(result):
    """The numbers of a result, or of the command's JSON."""
    values = json.loads(result.out) if isinstance(result, Outcome) else result.to_dict()
    return {key: value for key, value in values.items() if not isinstance(value, list)}
