"""How often each bound overshoots the truth, and the test rejects equal distributions."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from scipy import stats

from rocarc.comparison.api import compare
from rocarc.comparison.given_scores import certify
from rocarc.comparison.result import Comparison
from rocarc.core.arrays import Floats
from rocarc.errors import AssumptionWarning, InputError
from rocarc.paper.simulations.distributions import Runs, Scenario, labels

CONFIDENCE = 0.95
_QUADRATURE_ERROR = 1e-7
SCENARIOS = {
    "normal": Scenario(stats.norm(), stats.norm(1.5)),
    "heavy_tails": Scenario(stats.cauchy(), stats.cauchy(3)),
    "ties": Scenario(stats.binom(2, 0.2), stats.binom(2, 0.7)),
    "wide": Scenario(stats.norm(), stats.norm(3), n_pos=30, n_neg=30, n_columns=80),
    "imbalance": Scenario(stats.bernoulli(0.03), stats.bernoulli(0.7), n_pos=30, n_neg=1500),
    "two_values": Scenario(stats.bernoulli(0.2), stats.bernoulli(0.8), n_columns=1),
    "unequal_groups": Scenario(stats.norm(), stats.norm(2), n_pos=30, n_neg=30, subjects="apart"),
    "shared_groups": Scenario(stats.norm(), stats.norm(2), n_pos=50, n_neg=50, subjects="shared"),
}
# The rows that a subject may have, in each sample, and how often one is a copy of the first.
_GROUP_SIZES = ((1, 2, 12), (1, 2))
_COPIED = 0.8
Result = TypeVar("Result")


def answered(
    run: Callable[[np.random.Generator], Result], draws: Iterable[tuple[int, np.random.Generator]]
) -> list[Result]:
    """Return the results of the runs that were not refused, as independent rows rarely are."""
    results = []
    with warnings.catch_warnings(action="ignore", category=AssumptionWarning):
        for _, rng in draws:
            with suppress(InputError):
                results.append(run(rng))
    return results


def coverage(
    runs: Runs, counts: dict[str, int] | None = None, part: slice = slice(None)
) -> pd.DataFrame:
    """Count, for each scenario, score and quantity, the runs that made a false statement."""
    # The true angle leaves the bounds no slack to hide in, and costs little. A learnt score puts
    # all of ``compare`` to the test.
    counts = counts or {"true": runs.default, "learnt": runs.default // 10}
    records = []
    settings = list(enumerate(product(counts, ("equal", "different"), SCENARIOS)))
    for key, (score, relation, name) in settings[part]:
        scenario = SCENARIOS[name]
        drawn = replace(scenario, positive=scenario.negative) if relation == "equal" else scenario
        found = answered(partial(_result, name, drawn, score), runs.each(counts[score], key))
        misses = {
            quantity: sum(
                getattr(r, f"{quantity}_lower") > truth + _QUADRATURE_ERROR for r in found
            )
            for quantity, truth in drawn.truth()._asdict().items()
        }
        if relation == "equal":
            misses["test"] = sum(one.p_value <= 1 - CONFIDENCE for one in found)
        records += [(name, relation, score, check, len(found), n) for check, n in misses.items()]
    table = pd.DataFrame(records, columns=["scenario", "laws", "score", "check", "runs", "misses"])
    return table.assign(level=round(1 - CONFIDENCE, 10))


def _result(name: str, drawn: Scenario, score: str, rng: np.random.Generator) -> Comparison:
    """Draw two samples, and return the bounds from a learnt score or from the true angle."""
    x_pos, x_neg = drawn.draw(rng)
    groups = None
    if drawn.subjects:
        (x_pos, x_neg), groups = zip(*_subjects(drawn, rng), strict=True)
    options: dict[str, Any] = {"confidence": CONFIDENCE, "random_state": int(rng.integers(2**31))}
    if score == "learnt":
        return compare(x_pos, x_neg, groups=groups, **options)
    # For equal distributions the true angle is constant, so that of the different ones stands in.
    x = np.concatenate([x_pos[:, 0], x_neg[:, 0]])
    scenario = SCENARIOS[name]
    densities = (
        side.pmf if hasattr(side.dist, "pmf") else side.pdf
        for side in (scenario.positive, scenario.negative)
    )
    angle = np.arctan2(*(density(x) for density in densities))
    subjects = None if groups is None else np.concatenate(groups)
    return certify(labels(len(x_pos), len(x_neg)), angle, groups=subjects, **options)


def _subjects(drawn: Scenario, rng: np.random.Generator) -> Iterator[tuple[Floats, Any]]:
    """Yield each sample's rows and their subjects. Most rows repeat their subject's quantiles."""
    subject_quantiles = rng.random((drawn.n_pos + drawn.n_neg, drawn.n_columns))
    offset = 0 if drawn.subjects == "shared" else drawn.n_pos
    members = (np.arange(drawn.n_pos), np.arange(drawn.n_neg) + offset)
    for distribution, ids, sizes in zip(
        (drawn.positive, drawn.negative), members, _GROUP_SIZES, strict=True
    ):
        subject = np.repeat(ids, rng.choice(sizes, len(ids)))
        is_copy = rng.random((len(subject), 1)) < _COPIED
        quantiles = np.where(
            is_copy, subject_quantiles[subject], rng.random(subject_quantiles[subject].shape)
        )
        yield (
            np.column_stack(
                [distribution.ppf(quantiles[:, 0]), drawn.negative.ppf(quantiles[:, 1:])]
            ),
            subject,
        )
