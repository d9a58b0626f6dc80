"""The paper's propositions, checked by exact sums or by quadrature. A function makes a table."""

import numpy as np
import pandas as pd
from scipy.optimize import isotonic_regression
from scipy.special import ndtr

from rocarc.core import total_variation
from rocarc.core.arrays import Floats
from rocarc.core.objective import MAX_TILT, ArctanLoss
from rocarc.paper.simulations.distributions import (
    Runs,
    exact,
    exact_roc,
    labels,
    random_discrete,
    shifted_normals,
)

_RANDOM_PAIRS = 3000
_HULL_PAIRS = 400
# From scores that nearly rank by the likelihood ratio to scores that ignore it.
_NOISES = (0.01, 0.1, 0.3, 1.0, 100.0)


def divergence(runs: Runs) -> pd.DataFrame:
    """Compute the arc length of random discrete distributions in three ways.

    They are the length of the optimal ROC curve, the f-divergence Σ√(p₊² + p₋²), and the solver's
    objective at the true angle.
    """
    rng = np.random.default_rng(runs.seed)
    records = []
    for _ in range(_RANDOM_PAIRS):
        p, q = random_discrete(rng)
        angle = np.arctan2(p, q)
        fpr, tpr = exact_roc(angle, p, q)
        loss = ArctanLoss(labels(len(p), len(q)), np.concatenate([p, q]))
        objective = -loss.value(np.tile(angle, 2) - MAX_TILT)
        records.append(
            (np.hypot(np.diff(fpr), np.diff(tpr)).sum(), np.hypot(p, q).sum(), objective)
        )
    return pd.DataFrame(records, columns=["curve_length", "divergence", "objective"])


def tv_bounds(runs: Runs) -> pd.DataFrame:
    """Check Propositions 1 and 2, and the sharp bounds, on discrete distributions.

    The table has random pairs, and the two families that should reach the sharp bounds.
    """
    rng = np.random.default_rng(runs.seed)
    pairs = [("random", *random_discrete(rng)) for _ in range(_RANDOM_PAIRS)]
    for tv in np.linspace(0, 1, 101):
        common, coin = np.array([tv, 1 - tv, 0]), np.array([1 + tv, 1 - tv]) / 2
        pairs += [("common_part", common, common[::-1]), ("mirrored_coins", coin, coin[::-1])]
    table = pd.DataFrame([{"family": family, **exact(p, q)._asdict()} for family, p, q in pairs])
    # Clipped here, so that a length out of range reaches its judge and does not stop the run.
    length = table["arc_length"].clip(np.sqrt(2), 2)
    table["paper_lower"], table["paper_upper"] = total_variation.tv_bounds(length, "paper")
    table["sharp_lower"], table["sharp_upper"] = total_variation.tv_bounds(length, "sharp")
    return table


def stationarity(runs: Runs) -> pd.DataFrame:
    """Check Proposition 3: problem (8)'s population gradient vanishes at the true angle.

    The solver's gradient is taken by quadrature, along Gaussian bumps. Nothing is random.
    """
    records = []
    for shift in (0.5, 1.0, 2.0, 3.0):
        x, p, q = shifted_normals(shift)
        loss = ArctanLoss(labels(len(p), len(q)), np.concatenate([p, q]))
        x = np.tile(x, 2)
        slope = loss.slope(np.arctan(np.exp(shift * x)) - MAX_TILT)
        records += [(shift, c, slope @ np.exp(-((x - c) ** 2) / 2)) for c in range(-4, 5)]
    return pd.DataFrame(records, columns=["shift", "centre", "gradient"])


def roc_area(runs: Runs) -> pd.DataFrame:
    """Check Proposition 5's area formula against Φ(δ/√2), for normal distributions δ apart.

    The formula is taken by quadrature at the true angle, where its supremum is reached.
    Nothing is random.
    """
    records = []
    for shift in np.arange(17) / 4:
        x, p, q = shifted_normals(shift)
        angle = np.arctan(np.exp(shift * x))
        # The angle increases with x, so its distribution functions are those of x.
        weight = np.sin(angle + np.pi / 4) * np.abs(ndtr(x + shift / 2) - ndtr(x - shift / 2))
        formula = 0.5 + weight @ (p * np.sin(angle) + q * np.cos(angle)) / np.sqrt(2)
        records.append((shift, ndtr(shift / np.sqrt(2)), formula))
    return pd.DataFrame(records, columns=["shift", "max_auc", "formula"])


def roc_hull(runs: Runs) -> pd.DataFrame:
    """Check Proposition 6: no score's concave ROC curve is longer than the optimal one.

    The table has the hull's length for noisy versions of the optimal score.
    """
    rng = np.random.default_rng(runs.seed)
    records = []
    for pair in range(_HULL_PAIRS):
        p, q = random_discrete(rng)
        for noise in _NOISES:
            curve = exact_roc(rng.normal(np.arctan2(p, q), noise), p, q)
            records.append((pair, noise, hull_length(*curve), exact(p, q).arc_length))
    return pd.DataFrame(records, columns=["law", "noise", "hull_length", "arc_length"])


def hull_length(fpr: Floats, tpr: Floats) -> float:
    """Return the length of the least concave curve above this one."""
    rise, mass = np.diff(tpr), np.diff(tpr) + np.diff(fpr)
    rise, mass = rise[mass > 0], mass[mass > 0]
    share = isotonic_regression(rise / mass, weights=mass, increasing=False).x
    return float(mass @ np.hypot(share, 1 - share))
