"""Pairs of laws, and the exact quantities between them."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from rocarc.core.arrays import Floats
from rocarc.core.roc import roc_curve
from rocarc.experiments.synthetic import labels


class Truth(NamedTuple):
    """The three quantities between two laws."""

    arc_length: float
    max_auc: float
    tv: float


@dataclass(frozen=True)
class Scenario:
    """Two SciPy laws for the first column. The other columns are noise, from the negative law."""

    negative: Any
    positive: Any
    n_pos: int = 60
    n_neg: int = 60
    n_columns: int = 2

    def truth(self) -> Truth:
        """By quadrature, on a grid that reaches far into heavy tails."""
        edges = np.sinh(np.linspace(-20, 20, 200_001))
        return exact(np.diff(self.positive.cdf(edges)), np.diff(self.negative.cdf(edges)))

    def draw(self, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """Both samples."""
        x_pos, x_neg = (
            self.negative.rvs((n, self.n_columns), random_state=rng).astype(float)
            for n in (self.n_pos, self.n_neg)
        )
        x_pos[:, 0] = self.positive.rvs(self.n_pos, random_state=rng)
        return x_pos, x_neg


def exact(p: Floats, q: Floats) -> Truth:
    """For two discrete laws. On a fine grid, this is quadrature for continuous ones."""
    fpr, tpr = exact_roc(np.arctan2(p, q), p, q)
    return Truth(
        float(np.hypot(p, q).sum()), float(np.trapezoid(tpr, fpr)), float(np.abs(p - q).sum() / 2)
    )


def exact_roc(scores: Floats, p: Floats, q: Floats) -> tuple[Floats, Floats]:
    """The ROC curve of a score on the atoms of two discrete laws."""
    return roc_curve(np.tile(scores, 2), labels(len(p), len(q)), np.concatenate([p, q]))


def random_discrete(rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Two laws on 2 to 20 atoms, from nearly equal to nearly disjoint."""
    concentration = np.full(rng.integers(2, 21), 10 ** rng.uniform(-1.5, 1.5))
    return rng.dirichlet(concentration), rng.dirichlet(concentration)


def normal_density(x: Floats, mean: float) -> Floats:
    """N(mean, 1)."""
    return np.exp(-((x - mean) ** 2) / 2) / np.sqrt(2 * np.pi)


def shifted_normals(shift: float) -> tuple[Floats, Floats, Floats]:
    """A grid, and the masses on it of N(shift/2, 1) and N(-shift/2, 1)."""
    x, step = np.linspace(-12, 12, 96_001, retstep=True)
    return x, normal_density(x, shift / 2) * step, normal_density(x, -shift / 2) * step
