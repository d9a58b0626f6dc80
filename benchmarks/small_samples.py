"""Power at the 5% level on small samples, over 100 draws. All three tests see the same rows.

The peers get standardised columns, with indicators for categories and missing values.
"""

import warnings
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.real import TABLES, as_numbers, copula, load
from benchmarks.tables import Row
from rocarc import compare

_DRAWS = 100
_table = cache(load)


def _normal(width: int, change: Callable[[Any, Any], Any]) -> Any:
    return lambda n, rng: (change(rng.normal(size=(n, width)), rng), rng.normal(size=(n, width)))


def _first(change: Callable[[Any, Any], Any]) -> Any:
    return lambda x, rng: np.column_stack([change(x[:, 0], rng), x[:, 1:]])


def _against_correlation(n: int, rng: Any) -> Any:
    first, second = 0.9 * rng.normal(size=(2, n, 1)) + 0.44 * rng.normal(size=(2, n, 6))
    return first + 0.25 * np.array([1, -1, 0, 0, 0, 0]), second


def _classes(name: str) -> Any:
    def draw(n: int, rng: Any) -> Any:
        table, (_, column, positive) = _table(name), TABLES[name]
        sides = (table[column] == positive, table[column] != positive)
        return [table[side].drop(columns=column).sample(n, random_state=rng) for side in sides]

    return draw


def _imitation(name: str) -> Any:
    return lambda n, rng: (_table(name).sample(n, random_state=rng), copula(_table(name), n, rng))


# Each difference, its rows a side, and how to draw it.
SUITE = {
    "shift, 1 column": (25, _normal(1, lambda x, _: x + 0.7)),
    "shift in 1 of 20": (60, _normal(20, _first(lambda x, _: x + 0.7))),
    "shift in all of 20": (50, _normal(20, lambda x, _: x + 0.18)),
    "shift against the correlation": (60, _against_correlation),
    "scale, 1 column": (50, _normal(1, lambda x, _: 1.7 * x)),
    "scale in 1 of 10": (150, _normal(10, _first(lambda x, _: 1.5 * x))),
    "scale in all of 10": (50, _normal(10, lambda x, _: 1.15 * x)),
    "correlation, 2 of 5": (
        150,
        _normal(5, lambda x, r: _first(lambda v, _: 0.89 * v + 0.45 * x[:, 1])(x, r)),
    ),
    "skew in 1 of 3": (150, _normal(3, _first(lambda x, r: r.exponential(size=len(x)) - 1))),
    "two modes, 1 column": (
        150,
        _normal(1, lambda x, r: 0.45 * x + r.choice([-0.89, 0.89], x.shape)),
    ),
    "heavy tails, 5 columns": (300, _normal(5, lambda x, r: r.standard_t(5, x.shape) * 0.6**0.5)),
    "`birthwt`, by smoking": (40, _classes("birthwt")),
    "`licorice_gargle`, by treatment": (50, _classes("licorice_gargle")),
    "`credit_data`, by status": (30, _classes("credit_data")),
    "`attrition`, by attrition": (40, _classes("attrition")),
    "`credit_data`, against a copula": (150, _imitation("credit_data")),
    "`diamonds`, against a copula": (100, _imitation("diamonds")),
}


def measure() -> Iterator[Row]:
    """Yield a row for each difference, and one of means."""
    powers = []
    for key, (name, (n, draw)) in enumerate(SUITE.items()):
        found = [
            _rejections(*draw(n, np.random.default_rng([key, run])), run) for run in range(_DRAWS)
        ]
        powers.append(pd.DataFrame(found).mean())
        yield {"difference": name, "rows a side": n, **powers[-1].map("{:.2f}".format)}
    yield {"difference": "mean", **pd.DataFrame(powers).mean().map("{:.2f}".format)}


def _rejections(first: Any, second: Any, seed: int) -> dict[str, bool]:
    import kt
    from hyppo.ksample import Energy

    numbers = as_numbers(pd.concat(map(pd.DataFrame, (first, second))))
    numbers = numbers[:, numbers.std(axis=0) > 0]
    x, y = np.split((numbers - numbers.mean(axis=0)) / numbers.std(axis=0), 2)
    with warnings.catch_warnings(action="ignore"):
        return {
            "`compare`": compare(first, second, random_state=seed).p_value <= 0.05,
            "MMD-FUSE": bool(kt.two_sample(x, y, "mmdfuse", seed=seed)),
            "energy": Energy().test(x, y).pvalue <= 0.05,
        }
