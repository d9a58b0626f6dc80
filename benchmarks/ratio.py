"""Figure 8's task, with each tool's own cross-validation: five seeds of 72 runs, on one thread."""

from collections.abc import Callable, Iterator

import numpy as np

from benchmarks.race import race
from benchmarks.tables import Row, row_of
from rocarc import ArctanRatioCV
from rocarc.core.arrays import Bools, Floats
from rocarc.paper.simulations.distributions import Runs, unit_normals

_SEEDS = 5
_GRID = np.linspace(-2, 2, 81)[:, None]
# densratio's best settings on other draws: this share in RuLSIF's relative ratio, and grids
# like ours in place of its coarser defaults.
_RELATIVE = 0.1
_GRIDS = {"sigma": [0.5, 1, 2, 4], "lambda_": [1, 0.1, 0.01, 1e-3, 1e-4]}


def measure() -> Iterator[Row]:
    """Yield the angle's error and deviation on [-2, 2], overall and for the worst seed."""
    draws = [unit_normals(100, rng) for seed in range(_SEEDS) for _, rng in Runs(seed).each(72)]

    def each(fit: Callable[[Floats, Bools], Floats]) -> Callable[[], Floats]:
        return lambda: np.array([fit(X, y) for X, y in draws])

    def quality(angles: Floats) -> Row:
        errors = (angles - np.arctan(np.exp(2 * _GRID.T))).reshape(_SEEDS, -1, len(_GRID))
        error, deviation = np.sqrt((errors**2).mean(axis=(1, 2))), errors.std(axis=1, ddof=1)
        overall = np.sqrt((error**2).mean()), errors.std(axis=(0, 1), ddof=1).max()
        return {
            "root mean square error": f"{overall[0]:.3f} ({error.max():.3f})",
            "largest deviation": f"{overall[1]:.3f} ({deviation.max():.3f})",
        }

    def ours(**options: str) -> Callable[[], Floats]:
        return each(lambda X, y: ArctanRatioCV(**options).fit(X, y).angle(_GRID))

    entrants = {
        "hard": ours(constraint="hard"),
        "hard, averaged": ours(constraint="hard", selection="average"),
        "soft": ours(),
        "soft, averaged": ours(selection="average"),
        "densratio, uLSIF": each(lambda X, y: _densratio(X, y, 0)),
        "densratio, RuLSIF": each(lambda X, y: _densratio(X, y, _RELATIVE)),
    }
    times = race(entrants, repeats=1)
    for name, timed in times.items():
        yield row_of(name, timed, times["densratio, uLSIF"].seconds, quality)


def _densratio(X: Floats, y: Bools, share: float) -> Floats:
    from densratio import densratio

    # It draws its centres from NumPy's global generator.
    np.random.seed(0)  # noqa: NPY002
    method = "RuLSIF" if share else "uLSIF"
    fitted = densratio(X[y], X[~y], method=method, alpha=share, verbose=False, **_GRIDS)
    relative = fitted.compute_density_ratio(_GRID)
    return np.arctan2((1 - share) * relative, np.maximum(1 - share * relative, 0))
