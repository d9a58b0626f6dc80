"""Problem (8) without constraints: the gain goes on beyond [0, π/2], straight and then flat.

A row's *miss* is how far its angle falls short of its own class's end of the range. Its gain is 1
below a miss of 0, the miss's cosine up to π/2, and π/2 less the miss from there on.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq

from rocarc.core.arrays import Floats, row_blocks
from rocarc.core.design import Basis, Design, Solution
from rocarc.core.moments import Moments
from rocarc.core.objective import MAX_TILT
from rocarc.core.solver import EXACT, MAX_ITER, ROUGH

_RANGE = 2 * MAX_TILT
# A step is kept if the slope along it has fallen to this share.
_FLAT_ENOUGH = 0.4
# A new Hessian costs several passes, and is due when a step leaves more than this share to gain.
_SLOW = 0.2
# So many rows give the columns' typical spread.
_SCALE_ROWS = 64
# A first Hessian takes so many rows a column, unless the matrix has fewer values than _SMALL.
_HESSIAN_ROWS_PER_COLUMN = 80
_SMALL = 500_000
_ITERATIONS_OF_MANY = 1000
# Beside the least penalty, a direction with less variance than this share changes no fit.
_NEGLIGIBLE = 1e-3


@dataclass(frozen=True)
class _Point:
    """The tilt's coefficients and intercept, each row's miss, and the gradient in raw units."""

    coef: Floats
    intercept: float
    miss: Floats
    gradient: Floats
    total: float

    def gradient_in(self, basis: Basis) -> Floats:
        return basis.pull_back(self.gradient, self.total)


def soft_gain(miss: Floats) -> Floats:
    """Return each row's gain."""
    return np.cos(miss.clip(0, _RANGE)) - np.maximum(miss - _RANGE, 0)


def fit_soft(
    design: Design,
    alpha: float,
    start: Solution | None = None,
    tolerance: float = EXACT,
    max_iter: int = MAX_ITER,
) -> Solution:
    """Fit by a damped Newton method, in which BFGS updates the Hessian while that works.

    ``tolerance`` limits the decrease that is left.
    """
    pull = np.where(design.positive, design.mass, -design.mass)
    if sample := design.sample:
        start = start or fit_soft(sample, alpha, None, ROUGH)
        miss = _evaluate(sample, alpha, sample.mass, start.coef, start.intercept - MAX_TILT).miss
        basis = design.basis(alpha, _hessian(sample, miss, damping=0.01))
    else:
        basis = design.basis(alpha, _thinned(design))
    begin = (start.coef, start.intercept - MAX_TILT) if start else (np.zeros(design.X.shape[1]), 0)
    point = _evaluate(design, alpha, pull, *begin)
    gradient = point.gradient_in(basis)
    inverse = np.eye(len(basis.penalty))
    # The decrease that the quadratic model still expects, and the size at which to stop.
    left, goal = np.inf, tolerance
    n_iter, converged = 0, False
    while n_iter < max_iter and not converged:
        n_iter += 1
        before, left = left, float(gradient @ inverse @ gradient) / 2
        if left > _SLOW * before and n_iter > 2:
            basis = design.basis(alpha, _hessian(design, point.miss, min(abs(left) + 1e-20, 0.01)))
            gradient = point.gradient_in(basis)
            inverse = np.eye(len(basis.penalty))
            left = float(gradient @ gradient) / 2
            # Rows that come and go at the range's end make the model understate what is left,
            # the more so the nearer the classes are to being separated.
            goal = max(tolerance / 100 * float(design.mass @ steepness(point.miss) ** 2), 1e-22)
        # The first step is always taken, so that columns in tiny units get a direction.
        converged = n_iter > 1 and left < goal and _is_level(design, alpha, point, tolerance)
        if not converged:
            step = -inverse @ gradient
            point, length = _advance(basis, pull, point, step, float(gradient @ step))
            turn = point.gradient_in(basis) - gradient
            gradient = gradient + turn
            _update(inverse, length * step, turn)
    gains = (design.mass[r] @ soft_gain(point.miss[r]) for r in row_blocks(len(pull), 8))
    objective = float(alpha * point.coef @ point.coef / 2 - sum(gains))
    return Solution(point.coef, point.intercept + MAX_TILT, objective, n_iter, converged)


