"""How often each certified bound overshoots the truth, and the test rejects equal laws."""

import warnings
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from rocarc.comparison.api import compare
from rocarc.core.arrays import Floats
from rocarc.core.certificates import Certificate, certify
from rocarc.errors import AssumptionWarning
from rocarc.experiments.laws import Truth, exact, labels
from rocarc.experiments.runs import Runs

CONFIDENCE = 0.95
# The true angle leaves the bounds no slack to hide in, and costs little. A learnt score puts
# all of ``compare`` to the test.
_RUNS = {"true": 400, "learnt": 40}


@dataclass(frozen=True)
class Scenario:
    """Two SciPy laws for the first column. The other columns are noise, from the negative law."""

    negative: Any
    positive: Any
    n_pos: int = 60
    n_neg: int = 60
    n_columns: int = 2

    def truth(self, law: Any) -> Truth:
        """By quadrature, on a grid that reaches far into heavy tails."""
        edges = np.sinh(np.linspace(-20, 20, 200_001))
        return exact(np.diff(law.cdf(edges)), np.diff(self.negative.cdf(edges)))

    def draw(self, law: Any, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """Both samples."""
        x_pos, x_neg = (
            self.negative.rvs((n, self.n_columns), random_state=rng).astype(float)
            for n in (self.n_pos, self.n_neg)
        )
        x_pos[:, 0] = law.rvs(self.n_pos, random_state=rng)
        return x_pos, x_neg


SCENARIOS = {
    "normal": Scenario(stats.norm(), stats.norm(1.5)),
    "heavy_tails": Scenario(stats.cauchy(), stats.cauchy(3)),
    "ties": Scenario(stats.binom(2, 0.2), stats.binom(2, 0.7)),
    "wide": Scenario(stats.norm(), stats.norm(3), n_pos=30, n_neg=30, n_columns=80),
    "imbalance": Scenario(stats.bernoulli(0.03), stats.bernoulli(0.7), n_pos=30, n_neg=1500),
}


def simulate(runs: Runs) -> pd.DataFrame:
    """For each scenario, score and quantity, the runs in which a false statement was made."""
    records = []
    settings = product(SCENARIOS.items(), ("equal", "different"), _RUNS)
    for key, ((name, scenario), laws, score) in enumerate(settings):
        law = scenario.negative if laws == "equal" else scenario.positive
        found = [_certificate(scenario, law, score, rng) for _, rng in runs.each(_RUNS[score], key)]
        misses = {
            quantity: sum(getattr(one, quantity) > truth + 1e-7 for one in found)
            for quantity, truth in scenario.truth(law)._asdict().items()
        }
        if laws == "equal":
            misses["test"] = sum(one.p_value <= 1 - CONFIDENCE for one in found)
        records += [(name, laws, score, check, len(found), n) for check, n in misses.items()]
    table = pd.DataFrame(records, columns=["scenario", "laws", "score", "check", "runs", "misses"])
    return table.assign(level=round(1 - CONFIDENCE, 10))


def _certificate(scenario: Scenario, law: Any, score: str, rng: np.random.Generator) -> Certificate:
    x_pos, x_neg = scenario.draw(law, rng)
    if score == "learnt":
        with warnings.catch_warnings(action="ignore", category=AssumptionWarning):
            one = compare(
                x_pos, x_neg, confidence=CONFIDENCE, random_state=int(rng.integers(2**31))
            )
        return Certificate(one.arc_length_lower, one.max_auc_lower, one.tv_lower, one.p_value)
    # With equal laws the true angle is constant, so the angle of the different laws stands in.
    x = np.concatenate([x_pos[:, 0], x_neg[:, 0]])
    densities = (
        side.pmf if hasattr(side.dist, "pmf") else side.pdf
        for side in (scenario.positive, scenario.negative)
    )
    angle = np.arctan2(*(density(x) for density in densities))
    return certify(angle, angle, labels(len(x_pos), len(x_neg)), CONFIDENCE, rng)
