"""Which columns carry the difference. This describes the held-out rows, and certifies nothing."""

from collections.abc import Iterator

import numpy as np

from rocarc.comparison.scoring.discriminator import Discriminator
from rocarc.comparison.scoring.encoding import encode
from rocarc.comparison.scoring.target_encoding import COARSE, FINE, Bins, target_encoded
from rocarc.core.arrays import Bools, Floats
from rocarc.core.permutation import at_most
from rocarc.core.roc import auc, auc_gain, chance_error
from rocarc.inference.units import Split
from rocarc.reading.api import Sample
from rocarc.reporting.records import ColumnRole

# So many rows of each sample give an AUC to within 0.02, and each column costs a pass over them.
_EXAMINED_ROWS, _MOST_COLUMNS = 2000, 60
# Columns after so many are examined only if a glance shows that the model needs them.
_LIKELY = 12
# In standard errors. Among 60 columns, chance passes it once in 70 times.
_SIGNIFICANT = 3.5


def column_roles(
    pool: Sample, split: Split, scorer: Discriminator, excess: Floats
) -> tuple[ColumnRole, ...]:
    """Return the columns that matter by either measure, most first, or else the nearest three.

    Both are needed: a column with a twin loses nothing when shuffled, and one that acts only
    with another is worth nothing alone.
    """
    train = at_most(split.train, split.positive, _EXAMINED_ROWS, split.rng)
    rows = at_most(split.held_out, split.positive, _EXAMINED_ROWS, split.rng)
    learnt, held, positive = pool.take(train), pool.take(rows), split.positive[rows]
    features = encode(scorer.features_, held)
    sources = [{pool.columns[j].source for j in feature.columns} for feature in scorer.features_]
    intact = scorer.fitted_.score(features) if sources else np.empty(0)

    def alone(name: str) -> float:
        scores = [*features[:, [names == {name} for names in sources]].T]
        for j in (j for j, column in enumerate(pool.columns) if column.source == name):
            scores += _scores_alone(j, learnt, split.positive[train], held)
        return max(0.5, *(auc(score, positive) for score in scores))

    def shuffled(name: str, rows: slice) -> tuple[float, float]:
        """Return the AUC that is lost when a column is shuffled, and its standard error."""
        changed = features[rows].copy()
        reads_it = [name in names for names in sources]
        changed[:, reads_it] = np.random.default_rng(0).permutation(changed[:, reads_it])
        return auc_gain(intact[rows], scorer.fitted_.score(changed), positive[rows])

    # Most columns lose nothing, which 200 rows of each sample show.
    glance = slice(None, None, max(1, min(np.bincount(positive)) // 200))

    def stands_out(name: str, n_named: int) -> bool:
        """Say whether a column is worth a full pass. After a dozen, only a strong one is."""
        gain, error = shuffled(name, glance)
        return gain > error * (1 if n_named < _LIKELY else _SIGNIFICANT)

    roles: dict[ColumnRole, bool] = {}
    names = dict.fromkeys(pool.columns[j].source for j in np.argsort(-excess, kind="stable"))
    for rank, name in enumerate([*names][:_MOST_COLUMNS]):
        is_likely = rank < min(_LIKELY, 3 + int((excess > 0).sum())) or glance.step == 1
        if is_likely or (sources and stands_out(name, sum(roles.values()))):
            area, (gain, error) = alone(name), shuffled(name, slice(None)) if sources else (0, 0)
            matters = area - 0.5 > _SIGNIFICANT * chance_error(positive)
            role = ColumnRole(name, area, max(gain, 0.0) if sources else None)
            roles[role] = matters or gain > max(_SIGNIFICANT * error, 0.002)
    ranked = sorted(roles, key=lambda role: -((role.loss or 0) + role.alone))
    return tuple([role for role in ranked if roles[role]] or ranked[:3])


def _scores_alone(column: int, train: Sample, positive: Bools, held: Sample) -> Iterator[Floats]:
    """Yield its target encodings, its value and its distance from the middle, either way round."""
    for n_ranges in (COARSE, FINE, 200):
        yield target_encoded([Bins.of(train, column, n_ranges)], train, positive)[0].compute(held)
    if train.columns[column].labels is None:
        values = np.nan_to_num(held.values[:, column], nan=-np.inf)
        rank = np.searchsorted(np.sort(values), values) / len(values)
        yield from (rank, -rank, np.abs(rank - 0.5), -np.abs(rank - 0.5))
