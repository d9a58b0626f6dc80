"""Cross-validation of problem (8) by the held-out arc length, and the candidates' weights."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from rocarc.core.arrays import Bools, Floats
from rocarc.core.design import Design, Solution, balanced
from rocarc.core.objective import MAX_TILT
from rocarc.core.soft import fit_many, fit_soft, principal_axes
from rocarc.core.solver import ROUGH, Solver
from rocarc.core.tuning import out_of_fold

# With more features than this, a hard fit to a fold leaves out those that its penalty stifles.
_FEW_FEATURES = 64
_STIFLED = 0.01
# In standard errors of the best held-out value. It was tuned on six simulated distributions.
TEMPERATURE = 0.3
# A candidate with less than this share of the best one's weight is not fitted.
_NEGLIGIBLE_WEIGHT = 1e-3


@dataclass(frozen=True)
class Folds:
    """How much each row counts in training and in testing. Both have the shape (folds, rows)."""

    train: Floats
    test: Floats


def held_out_lengths(
    design: Design, folds: Folds, alphas: Sequence[float], *, soft: bool, kernel: bool
) -> tuple[Floats, Floats]:
    """Return each penalty's mean₊ sin v + mean₋ cos v on the test rows, and its standard error."""
    positive = design.positive
    mass = balanced(positive, balanced(positive, folds.test).sum(axis=0))
    share = balanced(positive, folds.test)
    share = share / share.sum(axis=0).clip(1e-300)

    def gain(fits: tuple[Sequence[Floats], Sequence[float]], held: Bools) -> Floats:
        coefs, intercepts = map(np.asarray, fits)
        angles = (coefs @ design.X[held].T + intercepts[:, None]).clip(0, 2 * MAX_TILT)
        return np.where(positive[held], np.sin(angles), np.cos(angles))

    gains = out_of_fold(share, _fits(design, folds, alphas, soft, kernel), gain)
    variance = np.zeros(len(alphas))
    for side in (positive, ~positive):
        count = float(np.sum(side if design.weight is None else design.weight[side].clip(1)))
        deviation = gains[:, side] - (gains[:, side] @ mass[side])[:, None]
        variance += deviation**2 @ mass[side] / count
    return gains @ mass, np.sqrt(variance)


def candidate_weights(lengths: Floats, errors: Floats) -> Floats:
    """Return weights that sum to 1, and fall as a length trails the best by more than its noise."""
    temperature = max(TEMPERATURE * float(errors.flat[lengths.argmax()]), 1e-12)
    weights = np.exp((lengths - lengths.max()) / temperature)
    weights[weights < _NEGLIGIBLE_WEIGHT] = 0
    return weights / weights.sum()


def _fits(
    design: Design, folds: Folds, alphas: Sequence[float], soft: bool, kernel: bool
) -> Iterator[tuple[Sequence[Floats], Sequence[float]]]:
    """Yield, for each fold, the coefficients and intercepts of rough fits."""
    if soft and kernel:
        masses = balanced(design.positive, folds.train)
        yield from zip(*fit_many(design, masses, np.array(alphas), ROUGH), strict=True)
    elif kernel and design.X.shape[1] > _FEW_FEATURES:
        yield from _fits_on_main_axes(design, folds, alphas)
    else:
        for weight in folds.train:
            part = _part(design.X, design, weight)
            path: list[Solution] = []
            for alpha in alphas:
                start = path[-1] if path else None
                path.append(
                    fit_soft(part, alpha, start, ROUGH)
                    if soft
                    else Solver(part, alpha, ROUGH).solve(part.mass, start)[0]
                )
            yield [fit.coef for fit in path], [fit.intercept for fit in path]


def _fits_on_main_axes(
    design: Design, folds: Folds, alphas: Sequence[float]
) -> Iterator[tuple[Sequence[Floats], Sequence[float]]]:
    """Yield the same fits without the directions whose variance is far below the penalty."""
    _, axes, variances = principal_axes(design)
    widths = [int((variances > _STIFLED * alpha + 1e-12).sum()) or 1 for alpha in alphas]
    rotated = design.X @ axes[:, : max(widths)]
    for weight in folds.train:
        coefs, intercepts, part = [], [], None
        fit: Solution | None = None
        for alpha, width in zip(alphas, widths, strict=True):
            if part is None or part.X.shape[1] != width:
                part = _part(rotated[:, :width], design, weight)
            start = fit and replace(fit, coef=np.pad(fit.coef, (0, width - len(fit.coef))))
            fit = Solver(part, alpha, ROUGH).solve(part.mass, start)[0]
            coefs.append(axes[:, :width] @ fit.coef)
            intercepts.append(fit.intercept)
        yield coefs, intercepts


def _part(X: Floats, design: Design, weight: Floats) -> Design:
    kept = weight > 0
    return Design(X[kept], design.positive[kept], weight[kept])
