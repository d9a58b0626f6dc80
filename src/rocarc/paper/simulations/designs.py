"""How often a false statement is made about findings, blocks, shared rows and many samples."""

from collections.abc import Callable
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from scipy import stats
from scipy.signal import lfilter

from rocarc.comparison.api import compare
from rocarc.comparison.many import compare_many
from rocarc.comparison.result import Comparison
from rocarc.paper.simulations.coverage import CONFIDENCE, answered
from rocarc.paper.simulations.distributions import Runs, Truth, exact, shifted_normals

_SHIFT = 1.5
# Of the rows, in the snapshots. The rest of the second one is shifted twice as far.
_SHARED = 0.5


def design_levels(runs: Runs, count: int, part: slice = slice(None)) -> pd.DataFrame:
    """Count the runs in which any result is wrong, in the columns of ``coverage``."""
    records = []
    # The keys follow those of ``coverage``, so that no generator serves twice.
    settings = list(enumerate(product(("equal", "different"), _DESIGNS), 100))
    for key, (relation, name) in settings[part]:
        shift = _SHIFT if relation == "different" else 0.0
        found = answered(partial(_DESIGNS[name], shift), runs.each(count, key))
        wrong = pd.DataFrame(_misses(results, truth) for results, truth in found)
        checks = wrong.drop(columns="test" if shift else [])
        records += [(name, relation, "learnt", c, len(wrong), n) for c, n in checks.sum().items()]
    table = pd.DataFrame(records, columns=["scenario", "laws", "score", "check", "runs", "misses"])
    return table.assign(level=round(1 - CONFIDENCE, 10))


def _misses(results: list[Comparison], truth: Truth) -> dict[str, bool]:
    """Say which statements are false. No finding's shares can differ by more than the TV."""
    bounds = {
        name: any(getattr(result, f"{name}_lower") > value + 1e-7 for result in results)
        for name, value in truth._asdict().items()
    }
    differences = [finding.difference_lower for result in results for finding in result.findings]
    return bounds | {
        "test": any(r.differs for r in results),
        "findings": max(differences, default=0) > truth.tv + 1e-7,
    }


def _findings(shift: float, rng: np.random.Generator) -> tuple[list[Comparison], Truth]:
    """Compare six copies of one coin. A rule on any has exactly the TV as its difference."""
    chances = stats.norm.cdf([shift / 2, -shift / 2])
    first, second = (np.repeat(rng.random((100, 1)) < chance, 6, axis=1) for chance in chances)
    result = compare(first, second, random_state=_seed(rng))
    return [result], exact(*(np.array([chance, 1 - chance]) for chance in chances))


def _blocks(shift: float, rng: np.random.Generator) -> tuple[list[Comparison], Truth]:
    """Compare series that keep 0.7 of each step, in 30 blocks of 20 rows."""
    noise = rng.normal(size=(2, 650, 2))
    first, second = lfilter([(1 - 0.7**2) ** 0.5], [1, -0.7], noise, axis=1)[:, 50:]
    result = compare(first + np.array([shift, 0]), second, block=20, random_state=_seed(rng))
    return [result], exact(*shifted_normals(shift)[1:])


def _shared_rows(shift: float, rng: np.random.Generator) -> tuple[list[Comparison], Truth]:
    """Compare two snapshots of 200 rows."""
    rows = rng.normal(size=(300, 2))
    n_new = int(200 * (1 - _SHARED))
    rows[-n_new:, 0] += 2 * shift
    _, new, old = shifted_normals(2 * shift)
    result = compare(rows[:200], rng.permutation(rows[-200:]), random_state=_seed(rng))
    return [result], exact(old, _SHARED * old + (1 - _SHARED) * new)


def _many_samples(shift: float, rng: np.random.Generator) -> tuple[list[Comparison], Truth]:
    """Compare four samples of 40 rows with one."""
    reference, *samples = rng.normal(size=(5, 40))
    results = compare_many(
        reference + shift, dict(enumerate(samples)), model="linear", random_state=_seed(rng)
    )
    return list(results.values()), exact(*shifted_normals(shift)[1:])


def _seed(rng: np.random.Generator) -> int:
    return int(rng.integers(2**31))


_DESIGNS: dict[str, Callable[[float, np.random.Generator], tuple[list[Comparison], Truth]]] = {
    "findings": _findings,
    "blocks": _blocks,
    "shared_rows": _shared_rows,
    "many_samples": _many_samples,
}
