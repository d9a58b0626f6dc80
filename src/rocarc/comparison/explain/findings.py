"""Rules of one or two conditions whose shares differ: sought in training rows, then certified."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from rocarc.comparison.explain.conditions import HAS, IS, MISSING, Condition, binned, worth_trying
from rocarc.comparison.scoring.texts import word_table
from rocarc.core.arrays import Bools, Floats
from rocarc.core.certificates import sum_lower
from rocarc.core.permutation import at_most
from rocarc.inference.units import Split
from rocarc.phrases import UNNAMED, percent, with_article
from rocarc.reading.api import TEXTS, Sample
from rocarc.reporting.records import Breakdown, Finding

# A reader takes in five. Each that is counted takes a share of alpha, and some fail.
_SHOWN, _COUNTED = 5, 8
# These keep the search within a few seconds. The rows are of each sample.
_SEARCHED_ROWS, _PAIRED_ROWS, _MOST_COLUMNS, _MOST_PAIRED_CONDITIONS = 10_000, 4000, 500, 1000
# Twice the log-likelihood ratio that a rule needs in the training rows. There are more pairs.
_SINGLE_GAIN, _PAIR_GAIN = 6.0, 12.0
# These two were tuned for readable findings on the benchmarks' tables, and any would be valid. A
# simpler rule wins with this share of the best gain, and a further one must be this much new.
_NEARLY_AS_GOOD, _MOSTLY_NEW = 0.85, 0.6


class _Rule(NamedTuple):
    gain: float
    conditions: tuple[Condition, ...]

    def met(self, sample: Sample) -> Bools:
        return np.all([condition.met(sample) for condition in self.conditions], axis=0)

    def sources(self, sample: Sample) -> tuple[str, ...]:
        return tuple(sample.columns[condition.position].source for condition in self.conditions)


def find(
    pool: Sample, split: Split, excess: Floats, names: tuple[str, str], alpha: float
) -> tuple[Finding, ...]:
    """Return the findings. They hold together, since alpha is divided among the counted rules."""
    search = _Search(pool, split, _SEARCHED_ROWS, alpha)
    ranked = np.argsort(-excess, kind="stable").tolist()
    columns = [j for j in ranked if not pool.columns[j].is_dimension][:_MOST_COLUMNS]
    singles = sorted((rule for j in columns for rule in search.singles(j)), key=lambda r: -r.gain)
    telling_first = list(dict.fromkeys(rule.conditions[0].position for rule in singles))
    pairs = _Search(pool, split, _PAIRED_ROWS, alpha).pairs(telling_first)
    rules = search.distinct([*(rule for rule in singles if rule.gain > _SINGLE_GAIN), *pairs])
    counted = [_certified(pool, split, names, rule, alpha / len(rules)) for rule in rules]
    found = sorted(filter(None, counted), key=lambda finding: -finding.difference_lower)
    # A fault in one column also shows in its pairs, which tell the reader less.
    alone = {finding.columns[0] for finding in found if len(finding.columns) == 1}
    found.sort(key=lambda f: len(f.columns) == 2 and not alone.isdisjoint(f.columns))
    return tuple(found[:_SHOWN])


class _Search:
    """A search for rules among some of the training rows."""

    def __init__(self, pool: Sample, split: Split, most_rows: int, alpha: float) -> None:
        rows = at_most(split.train, split.positive, most_rows, split.rng)
        self.sample, self.positive = pool.take(rows), split.positive[rows]
        self.alpha = alpha
        self.units = np.bincount(split.positive[split.held_out[split.independent]]).min()

    def gains(self, first: Floats, second: Floats) -> Floats:
        """Rate rules that so many rows meet, by no more than bets on the units could win."""
        n_pos, n_neg = int(self.positive.sum()), int((~self.positive).sum())
        high, low = first / n_pos, second / n_neg
        reach = 2 * self.units * np.log1p(np.abs(high - low) / (1 + np.abs(high + low - 1)))
        gains = np.minimum(_likelihood_ratio(first, second, n_pos, n_neg), 2 * reach)
        return np.where(reach > np.log(2 / self.alpha), gains, 0)

    def singles(self, position: int) -> Iterator[_Rule]:
        """Yield the best condition on the column, and on free text the best words."""
        sample, positive, column = self.sample, self.positive, self.sample.columns[position]
        if tried := list(worth_trying(sample, position, fine=True)):
            met = np.array([condition.met(sample) for condition in tried])
            gains = self.gains(met[:, positive].sum(axis=1), met[:, ~positive].sum(axis=1))
            # Of those that say nearly the same, the plainest is taken, and else the rarest.
            is_simple = np.array([one.relation in (IS, MISSING) for one in tried])
            is_simple &= gains > _NEARLY_AS_GOOD * gains.max()
            best = np.lexsort((met.sum(axis=1), -gains.round(6), ~is_simple))[0]
            yield _Rule(gains[best] * (_NEARLY_AS_GOOD if column.measure_of else 1), (tried[best],))
        if column.kind == TEXTS:
            table, words = word_table(column.texts(sample.values[:, position]))
            counts = (positive @ table, ~positive @ table)
            # Longer texts have more of every word, so its share of all words must differ too.
            among_words = _likelihood_ratio(*counts, counts[0].sum() + 1, counts[1].sum() + 1)
            gains = np.minimum(self.gains(*counts), 1.5 * among_words)
            for k in np.argsort(-gains)[:_COUNTED]:
                yield _Rule(gains[k], (Condition(position, HAS, words[k]),))

    def pairs(self, columns: list[int]) -> Iterator[_Rule]:
        """Yield the pairs that gain more than their columns' best conditions do together."""
        tried: list[Condition] = []
        for position in columns:
            if len(tried) < _MOST_PAIRED_CONDITIONS:
                tried += worth_trying(self.sample, position, fine=False)
        if not tried:
            return
        met = np.array([condition.met(self.sample) for condition in tried], np.float32)
        sides = (met[:, self.positive], met[:, ~self.positive])
        gains = self.gains(*(np.rint(side @ side.T) for side in sides))
        owner, alone = np.array([one.position for one in tried]), np.zeros(len(self.sample.columns))
        np.maximum.at(alone, owner, gains.diagonal())
        beyond = np.where(owner[:, None] < owner, gains - alone[owner][:, None] - alone[owner], 0)
        for _ in range(_COUNTED):
            i, j = np.unravel_index(beyond.argmax(), beyond.shape)
            if beyond[i, j] <= _PAIR_GAIN:
                return
            yield _Rule(beyond[i, j], (tried[i], tried[j]))
            beyond[np.ix_(owner == owner[i], owner == owner[j])] = 0

    def distinct(self, rules: list[_Rule]) -> list[_Rule]:
        """Keep the best few, none far weaker than the best, and none that a better one explains."""
        kept: list[_Rule] = []
        for rule in sorted(rules, key=lambda rule: -rule.gain):
            sources, size = set(rule.sources(self.sample)), len(rule.conditions)
            if len(kept) == _COUNTED or (
                kept and rule.gain < min(kept[0].gain / 2, 2.5 * size * _SINGLE_GAIN)
            ):
                continue
            akin = [one for one in kept if not sources.isdisjoint(one.sources(self.sample))]
            if not akin or self._adds_to(akin, rule):
                kept.append(rule)
        return kept

    def _adds_to(self, others: list[_Rule], rule: _Rule) -> bool:
        """Say whether most of a rule's difference is left once the others are allowed for."""
        regressors = [
            self.positive,
            np.ones(len(self.positive)),
            *(r.met(self.sample) for r in others),
        ]
        met = rule.met(self.sample)
        left = np.linalg.lstsq(np.transpose(regressors), met.astype(float))[0][0]
        return bool(left / (met[self.positive].mean() - met[~self.positive].mean()) > _MOSTLY_NEW)


