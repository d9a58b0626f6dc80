"""The leaderboard's tables, read back and arranged for the page and for LaTeX."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from rocarc.paper.benchmark.intervals import ALL_SIZES, Interval, decimals_for
from rocarc.paper.benchmark.methods import label_of
from rocarc.paper.records import read_json, read_table


class Cell(NamedTuple):
    """One method's result on one data set. It has no interval if the method failed there."""

    interval: Interval | None
    is_best: bool

    @property
    def margin(self) -> float:
        """Return half the interval's width, before a limit was moved into the metric's range."""
        mean, low, high = self.interval or (0, 0, 0)
        return max(high - mean, mean - low)

    @property
    def shown_margin(self) -> str:
        """Write the margin, with enough decimals that only none is shown as zero."""
        return f"{self.margin:.{decimals_for([self.margin], 3)}f}"


class Standings:
    """What ``write_tables`` wrote. ``labels`` names the user's methods."""

    def __init__(
        self, means: Path, ranks: Path, tests: Path, overview: Path, labels: Mapping[str, str]
    ) -> None:
        self.means = read_table(means)
        self.ranks = read_table(ranks)
        self.tests = read_table(tests)
        self.overview: dict[str, Any] = read_json(overview)
        self.metrics: list[str] = self.ranks["metric"].unique().tolist()
        self.methods: list[str] = self.ranks["method"].unique().tolist()
        self.labels = {method: label_of(method, labels) for method in self.methods}

    def rows(self, metric: str, n_pos: str = ALL_SIZES) -> dict[str, list[Cell]]:
        """Return each data set's cells for one metric and size, in the order of ``methods``."""
        is_chosen = (self.means["metric"] == metric) & (self.means["n_pos"] == n_pos)
        rows = {}
        for dataset, results in self.means[is_chosen].groupby("dataset", sort=False):
            intervals = {r.method: Interval(r.mean, r.low, r.high) for r in results.itertuples()}
            is_highest = results["mean"] == results["mean"].max()
            best = set(results["method"][is_highest])
            rows[dataset] = [Cell(intervals.get(method), method in best) for method in self.methods]
        return rows

    def ranking(self, metric: str) -> pd.DataFrame:
        """Return each method's mean rank and fitting time, in the order of ``methods``."""
        return self.ranks[self.ranks["metric"] == metric]

    def contrasts(self, metric: str) -> pd.DataFrame:
        """Return each pair's test across the data sets."""
        return self.tests[self.tests["metric"] == metric]
