"""Figure 7's protocol: elapsed time against the sample size."""

from collections.abc import Callable, Mapping, Sequence
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from rocarc.core.arrays import Bools, Floats
from rocarc.paper.experiments.distributions import clipped_columns


def sweep(
    methods: Mapping[str, tuple[Callable[[Floats, Bools], Any], int]],
    *,
    timing_sizes: Sequence[int],
    timing_repeats: int,
    timing_budget: float,
    seed: int,
) -> pd.DataFrame:
    """Time each method on the same rows, n a class.

    A method is a fit, and the power of n by which its time is projected to the next size. The
    budget is the seconds that one method may spend at one size. A method stops before the first
    size at which one fit is projected to exceed it, and repeats only while it lasts.
    """
    records = []
    last = dict.fromkeys(methods, (1, 0.0))
    with threadpool_limits(1):
        for fit, _ in methods.values():
            fit(*clipped_columns(300, 300, seed))
        for n in sorted(timing_sizes):
            X, y = clipped_columns(n, n, seed)
            for method, (fit, power) in methods.items():
                last_n, last_seconds = last[method]
                times: list[float] = []
                expected = last_seconds * (n / last_n) ** power
                while len(times) < timing_repeats and sum(times) + expected <= timing_budget:
                    started = perf_counter()
                    fit(X, y)
                    expected = perf_counter() - started
                    times.append(expected)
                if times:
                    last[method] = n, float(np.median(times))
                records += [(method, n, repeat, seconds) for repeat, seconds in enumerate(times)]
    return pd.DataFrame(records, columns=["method", "n", "repeat", "seconds"])
