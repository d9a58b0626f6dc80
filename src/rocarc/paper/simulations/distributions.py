"""Pairs of distributions: seeded draws from them, and the exact quantities between them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from rocarc.core.arrays import Bools, Floats, row_blocks
from rocarc.core.roc import roc_curve


@dataclass(frozen=True)
class Runs:
    """A simulation's seed, and how often it is repeated.

    That is the user's ``count``, or else its declared ``default``, up to ``max_runs``.
    """

    seed: int
    max_runs: int | None = None
    count: int | None = None
    default: int = 0

    def repeated(self, *key: int) -> Iterator[tuple[int, np.random.Generator]]:
        """Yield each of the declared runs, as ``each`` does."""
        return self.each(self.default, *key)

    def each(self, full: int, *key: int) -> Iterator[tuple[int, np.random.Generator]]:
        """Yield each run's number and generator. ``key`` tells apart a simulation's settings."""
        for run in range(self.count or min(full, self.max_runs or full)):
            yield run, np.random.default_rng([self.seed, run, *key])


class Truth(NamedTuple):
    """The three quantities between two distributions."""

    arc_length: float
    max_auc: float
    tv: float


@dataclass(frozen=True)
class Scenario:
    """Two SciPy distributions for the first column. Other columns are noise from the negative."""

    negative: Any
    positive: Any
    n_pos: int = 60
    n_neg: int = 60
    n_columns: int = 2
    # Whether subjects have several rows, and if so in which samples. The sizes then count subjects.
    subjects: Literal["apart", "shared"] | None = None

    def truth(self) -> Truth:
        """Compute the three quantities by quadrature, on a grid that reaches far into the tails."""
        edges = np.sinh(np.linspace(-20, 20, 200_001))
        return exact(np.diff(self.positive.cdf(edges)), np.diff(self.negative.cdf(edges)))

    def draw(self, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """Draw both samples."""
        x_pos, x_neg = (
            self.negative.rvs((n, self.n_columns), random_state=rng).astype(float)
            for n in (self.n_pos, self.n_neg)
        )
        x_pos[:, 0] = self.positive.rvs(self.n_pos, random_state=rng)
        return x_pos, x_neg


def exact(p: Floats, q: Floats) -> Truth:
    """Compute the quantities of two discrete distributions. On a fine grid, this is quadrature."""
    fpr, tpr = exact_roc(np.arctan2(p, q), p, q)
    return Truth(
        float(np.hypot(p, q).sum()), float(np.trapezoid(tpr, fpr)), float(np.abs(p - q).sum() / 2)
    )


def exact_roc(scores: Floats, p: Floats, q: Floats) -> tuple[Floats, Floats]:
    """Return the ROC curve of a score on the atoms of two discrete distributions."""
    return roc_curve(np.tile(scores, 2), labels(len(p), len(q)), np.concatenate([p, q]))


def random_discrete(rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Draw two distributions on 2 to 20 atoms, from nearly equal to nearly disjoint."""
    concentration = np.full(rng.integers(2, 21), 10 ** rng.uniform(-1.5, 1.5))
    return rng.dirichlet(concentration), rng.dirichlet(concentration)


def normal_density(x: Floats, mean: float) -> Floats:
    """Return the density of N(mean, 1)."""
    return np.exp(-((x - mean) ** 2) / 2) / np.sqrt(2 * np.pi)


def shifted_normals(shift: float) -> tuple[Floats, Floats, Floats]:
    """Return a grid, and the masses on it of N(shift/2, 1) and N(-shift/2, 1)."""
    x, step = np.linspace(-12, 12, 96_001, retstep=True)
    return x, normal_density(x, shift / 2) * step, normal_density(x, -shift / 2) * step


def unit_normals(n: int, rng: np.random.Generator) -> tuple[Floats, Bools]:
    """Draw one column: n values from N(1, 1), then n from N(-1, 1). The log ratio is 2x."""
    positive = labels(n, n)
    return rng.normal(np.where(positive, 1.0, -1.0))[:, None], positive


def clipped_columns(n_pos: int, n_neg: int, seed: int, stream: int = 0) -> tuple[Floats, Bools]:
    """Draw 50 correlated columns clipped to [0, 1], like the head's features, for timing.

    The seed fixes the two distributions, and each stream draws other rows from them.
    """
    parameter_rng = np.random.default_rng(seed)
    width = 50
    mixing = 0.3 * (np.eye(width) + 0.1 * parameter_rng.normal(size=(width, width)))
    shift = 0.05 * parameter_rng.normal(size=width)
    rng = np.random.default_rng([seed, stream, 1])
    positive = rng.permutation(labels(n_pos, n_neg))
    X = np.empty((len(positive), width))
    for block in row_blocks(*X.shape):
        rows = rng.standard_normal(X[block].shape, dtype=np.float32) @ mixing
        rows += 0.4
        rows[positive[block]] += shift
        rows.clip(0, 1, out=X[block])
    return X, positive


def labels(n_pos: int, n_neg: int) -> Bools:
    """Return the labels of so many positives, followed by so many negatives."""
    return np.arange(n_pos + n_neg) < n_pos
