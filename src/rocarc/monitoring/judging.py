"""The newest period's rank among its window, and what to say of it."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.special import ndtri

from rocarc.core.arrays import Floats, Integers
from rocarc.monitoring.result import Departure
from rocarc.monitoring.shares import ABSENT, Family, arcsine
from rocarc.phrases import percent

# In deviations. Among some dozens of periods, chance alone takes one this far.
_CHANCE = 2.5
# Periods that go less far beyond the others tie, so that a slow season raises few alarms.
_BEYOND = 1.05
# The share of the periods whose deviations set the spread. Half would overlook busy seasons.
_USUAL = 0.8
# Rows come in clumps, as a party's bookings do, so shares jump as if rows were fewer.
_CLUMP = 4


def judge(
    families: list[Family], n_rows: Integers, n_drawn: Integers, step: str, risk: float
) -> tuple[float, tuple[Departure, ...], dict[str, Floats]]:
    """The p-value, the findings, and how far each column goes beyond the others in each period."""
    logs = np.log(n_rows + 0.5)[:, None]
    deviations = [
        *map(_standardised, families),
        _deviations(logs, 1 / np.median(n_rows + 1.0)),
    ]
    ratios = np.array([_beyond_the_others(np.abs(own).max(axis=1)) for own in deviations])
    scores = ratios.max(axis=0).clip(_BEYOND)
    # For each family, the p-value that it would give by itself. Ties count against an alarm.
    p_values = (1 + (scores[:-1] >= ratios[:, -1:]).sum(axis=1)) / len(scores)
    before = f"in the {len(scores) - 1} {step}s before"
    findings = [_row_count(n_rows, before)] if p_values[-1] <= risk else []
    unusual = sorted(np.flatnonzero(p_values[:-1] <= risk).tolist(), key=lambda k: -ratios[k, -1])
    for k in _one_a_column(unusual, families):
        share = int(np.abs(deviations[k][-1]).argmax())
        findings.append(_departure(families[k], share, n_drawn, before))
    by_column: dict[str, Floats] = {"": ratios[-1]}
    for family, own in zip(families, ratios, strict=False):
        for name in family.columns:
            by_column[name] = np.maximum(own, by_column.get(name, 0))
    return float(p_values.min()), tuple(findings), by_column


def _standardised(family: Family) -> Floats:
    """A period that has no rows to count is ordinary here. Its want of them shows elsewhere."""
    counts = family.counts if family.scored is None else family.scored
    if not (counts.any() and family.totals.any()):
        return np.zeros((len(counts), 1))
    totals = family.totals[:, None].clip(1)
    variance = (_CLUMP if family.is_ordinary else 1) / (4 * totals)
    return _deviations(arcsine(counts / totals), variance, family.totals > 0)


def _deviations(values: Floats, variance: Any, counted: Any = slice(None)) -> Floats:
    """From the median, in spreads between periods, or in sampling errors if those are larger."""
    centred = np.zeros(values.shape)
    centred[counted] = values[counted] - np.median(values[counted], axis=0)
    spread = np.quantile(np.abs(centred[counted]), _USUAL, axis=0) / ndtri((1 + _USUAL) / 2)
    return centred / np.sqrt(np.maximum(spread**2, variance))


def _beyond_the_others(extremes: Floats) -> Floats:
    """Each period's over the largest of the others'. So a column with wild days drowns no other."""
    second, first = np.sort(extremes)[-2:]
    return extremes / np.where(extremes == first, second, first).clip(_CHANCE)


def _one_a_column(unusual: list[int], families: list[Family]) -> Iterator[int]:
    """Each column's plainest finding. A pair is named only if neither column has its own."""
    named: set[str] = set()
    chosen = []
    for k in sorted(unusual, key=lambda k: families[k].vagueness):
        if named.isdisjoint(columns := families[k].columns):
            named.update(columns[:1] if len(columns) == 1 else ())
            chosen.append(k)
    return (k for k in unusual if k in chosen)


def _row_count(n_rows: Integers, before: str) -> Departure:
    low, high = int(n_rows[:-1].min()), int(n_rows[:-1].max())
    usual = f"{low:,} to {high:,}" if low < high else f"always {low:,}"
    seen = {0: "are no rows", 1: "is 1 row"}.get(n_rows[-1], f"are {n_rows[-1]:,} rows")
    text = f"There {seen}; {before}, {usual}."
    return Departure(text, (), int(n_rows[-1]), low, high, n_rows.astype(float))


def _departure(family: Family, share: int, n_drawn: Integers, before: str) -> Departure:
    shares = family.counts[:, share] / np.where(family.totals > 0, family.totals, np.nan)
    now, low, high = float(shares[-1]), float(np.nanmin(shares[:-1])), float(np.nanmax(shares[:-1]))
    usual = f"{percent(low)[:-1]} to {percent(high)}"
    if percent(low) == percent(high):
        usual = f"{'always' if low == high else 'about'} {percent(low)}"
    said = family.wording(share)
    if said.endswith(ABSENT):
        name, count = family.columns[0], int((shares[:-1] == 0).sum())
        text = f"{name} {'has vanished' if now else 'is new'}; {before}, {count or 'none'} had it."
    else:
        rows = "rows" if family.totals[-1] == n_drawn[-1] else "the filled rows"
        text = f"{said} in {percent(now)} of {rows}; {before}, {usual}."
    return Departure(text, family.columns, now, low, high, shares)
