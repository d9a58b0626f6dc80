"""Figure 7's protocol: elapsed time against the sample size."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from rocarc.core.arrays import Bools, Floats
from rocarc.errors import InputError
from rocarc.paper.records import without_secrets
from rocarc.paper.simulations.distributions import clipped_columns

_COLUMNS = ["method", "n", "repeat", "seconds"]


def sweep(
    methods: Mapping[str, tuple[Callable[[Floats, Bools], Any], int]],
    *,
    timing_sizes: Sequence[int],
    timing_repeats: int,
    timing_budget: float,
    seed: int,
    records_failures: bool = False,
) -> pd.DataFrame:
    """Time each method on the same rows, n a class.

    A method is a fit, and the power of n by which its time is projected to the next size. The
    budget is the seconds that one method may spend at one size. A method stops before the first
    size at which one fit is projected to exceed it, and repeats only while it lasts. If the sweep
    ``records_failures``, an error ends it with a row that has the cause under ``failure``.
    """
    records: list[dict[str, Any]] = []
    last = dict.fromkeys(methods, (1, 0.0))
    with threadpool_limits(1):
        for fit, _ in methods.values():
            # This only warms caches. An error that matters comes again at a size that is timed.
            with suppress(InputError):
                fit(*clipped_columns(300, 300, seed))
        for n in sorted(timing_sizes):
            X, y = clipped_columns(n, n, seed)
            for method, (fit, power) in methods.items():
                last_n, last_seconds = last[method]
                expected = last_seconds * (n / last_n) ** power
                try:
                    times = _repeated(partial(fit, X, y), expected, timing_repeats, timing_budget)
                except InputError as error:
                    if not records_failures:
                        raise
                    failure = {"method": method, "n": n, "failure": without_secrets(str(error))}
                    return pd.DataFrame([*records, failure], columns=[*_COLUMNS, "failure"])
                if times:
                    last[method] = n, float(np.median(times))
                records += [
                    {"method": method, "n": n, "repeat": repeat, "seconds": seconds}
                    for repeat, seconds in enumerate(times)
                ]
    return pd.DataFrame(records, columns=_COLUMNS)


def _repeated(fit: Callable[[], Any], expected: float, repeats: int, budget: float) -> list[float]:
    """Return the seconds of each repeat that the budget allows."""
    times: list[float] = []
    while len(times) < repeats and sum(times) + expected <= budget:
        started = perf_counter()
        fit()
        expected = perf_counter() - started
        times.append(expected)
    return times