def _likelihood_ratio(first: Floats, second: Floats, n_first: int, n_second: int) -> Floats:
    """Return twice the log-likelihood ratio of two shares against one."""

    def fit(count: Floats, size: int) -> Floats:
        return xlogy(count, count / size) + xlogy(size - count, 1 - count / size)

    first, second = first.astype(float), second.astype(float)
    apart = fit(first, n_first) + fit(second, n_second)
    return 2 * (apart - fit(first + second, n_first + n_second))


def _certified(
    pool: Sample, split: Split, names: tuple[str, str], rule: _Rule, alpha: float
) -> Finding | None:
    """Bound a rule's difference, in the direction that the training rows show.

    The shares that are quoted are of all rows.
    """
    met = rule.met(pool)
    favoured = np.greater(*split.means(met[split.train], split.train))
    as_expected = (met == (split.positive == favoured)).astype(float)
    held = split.certifying(as_expected[split.held_out])
    pilot = split.pilot(as_expected[split.train])
    first, second = split.means(met, slice(None))
    lower = sum_lower(held, pilot, alpha, split.rng, coins=not split.grouped) - 1
    if (lower := min(lower, (first - second) * (1 if favoured else -1))) <= 0:
        return None
    said = " and ".join(condition.text(pool) for condition in rule.conditions)
    one, other = (
        ("the first sample", "the second") if names == UNNAMED else map(with_article, names)
    )
    shares = f"{percent(first)} of {one}, against {percent(second)} of {other}"
    breakdown = _breakdown(pool, split, rule)
    clauses = tuple(condition.clause(pool) for condition in rule.conditions)
    text = f"{said} in {shares}."
    return Finding(text, rule.sources(pool), first, second, lower, breakdown, clauses)


def _breakdown(pool: Sample, split: Split, rule: _Rule) -> Breakdown:
    """Return both samples' shares in the bins of the rule's columns, for its plot."""
    labels, row_bins = zip(
        *(binned(pool, split.unit, condition) for condition in rule.conditions), strict=True
    )
    met = [condition.met(pool) for condition in rule.conditions]
    inside = [np.bincount(bins, meets) > 0 for bins, meets in zip(row_bins, met, strict=True)]
    shares = np.zeros((2, *map(len, labels)))
    np.add.at(shares, (1 - split.positive, *row_bins), split.weight)
    titles = tuple(pool.columns[condition.position].name for condition in rule.conditions)
    return Breakdown([*labels], inside, np.array([side / side.sum() for side in shares]), titles)