def _thinned(design: Design) -> Moments | None:
    """Return a first Hessian from some of the rows, if they are plenty. BFGS makes up the rest."""
    rarer = min(np.count_nonzero(design.positive), np.count_nonzero(~design.positive))
    step = int(rarer) // (_HESSIAN_ROWS_PER_COLUMN * (design.X.shape[1] + 1))
    if step < 3 or design.weight is not None or design.X.size < _SMALL:
        return None
    mass = design.mass[::step]
    moments = Moments(design.X[::step], 2 * mass / mass.sum())
    return moments if moments.is_regular() else None


def _evaluate(design: Design, alpha: float, pull: Floats, coef: Floats, intercept: float) -> _Point:
    """Compute the misses and the gradient in one pass, so that each block is read once."""
    miss = np.empty(len(pull))
    gradient = alpha * coef
    total = 0.0
    for block in design.blocks:
        rows = design.X[block].astype(np.float64, copy=False)
        tilt = rows @ coef + intercept
        miss[block] = MAX_TILT - np.where(design.positive[block], tilt, -tilt)
        slope = pull[block] * steepness(miss[block])
        gradient -= slope @ rows
        total -= float(slope.sum())
    return _Point(coef, intercept, miss, gradient, total)


def steepness(miss: Floats) -> Floats:
    """Return the rate at which each row's gain falls as its miss grows."""
    # In float32 the sine is several times faster, and moves the least objective by about 1e-14.
    return np.sin(np.minimum(np.maximum(miss, 0), _RANGE), dtype=np.float32)


def _hessian(design: Design, miss: Floats, damping: float) -> Moments:
    """Return a Hessian to which rows outside the range lend a little, the less the further out."""
    inside = miss.clip(0, _RANGE)
    curvature = np.where(miss == inside, np.cos(inside, dtype=np.float32), 0)
    weight = design.mass * (curvature + damping / (1 + (miss - inside) ** 2))
    # A wild row that has left the range must not drag the centre away from the others.
    return Moments(design.X, weight, is_centre_weighted=True)


def _advance(
    basis: Basis, pull: Floats, point: _Point, step: Floats, slope: float
) -> tuple[_Point, float]:
    """Take the whole step if it is good, and otherwise go to the least objective along it."""
    design, alpha = basis.design, basis.alpha
    coef, intercept = basis.coefficients(step)

    def at(length: float) -> _Point:
        moved = (point.coef + length * coef, point.intercept + length * intercept)
        return _evaluate(design, alpha, pull, *moved)

    whole = at(1)
    change = whole.miss - point.miss
    end_slope = whole.gradient_in(basis) @ step

    def slope_at(length: float) -> float:
        shrinkage = alpha * (point.coef + length * coef) @ coef
        return float(shrinkage + (design.mass * steepness(point.miss + length * change)) @ change)

    # The loss is convex, so it has fallen if the slopes halfway and at the end sum below zero.
    is_flat = abs(end_slope) <= -_FLAT_ENOUGH * slope
    if (is_flat and (end_slope <= 0 or slope_at(0.5) + end_slope < 0)) or slope_at(0) >= 0:
        return whole, 1.0
    length = _root(slope_at)
    return at(length), length


def _root(rising: Callable[[float], float]) -> float:
    """Find where a rising function that starts below zero reaches zero."""
    low, high = 0.0, 1.0
    while (value := rising(high)) < 0 and high < 1e12:
        low, high = high, 4 * high
    if value <= 0:
        return high
    # SciPy keeps its function in a reference cycle, and ours would keep all the rows alive there.
    return brentq(lambda x, f: f(x), low, high, (rising,), xtol=1e-20, rtol=1e-4, disp=False)


