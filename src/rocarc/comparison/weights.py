"""An angle and a weight for each row, from a second fit that is cross-fitted on all of them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from rocarc.comparison.scoring.discriminator import Discriminator
from rocarc.comparison.scoring.encoding import Feature, encode, plain_features
from rocarc.comparison.scoring.stacking import PRICE, monotone_logistic
from rocarc.core.arrays import Bools, Floats, Integers
from rocarc.core.permutation import at_most
from rocarc.core.roc import auc, chance_error
from rocarc.diagnostics import Diagnostic, Remarks
from rocarc.errors import InputError
from rocarc.inference.units import MIN_ROWS, MOST_TRAINING_ROWS, Split, take_rows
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
    """From a score to the ratio of the densities. Its logarithm is piecewise linear, and rises."""

    knots: Floats
    logs: Floats
    # One row's ratio, however wild, stays below the root of the number of rows.
    most: float

    @classmethod
    def of(cls, scores: Floats, positive: Bools) -> Self:
        knots, most = np.unique(np.quantile(scores, _KNOTS)), np.sqrt((~positive).sum())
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
        """Towards the first sample's means, in the other folds."""
        features = [*plain_features(sample)][:_TILTED_FEATURES]
        X = encode(features, sample)
        covariance, slopes = np.atleast_2d(np.cov(X.T)), []
        for fold in range(_FOLDS):
            first, second = (side & (folds != fold) for side in (positive, ~positive))
            gap = X[first].mean(axis=0) - np.average(X[second], 0, ratios[second])
            slope = np.linalg.solve(covariance + 0.1 * np.diag(X.var(axis=0) + 1e-3), gap)
            slopes.append(slope / max(1, np.sqrt(slope @ covariance @ slope / _TILT_VARIANCE)))
        return cls(features, X.mean(axis=0), np.array(slopes))

    def by_fold(self, sample: Sample) -> Floats:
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

    def angle(self, rows: Any) -> Floats:
        """For rows that the fit has not seen."""
        X = self.prepare(rows)
        tilts = self.tilt.by_fold(X).mean(axis=1) if self.tilt else 0
        return self.calibration.angles(self.scorer.decision_function(X), tilts)

    def weights(self) -> Floats:
        """The second sample's, with mean 1."""
        ratios = np.tan(self.angles[1])
        return ratios / ratios.mean()


def fit_scores(X: Any, split: Split, model: Any, remarks: Remarks, **kept: Any) -> dict[str, Any]:
    """The fields of a result that ``keep_scores`` adds. Of the split, only the units count."""
    positive, unit, rng = split.positive, split.unit, split.rng
    folds, every_row = _folds(positive, unit, rng), np.arange(len(positive))
    seen = at_most(every_row, positive, MOST_TRAINING_ROWS, rng)
    scorer = _fitted(model, X, positive, folds, seen, rng)
    scores = np.empty(len(positive))
    scores[seen] = scorer.fitted_.out_of_fold
    if len(unseen := np.setdiff1d(every_row, seen)):
        scores[unseen] = scorer.decision_function(take_rows(X, unseen))
    if not np.isfinite(scores).all():
        raise InputError(f"{scorer.fitted_.name} gave NaN or infinite scores.")
    calibration = _Calibration.of(scores, positive)
    angles, tilt = calibration.angles(scores), None
    if isinstance(X, Sample):
        tilt = _Tilt.of(X.take(seen), positive[seen], folds[seen], np.tan(angles[seen]))
        angles = calibration.angles(scores, tilt.by_fold(X)[every_row, folds])
    found = Scores(
        (angles[positive], angles[~positive]),
        scorer=scorer,
        calibration=calibration,
        tilt=tilt,
        **kept,
    )
    weights = found.weights()
    effective = float(weights.sum() ** 2 / (weights @ weights))

    # The calibrated score would look useless by construction, so a new model tries again. It would
    # notice repeated rows, so none is drawn twice, and so few that the weights can still show.
    count = min(len(weights), int(np.clip(effective / 3, MIN_ROWS, _CHECKED_ROWS)))
    drawn = rng.choice(every_row[~positive], count, replace=False, p=weights / weights.sum())
    # Each fold keeps a row of each sample.
    _, spare = np.unique(2 * folds + positive, return_index=True)
    first = at_most(every_row[positive], positive, _CHECKED_ROWS, rng)
    rows = np.unique(np.concatenate([first, drawn, spare]))
    # Its own folds chose it, and would flatter it, so it is judged on two that it never saw.
    learnt, held = rows[folds[rows] >= 2], rows[folds[rows] < 2]
    judge = _fitted(model, X, positive, folds, learnt, rng)
    left = auc(judge.decision_function(take_rows(X, held)), positive[held])
    is_far = left > _MOST_LEFT + 2 * chance_error(positive[held])
    if is_far or effective < _LEAST_EFFECTIVE * len(weights):
        cause = (
            f"The samples hardly overlap, so weights cannot make them alike: {len(weights):,} rows "
            f"count as {effective:,.0f}, and an AUC of {left:.2f} is left."
        )
        remarks.warnings.append(Diagnostic("little-overlap", cause))
    return {"_scores": found, "effective_size": effective, "auc_left": max(0.5, left)}


def _folds(positive: Bools, unit: Integers, rng: np.random.Generator) -> Integers:
    """Units are dealt in turn: the first sample's own, then shared ones, then the second's."""
    kind = (np.bincount(unit, ~positive) > 0).astype(int) - (np.bincount(unit, positive) > 0)
    return (np.argsort(np.lexsort((rng.random(len(kind)), kind))) % _FOLDS)[unit]


def _fitted(
    model: Any, X: Any, positive: Bools, folds: Integers, rows: Integers, rng: np.random.Generator
) -> Discriminator:
    seed = int(rng.integers(2**31))
    return Discriminator(model, for_weights=True).fit(
        take_rows(X, rows), positive[rows], folds=folds[rows], seed=seed
    )
