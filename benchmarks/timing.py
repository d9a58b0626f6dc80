"""Timing side by side, and tables to show it."""

from collections.abc import Callable, Mapping
from time import perf_counter
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from threadpoolctl import threadpool_limits

Row: TypeAlias = dict[str, Any]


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


def row_of(name: str, timed: Timed, reference: float, quality: Callable[[Any], Row]) -> Row:
    """A method's time, that time relative to a reference, and the quality of its result."""
    if np.isnan(timed.seconds):
        return {"method": name, "ms": timed.result}
    speed = {"ms": f"{1000 * timed.seconds:,.1f}", "relative": f"{timed.seconds / reference:.2f}"}
    return {"method": name, **speed, **quality(timed.result)}


def markdown(rows: list[Row]) -> str:
    """A table with every key that some row has."""
    keys = list(dict.fromkeys(key for row in rows for key in row))
    lines = [keys, ["---"] * len(keys), *([row.get(key, "") for key in keys] for row in rows)]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)
