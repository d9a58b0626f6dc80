"""Timing side by side."""

from collections.abc import Callable, Mapping
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits


class Timed(NamedTuple):
    """The median time and the last result; or, with a NaN time, why a peer is absent."""

    seconds: float
    result: Any


def race(
    entrants: Mapping[str, Callable[[], Any]], repeats: int, threads: int = 1
) -> dict[str, Timed]:
    """Warm each up, then take turns, so that a busy moment slows all alike."""
    results: dict[str, Any] = {}
    times: dict[str, list[float]] = {}
    for name, entrant in entrants.items():
        try:
            with threadpool_limits(threads):
                entrant()
            times[name] = []
        except ImportError as error:
            results[name] = f"not installed ({error.name})"
    # Set again, for libraries that the warm-up loaded.
    with threadpool_limits(threads):
        for _ in range(repeats):
            for name, spent in times.items():
                started = perf_counter()
                results[name] = entrants[name]()
                spent.append(perf_counter() - started)
    return {
        name: Timed(float(np.median(times.get(name, np.nan))), results[name]) for name in entrants
    }
