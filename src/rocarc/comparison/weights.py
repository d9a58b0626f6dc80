"""An angle and a weight for each row, from a second fit that is cross-fitted on all of them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from rocarc.comparison.scoring.discriminator import Discriminator
from rocarc.comparison.scoring.encoding import Feature, encode, plain_features
from rocarc.comparison.scoring.stacking import PRICE, monotone_logistic
from rocarc.comparison.support import Ranges, without_counterpart
from rocarc.core.arrays import Bools, Floats, Integers
from rocarc.core.permutation import at_most
from rocarc.core.roc import auc, chance_error
from rocarc.diagnostics import Diagnostic, Remarks
from rocarc.errors import InputError
from rocarc.inference.units import MIN_ROWS, MOST_TRAINING_ROWS, Split, take_rows
from rocarc.phrases import percent
from rocarc.reading.api import Sample

# Each row's fit then sees four fifths of the others.
_FOLDS = 5
# The quantiles of the score between which the log ratio has a slope of its own.
_KNOTS = (0, 0.03, 0.2, 0.5, 0.8, 0.97, 1)
# So many rows of each sample give the AUC that is left to within 0.02.
_CHECKED_ROWS = 4000
# A tilt of this variance costs 3% of the effective size. More features would only dilute it.
_TILT_VARIANCE, _TILTED_FEATURES = 0.03, 200
# Past either, the weighted rows are no stand-in for the first sample.
_LEAST_EFFECTIVE, _MOST_LEFT = 0.1, 0.6


@dataclass(frozen=True)
class _Calibration:
    """A map from a score to the ratio of the densities, whose logarithm is piecewise linear."""

    knots: Floats
    logs: Floats
    # One row's ratio, however wild, stays below the root of the number of rows.
    most: float

    @classmethod
    def of(cls, scores: Floats, positive: Bools) -> Self:
        """Fit a flat, a straight and a bent line that never fall, and take the best."""
        knots = np.unique(np.quantile(scores, _KNOTS))
        most = np.sqrt((~positive).sum())
        if len(knots) < 2:
            return cls(knots, np.zeros(1), most)
        ramps = np.column_stack(
            [np.interp(scores, knots[k : k + 2], (0, 1)) for k in range(len(knots) - 1)]
        )
        line = np.diff(knots) / scores.std()
        fits = []
        for steps in (np.zeros((len(line), 1)), line[:, None], np.eye(len(line))):
            deviance, weights = monotone_logistic(ramps @ steps, positive)
            fits.append((deviance, np.append(0, steps @ weights[:-1]).cumsum() + weights[-1]))
        (flat, _), straight, bent = fits
        deviance, logs = bent if bent[0] < straight[0] - 2 * PRICE else straight
        # What chance could have gained is taken off. A trace of the score keeps the rows' order.
        kept = max(0, 1 - (3 * PRICE / max(flat - deviance, 1e-9)) ** 2)
        return cls(knots, kept * logs + 1e-3 * np.linspace(-1, 1, len(knots)), most)

    def angles(self, scores: Floats, tilts: Any = 0) -> Floats:
        """Return the angles of these scores, with a further term in each log ratio."""
        ratios = np.exp((np.interp(scores, self.knots, self.logs) + tilts).clip(-30, 30))
        return np.arctan(ratios / np.hypot(1, ratios / self.most))


@dataclass(frozen=True)
class _Tilt:
    """A small linear term of the log ratio, for what no model stood out enough to learn."""

    features: list[Feature]
    centre: Floats
    # A row for each fold.
    slopes: Floats

    @classmethod
    def of(cls, sample: Sample, positive: Bools, folds: Integers, ratios: Floats) -> Self:
        """Fit each fold's tilt towards the first sample's means, on the other folds."""
        features = [*plain_features(sample)][:_TILTED_FEATURES]
        X = encode(features, sample)
        covariance, slopes = np.atleast_2d(np.cov(X.T)), []
        for fold in range(_FOLDS):
            first, second = (side & (folds != fold) for side in (positive, ~positive))
            shortfall = X[first].mean(axis=0) - np.average(X[second], 0, ratios[second])
            slope = np.linalg.solve(covariance + 0.1 * np.diag(X.var(axis=0) + 1e-3), shortfall)
            slopes.append(slope / max(1, np.sqrt(slope @ covariance @ slope / _TILT_VARIANCE)))
        return cls(features, X.mean(axis=0), np.array(slopes))

    def by_fold(self, sample: Sample) -> Floats:
        """Return each row's term under each fold's tilt."""
        return (encode(self.features, sample) - self.centre) @ self.slopes.T


@dataclass(frozen=True)
class Scores:
    """What ``keep_scores`` keeps. Each pair is for the first sample and the second."""

    angles: tuple[Floats, Floats]
    positions: tuple[Integers, Integers]
    scorer: Discriminator
    calibration: _Calibration
    tilt: _Tilt | None
    # From a user's new rows to what the scorer takes.
    prepare: Callable[[Any], Any]
    # None under the user's own classifier, and in results that earlier releases stored.
    ranges: Ranges | None = None

    def angle(self, rows: Any) -> Floats:
        """Return the angles of rows that the fit has not seen."""
        X = self.prepare(rows)
        tilts = self.tilt.by_fold(X).mean(axis=1) if self.tilt else 0
        angles = self.calibration.angles(self.scorer.decision_function(X), tilts)
        return self.ranges.applied(angles, X, self.calibration.most) if self.ranges else angles

    def weights(self) -> Floats:
        """Return the second sample's weights, which have the mean 1."""
        ratios = np.tan(self.angles[1])
        return ratios / ratios.mean()


