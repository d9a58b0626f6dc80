"""How often a simulation repeats, and with which random numbers."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

# What the claims' criteria ask for. With fewer, a verdict is inconclusive.
FULL_RUNS = {"arctan_ratio": 72, "convergence": 100, "log_ratio": 20}


@dataclass(frozen=True)
class Runs:
    """The configuration keys of the same names."""

    seed: int
    max_runs: int | None = None

    def each(self, full: int, *key: int) -> Iterator[tuple[int, np.random.Generator]]:
        """Each run's number and its own generator. ``key`` tells apart a simulation's settings."""
        for run in range(min(full, self.max_runs or full)):
            yield run, np.random.default_rng([self.seed, run, *key])
