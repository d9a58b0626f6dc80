"""The test problems and powers in MMD-FUSE's paper (Biggs, Schrab and Gretton, NeurIPS 2023)."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from rocarc.core.arrays import Floats

SOURCE = "Biggs, Schrab and Gretton, NeurIPS 2023; github.com/antoninschrab/mmdfuse-paper"
PEERS = ("MMD-FUSE", "MMDAgg", "MMD-D", "AutoML")


class Published(NamedTuple):
    """Two distributions, the rows of each, and each peer's power at 5% over 200 draws."""

    distributions: str
    draw: Callable[[int, np.random.Generator], tuple[Floats, Floats]]
    n: int
    powers: tuple[float, ...]


def mixture(deviation: float, n: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Draw from four unit normals at (±20, ±20). In the first sample, one has another deviation."""
    centres, noise = rng.choice([-20.0, 20.0], (2, n, 2)), rng.normal(size=(2, n, 2))
    noise[0, (centres[0] > 0).all(axis=1)] *= deviation
    first, second = centres + noise
    return first, second


def bumps(width: int, height: float, n: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Draw a uniform sample with two pairs of bumps an axis, of random signs, and a plain one."""
    signs, kept = rng.choice([-1, 1], (2,) * width), np.empty((0, width))
    while len(kept) < n:
        x = rng.random((2 * n, width))
        quarter, inside = np.divmod(4 * x, 1)
        bump = np.exp(1 - 1 / (1 - (2 * inside - 1) ** 2).clip(1e-9)) * (-1) ** quarter
        density = 1 + height * signs[tuple((2 * x).astype(int).T)] * bump.prod(axis=1)
        kept = np.vstack([kept, x[2 * rng.random(len(x)) < density]])
    return kept[:n], rng.random((n, width))


TABLE = (
    Published("mixture, σ = 0.6", partial(mixture, 0.6), 500, (0.945, 0.915, 0.59, 0.59)),
    Published("mixture, σ = 1.6", partial(mixture, 1.6), 500, (0.635, 0.675, 0.34, 0.495)),
    Published("mixture, σ = 1.3", partial(mixture, 1.3), 2000, (0.765, 0.785, 0.475, 0.585)),
    Published("bumps, d = 1, a = 0.4", partial(bumps, 1, 0.4), 500, (0.825, 0.88, 0.515, 0.63)),
    Published("bumps, d = 1, a = 0.2", partial(bumps, 1, 0.2), 2000, (0.79, 0.875, 0.45, 0.23)),
    Published("bumps, d = 2, a = 0.8", partial(bumps, 2, 0.8), 500, (0.885, 0.83, 0.25, 0.425)),
    Published("bumps, d = 2, a = 0.4", partial(bumps, 2, 0.4), 2000, (0.805, 0.765, 0.17, 0.12)),
)
