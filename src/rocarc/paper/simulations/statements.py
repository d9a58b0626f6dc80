"""The paper's statements, tried on distributions with known answers. A function makes a table."""

import numpy as np
import pandas as pd
from scipy.optimize import isotonic_regression
from scipy.special import ndtr

from rocarc.core import total_variation
from rocarc.core.arrays import Floats
from rocarc.core.objective import MAX_TILT, ArctanLoss
from rocarc.estimators.arctan import ArctanRatio, ArctanRatioCV
from rocarc.estimators.linear import LogRatio
from rocarc.paper.simulations.distributions import (
    Runs,
    exact,
    exact_roc,
    labels,
    normal_density,
    random_discrete,
    shifted_normals,
    unit_normals,
)

_RANDOM_PAIRS = 3000
_HULL_PAIRS = 400
# From scores that nearly rank by the likelihood ratio to scores that ignore it.
_NOISES = (0.01, 0.1, 0.3, 1.0, 100.0)
_CONVERGENCE_SIZES = (100, 400, 1600, 6400)
_LOG_RATIO_SIZES = (100, 316, 1000, 3162, 10_000)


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


def convergence(runs: Runs) -> pd.DataFrame:
    """Check Theorem 1 and Proposition 4, on ¾N(1, 1) + ¼N(-1, 1) against its mirror image.

    The table has the angle's L² error under the even mixture of both, and the least slack.
    """
    x = np.linspace(-7, 7, 701)
    p = 0.75 * normal_density(x, 1) + 0.25 * normal_density(x, -1)
    truth, weight = np.arctan2(p, p[::-1]), p + p[::-1]
    records = []
    for n in _CONVERGENCE_SIZES:
        for run, rng in runs.repeated(n):
            X, y = unit_normals(n, rng)
            X[rng.random(len(X)) < 0.25] *= -1
            model = ArctanRatio("rbf", 0.01 * n**-0.25, 1.0, run, constraint="hard").fit(X, y)
            error = np.sqrt(np.average((model.angle(x[:, None]) - truth) ** 2, weights=weight))
            records.append((n, run, error, MAX_TILT - np.abs(model.decision_function(X)).max()))
    return pd.DataFrame(records, columns=["n", "run", "l2_error", "slack"])


def log_ratio(runs: Runs) -> pd.DataFrame:
    """Fit equation (28) to N(1, 1) against N(-1, 1), whose log ratio is 2x.

    The table has each run's fitted line, without a penalty.
    """
    records = []
    for n in _LOG_RATIO_SIZES:
        for run, rng in runs.repeated(n):
            model = LogRatio(alpha=0).fit(*unit_normals(n, rng))
            records.append((n, run, model.coef_[0], model.intercept_))
    return pd.DataFrame(records, columns=["n", "run", "slope", "intercept"])


def arctan_ratio(runs: Runs, selection: str = "best") -> pd.DataFrame:
    """Run Figure 8's cross-validated kernel fit on 100 draws each from N(1, 1) and N(-1, 1).

    The table has each run's angle on a grid, beside the truth.
    """
    x = np.arange(-60, 61) / 20
    tables = []
    for run, rng in runs.repeated():
        model = ArctanRatioCV(random_state=run, selection=selection, constraint="hard")
        model.fit(*unit_normals(100, rng))
        angle, truth = model.angle(x[:, None]), np.arctan(np.exp(2 * x))
        tables.append(pd.DataFrame({"run": run, "x": x, "angle": angle, "truth": truth}))
    return pd.concat(tables)


def averaged_ratio(runs: Runs) -> pd.DataFrame:
    """Repeat Figure 8's draws with the candidates averaged, which goes beyond the paper."""
    return arctan_ratio(runs, "average")