def fit_scores(
    X: Any, pool: Sample, split: Split, model: Any, remarks: Remarks, **kept: Any
) -> dict[str, Any]:
    """Return the fields of a result that ``keep_scores`` adds. Of the split, only the units count.

    ``X`` is what the model takes, which is ``pool`` unless the model is the user's own.
    """
    positive, rng = split.positive, split.rng
    folds, every_row = _folds(positive, split.unit, rng), np.arange(len(positive))
    seen = at_most(every_row, positive, MOST_TRAINING_ROWS, rng)
    scorer = _fitted(model, X, positive, folds, seen, rng)
    scores = np.empty(len(positive))
    scores[seen] = scorer.fitted_.out_of_fold
    if len(unseen := np.setdiff1d(every_row, seen)):
        scores[unseen] = scorer.decision_function(take_rows(X, unseen))
    if not np.isfinite(scores).all():
        raise InputError(f"{scorer.fitted_.name} gave NaN or infinite scores.")

    calibration = _Calibration.of(scores, positive)
    angles, tilt, ranges = calibration.angles(scores), None, None
    if isinstance(X, Sample):
        tilt = _Tilt.of(X.take(seen), positive[seen], folds[seen], np.tan(angles[seen]))
        angles = calibration.angles(scores, tilt.by_fold(X)[every_row, folds])
        ranges = Ranges.of(X, positive, angles)
        angles = ranges.applied(angles, X, calibration.most)
    by_sample = (angles[positive], angles[~positive])
    found = Scores(
        by_sample, scorer=scorer, calibration=calibration, tilt=tilt, ranges=ranges, **kept
    )

    weights = found.weights()
    effective_size = float(weights.sum() ** 2 / (weights @ weights))
    auc_left, is_far = _auc_left(model, X, split, folds, weights, effective_size)
    share_alone, where = without_counterpart(pool, positive, split.unit, scores)
    causes = []
    if effective_size < _LEAST_EFFECTIVE * len(weights) or share_alone > 0.5:
        causes.append("The samples hardly overlap, so weights cannot make them alike.")
    elif is_far and not share_alone:
        causes.append("The weights do not make the samples alike.")
    if share_alone:
        causes.append(
            f"About {percent(share_alone)} of the first sample has no counterpart in the second, "
            f"so no weights can stand in for it. It lies where {where}."
        )
    if causes:
        causes.append(
            f"Weighted, the second sample's {len(weights):,} rows count as {effective_size:,.0f}, "
            f"and an AUC of {auc_left:.2f} is left."
        )
        remarks.warnings.append(Diagnostic("little-overlap", " ".join(causes)))
    return {"_scores": found, "effective_size": effective_size, "auc_left": auc_left}


def _auc_left(
    model: Any, X: Any, split: Split, folds: Integers, weights: Floats, effective_size: float
) -> tuple[float, bool]:
    """Return how well a new model tells the weighted rows apart, and whether that is too well.

    The calibrated score would look useless by construction, which is why a new model tries.
    """
    positive, rng = split.positive, split.rng
    # It would notice repeated rows, so none is drawn twice, and so few that the weights still show.
    count = min(len(weights), int(np.clip(effective_size / 3, MIN_ROWS, _CHECKED_ROWS)))
    drawn = rng.choice(np.flatnonzero(~positive), count, replace=False, p=weights / weights.sum())
    # Each fold keeps a row of each sample.
    _, spare = np.unique(2 * folds + positive, return_index=True)
    first = at_most(np.flatnonzero(positive), positive, _CHECKED_ROWS, rng)
    rows = np.unique(np.concatenate([first, drawn, spare]))
    # Its own folds chose it, and would flatter it, so it is judged on two that it never saw.
    learnt, held = rows[folds[rows] >= 2], rows[folds[rows] < 2]
    judge = _fitted(model, X, positive, folds, learnt, rng)
    left = auc(judge.decision_function(take_rows(X, held)), positive[held])
    return max(0.5, left), left > _MOST_LEFT + 2 * chance_error(positive[held])


def _folds(positive: Bools, unit: Integers, rng: np.random.Generator) -> Integers:
    """Deal the units into folds in turn: the first sample's, shared ones, the second's."""
    kind = (np.bincount(unit, ~positive) > 0).astype(int) - (np.bincount(unit, positive) > 0)
    return (np.argsort(np.lexsort((rng.random(len(kind)), kind))) % _FOLDS)[unit]


def _fitted(
    model: Any, X: Any, positive: Bools, folds: Integers, rows: Integers, rng: np.random.Generator
) -> Discriminator:
    seed = int(rng.integers(2**31))
    return Discriminator(model, for_weights=True).fit(
        take_rows(X, rows), positive[rows], folds=folds[rows], seed=seed
    )