def _update(inverse: Floats, step: Floats, turn: Floats) -> None:
    """Update the Hessian's inverse in place, by BFGS."""
    if (bend := step @ turn) > 1e-8 * (step @ step):
        mapped = inverse @ turn
        half = np.outer(step / bend, step * (1 + turn @ mapped / bend) / 2 - mapped)
        inverse += half + half.T


def _is_level(design: Design, alpha: float, point: _Point, tolerance: float) -> bool:
    """Say whether the gradient is small for typical rows too, which one wild row can dwarf."""
    some = design.X[:: max(1, len(design.X) // _SCALE_ROWS)].astype(np.float64)
    low, centre, high = np.sort(some, axis=0)[[len(some) // 4, len(some) // 2, -1 - len(some) // 4]]
    gradient = np.abs(point.gradient - point.total * centre) - 1e-14 * np.abs(centre)
    allowed = np.sqrt(100 * tolerance * ((high - low) ** 2 + alpha))
    return bool(((gradient <= allowed) | (high == low)).all())


def fit_many(
    design: Design, masses: Floats, alphas: Floats, tolerance: float = ROUGH / 10
) -> tuple[Floats, Floats]:
    """Make a rough fit for each row of ``masses`` and each penalty, on columns of like scale.

    All take accelerated gradient steps together, so two matrix products serve them all. On the
    principal axes a diagonal matrix bounds each Hessian. Returns the coefficients, of shape
    (masses, alphas, columns), and the intercepts.
    """
    centre, axes, variances = principal_axes(design)
    kept = variances > _NEGLIGIBLE * alphas.min() + 1e-10 * variances.max(initial=0)
    axes, variances = axes[:, kept], np.append(variances[kept], 2)
    sign = np.where(design.positive, 1, -1)[:, None]
    rows = np.empty((len(sign), len(variances)), np.float32)
    rows[:, -1:] = sign
    for block in design.blocks:
        rows[block, :-1] = (design.X[block] - centre) @ axes * sign[block]

    mass = np.repeat(masses, len(alphas), axis=0).astype(np.float32)
    ridge = np.outer(np.tile(alphas, len(masses)), np.append(np.ones(axes.shape[1]), 0))
    bound = (mass / design.mass).max(axis=1)[:, None] * variances + ridge
    theta, velocity = np.zeros_like(ridge), np.zeros_like(ridge)
    age = np.zeros((len(ridge), 1))
    for _ in range(_ITERATIONS_OF_MANY):
        ahead = theta + age / (age + 3) * velocity
        miss = np.float32(MAX_TILT) - ahead.astype(np.float32) @ rows.T
        descent = (mass * steepness(miss)) @ rows - ridge * ahead
        step = descent / bound
        velocity = ahead + step - theta
        theta += velocity
        if (descent * step).sum(axis=1).max() < tolerance:
            break
        # Momentum starts again wherever it has begun to go uphill.
        age = (age + 1) * ((descent * velocity).sum(axis=1, keepdims=True) > 0)
    coefs = (theta[:, :-1] @ axes.T).reshape(len(masses), len(alphas), -1)
    return coefs, theta[:, -1].reshape(len(masses), -1) - coefs @ centre + MAX_TILT


def principal_axes(design: Design) -> tuple[Floats, Floats, Floats]:
    """Return the centre, the axes as columns and the second moments along them, largest first."""
    centre = design.mass @ design.X / 2
    if design.X.shape[1] > 2 * len(design.X):
        scaled = (design.X - centre) * np.sqrt(design.mass)[:, None]
        variances, left = np.linalg.eigh(scaled @ scaled.T)
        axes = scaled.T @ left / np.sqrt(variances.clip(1e-300))
    else:
        parts = ((design.X[r] - centre) * np.sqrt(design.mass[r])[:, None] for r in design.blocks)
        variances, axes = np.linalg.eigh(sum(part.T @ part for part in parts))
    return centre, axes[:, ::-1], variances[::-1]
