"""What describes a period: shares of its rows. All periods of a window are treated alike."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rocarc.core.arrays import Floats, Integers
from rocarc.monitoring.columns import ColumnCounts
from rocarc.phrases import shortened
from rocarc.reading.api import Column

# Kinds of families, from the one that tells a reader most.
_GAPS, _UNSEEN, _MIX, _MODE, _PAIR = range(5)
ABSENT = "is not in the file"
# More would mostly add rare values, whose shares say little.
_COMMON_NUMBERS, _COMMON_LABELS = 12, 30
# Among many numbers, a value with a smaller share only follows its neighbours.
_SPIKE = 0.1
# A timetable brings some new numbers now and then. A changed unit brings a larger share.
_NEW_NUMBERS = 0.2
_QUANTILES = np.arange(1, 8) / 8
# A value or an extreme is still unusual if so many periods have it, as when a fault lasts.
_FEW_PERIODS = 2
# A period that should hold fewer rows of a value lacks it by chance over once in twenty times.
_EXPECTED_ROWS = 3
# Relations are sought in so many of a window's rows and columns, which takes under a second.
_PAIRED_ROWS, _PAIRED_COLUMNS = 4000, 200
# In arcsines of roots: what shuffling must do to a share, for the relation to be watched.
_RELATED = 0.15


@dataclass(frozen=True)
class Family:
    """Shares that tell of one kind of fault."""

    columns: tuple[str, ...]
    # A row for each period, and a column for each share; and what they are counted among.
    counts: Any
    totals: Integers
    # For a share's position: what its rows have in common.
    wording: Callable[[int], str]
    vagueness: int
    # What is scored in place of the counts.
    scored: Any = None

    @property
    def is_ordinary(self) -> bool:
        """Whether it counts values that sound periods have too, and no gaps."""
        return self.vagueness >= _MIX


def column_families(watched: ColumnCounts, periods: slice, sizes: Integers) -> Iterator[Family]:
    """``sizes`` has the rows of each of these periods."""
    column, counts = watched.column, watched.counts[periods]
    name, filled = column.name, counts.sum(axis=1)
    absent, unparsed = watched.absent[periods], watched.unparsed[periods]

    def family(rows: Any, totals: Any, wording: Callable[[int], str], vagueness: int) -> Family:
        rows = np.column_stack([rows])
        return Family((column.source,), rows, totals, lambda k: f"{name} {wording(k)}", vagueness)

    if not column.measure_of:
        yield family(absent, sizes, lambda _: ABSENT, _GAPS)
        yield family(unparsed, sizes - absent, lambda _: f"is not a {column.kind[:-1]}", _GAPS)
        yield family(
            sizes - absent - unparsed - filled, sizes - absent, lambda _: "is missing", _GAPS
        )
    if watched.counts_time or not filled.any():
        return
    used = np.flatnonzero(pooled := counts.sum(axis=0))
    counts, pooled, values = counts[:, used], pooled[used], watched.values[used]
    places, newest = np.arange(len(used)), counts[[-1]].toarray()[0]

    def shown(place: int) -> str:
        return _shown(column, values[place])

    most = _COMMON_NUMBERS if column.labels is None else _COMMON_LABELS
    common = np.argsort(-pooled, kind="stable")[:most]
    if column.labels is None and len(used) > most:
        common = common[pooled[common] >= _SPIKE * pooled.sum()]
    mix = family(counts[:, common].toarray(), filled, lambda k: f"is {shown(common[k])}", _MIX)
    yield mix
    # However much its share varies, a value that nearly every period has is missed when it is gone.
    usual = pooled[common] / pooled.sum()
    is_gone = (mix.counts == 0) & (filled[:, None] * usual >= _EXPECTED_ROWS)
    missed = is_gone * (is_gone.sum(axis=0) <= _FEW_PERIODS) * usual
    yield replace(mix, scored=missed * filled[:, None])
    # Values with shares of their own are left out, lest a column's many zeros hide a stuck value.
    is_other = ~np.isin(places, common)
    mode = f"repeats one value, now {shown((newest * is_other).argmax())},"
    yield family(counts.multiply(is_other).max(axis=1).toarray(), filled, lambda _: mode, _MODE)
    is_rare = np.bincount(counts.indices) <= _FEW_PERIODS
    rare = f"has a value that other periods lack, such as {shown((newest * is_rare).argmax())},"
    unseen = family(counts @ is_rare.astype(int), filled, lambda _: rare, _UNSEEN)
    if column.labels is not None:
        yield unseen
        return
    scored = np.maximum(unseen.counts, _NEW_NUMBERS * filled[:, None])
    yield replace(unseen, vagueness=_MODE, scored=scored)
    cuts = _cuts(pooled)
    below = counts @ (places[:, None] <= cuts).astype(np.int32)
    yield family(below, filled, lambda k: f"is at most {shown(cuts[k])}", _MIX)
    starts = counts.indptr[:-1][filled > 0]
    low = np.sort(np.minimum.reduceat(counts.indices, starts))[: _FEW_PERIODS + 1][-1]
    high = np.sort(np.maximum.reduceat(counts.indices, starts))[-_FEW_PERIODS - 1 :][0]
    ends, median = values[[low, high]], values[np.searchsorted(pooled.cumsum(), pooled.sum() / 2)]

    def outside(k: int) -> str:
        return ("is below ", "is above ")[k] + shown((low, high)[k])

    beyond = np.column_stack([places < low, places > high]).astype(np.int32)
    yield family(counts @ beyond, filled, outside, _MIX)
    with np.errstate(over="ignore", invalid="ignore"):
        # A skewed column has a sharp end, and a little beyond that is far.
        reach = np.minimum(np.abs(ends - median), ends[1] / 2 - ends[0] / 2)
        far = beyond * (np.abs(values[:, None] - ends) > reach)
    yield family(counts @ far, filled, lambda k: outside(k).replace("is ", "is far "), _UNSEEN)


def pair_families(columns: list[ColumnCounts], periods: slice, edges: Integers) -> Iterator[Family]:
    """For each column and its closest relative, the rows in combinations that the relation avoids.

    ``edges`` has the first row of each period, and then the end of the last.
    """
    columns = [own for own in columns if not (own.counts_time or own.column.is_place)]
    columns, sizes = columns[:_PAIRED_COLUMNS], np.diff(edges)
    if len(columns) < 2:
        return
    bins = np.array([_bins(own, periods)[own.codes[edges[0] : edges[-1]]] for own in columns])
    period = np.repeat(np.arange(len(sizes)), sizes)
    place = np.arange(len(period)) + edges[0] - edges[period]
    some = bins[:, place % (1 + len(period) // _PAIRED_ROWS) == 0]
    width = 1 + _COMMON_NUMBERS
    indicators = (some[:, None] == np.arange(width)[:, None]).reshape(-1, some.shape[1])
    together = (indicators := indicators.astype(np.float32)) @ indicators.T
    together = together.reshape(len(columns), width, len(columns), width).transpose(0, 2, 1, 3)
    is_odd, gaps = _avoided(together.astype(float))
    sources = np.array([own.column.source for own in columns])
    gaps[sources[:, None] == sources] = 0
    related = np.flatnonzero(gaps.max(axis=1) > _RELATED)
    for a, b in sorted({(min(j, gaps[j].argmax()), max(j, gaps[j].argmax())) for j in related}):
        is_filled = (bins[a] >= 0) & (bins[b] >= 0)
        odd = np.bincount(period[is_filled & is_odd[a, b][bins[a], bins[b]]], minlength=len(sizes))
        said = f"{columns[a].column.name} and {columns[b].column.name} form an uncommon pair"
        totals = np.bincount(period[is_filled], minlength=len(sizes))
        names = (columns[a].column.source, columns[b].column.source)
        yield Family(names, odd[:, None], totals, lambda _, said=said: said, _PAIR)  # type: ignore[misc]


def _avoided(together: Floats) -> tuple[Any, Floats]:
    """In each pair's table, the cells whose share would grow most if it were shuffled."""
    shape, total = together.shape, together.sum(axis=(2, 3), keepdims=True).clip(1)
    apart = together.sum(axis=3, keepdims=True) * together.sum(axis=2, keepdims=True) / total
    ratio = ((together + 0.5) / (apart + 0.5)).reshape(*shape[:2], -1)
    order = np.argsort(ratio, kind="stable")
    seen, shuffled = (
        arcsine(np.take_along_axis((own / total).reshape(ratio.shape), order, 2).cumsum(axis=2))
        for own in (together, apart)
    )
    gaps = shuffled - seen
    is_odd = np.argsort(order) <= gaps.argmax(axis=2, keepdims=True)
    return is_odd.reshape(shape), gaps.max(axis=2)


def arcsine(shares: Floats) -> Floats:
    """On this scale, a share's sampling variance is 1 / (4 rows), whatever the share."""
    return np.arcsin(np.sqrt(shares.clip(0, 1)))


def _bins(watched: ColumnCounts, periods: slice) -> Integers:
    """For each value: its range, or its rank among the commonest. The last entry is for gaps."""
    pooled = watched.counts[periods].sum(axis=0)
    if watched.column.labels is None and np.count_nonzero(pooled) > _COMMON_NUMBERS:
        bins = np.searchsorted(_cuts(pooled), np.arange(len(pooled)))
    else:
        bins = np.argsort(np.argsort(-pooled, kind="stable")).clip(0, _COMMON_NUMBERS)
    return np.append(bins, -1).astype(np.int8)


def _cuts(pooled: Integers) -> Integers:
    return np.unique(np.searchsorted(pooled.cumsum(), _QUANTILES * pooled.sum()))


def _shown(column: Column, value: Any) -> str:
    text = shortened(column.shown(float(value), 6))
    return text if column.labels is None else f'"{text}"'
