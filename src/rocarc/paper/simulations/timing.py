"""Figure 7's protocol: elapsed time against the sample size."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from threadpoolctl import threadpool_limits

from rocarc.core.arrays import Bools, Floats
from rocarc.core.roc import auc
from rocarc.errors import InputError
from rocarc.paper.benchmark.classifiers import Trained, build, has_converged
from rocarc.paper.benchmark.user_code import blaming
from rocarc.paper.records import Output, write_table
from rocarc.paper.simulations.distributions import clipped_columns

_COLUMNS = ["method", "n", "repeat", "seconds", "auc", "converged"]
# The rows of each class on which a timed fit is scored.
_HELD_OUT = 2000
# How an unknown method's time is projected to the next size: as a kernel method's grows.
_ASSUMED_POWER = 2


def write_timing(table: Output, *, methods: Mapping[str, Any], **protocol: Any) -> None:
    """Time each method, ours or a user's, with its fixed parameters. None is tuned."""
    classifiers = {}
    for name, method in methods.items():
        with blaming(f"Method {name!r}", method):
            classifiers[name] = build(method, protocol["seed"]), method.get("power", _ASSUMED_POWER)
    write_table(table, sweep(classifiers, **protocol))


def sweep(
    methods: Mapping[str, tuple[Any, int]],
    *,
    timing_sizes: Sequence[int],
    timing_repeats: int,
    timing_budget: float,
    seed: int,
    records_failures: bool = False,
) -> pd.DataFrame:
    """Time each method on the same rows, n a class, and score each fit on held-out rows.

    A method is a classifier, and the power of n by which its time is projected to the next size.
    The budget is the seconds that one method may spend at one size. A method stops before the first
    size at which one fit is projected to exceed it, and repeats only while it lasts. If the sweep
    ``records_failures``, an error ends it with a row that has the cause under ``failure``.
    """
    records: list[dict[str, Any]] = []
    last = dict.fromkeys(methods, (1, 0.0))
    held_out = clipped_columns(_HELD_OUT, _HELD_OUT, seed, stream=1)
    with threadpool_limits(1):
        for classifier, _ in methods.values():
            # This only warms caches. An error that matters comes again at a size that is timed.
            with suppress(InputError):
                _timed(classifier, *clipped_columns(300, 300, seed), held_out)
        for n in sorted(timing_sizes):
            X, positive = clipped_columns(n, n, seed)
            for method, (classifier, power) in methods.items():
                last_n, last_seconds = last[method]
                expected = last_seconds * (n / last_n) ** power
                fit = partial(_timed, classifier, X, positive, held_out)
                fits = _repeated(fit, expected, timing_repeats, timing_budget)
                records += [{"method": method, "n": n} | timed for timed in fits]
                if fits and "failure" in fits[-1]:
                    if not records_failures:
                        raise InputError(fits[-1]["failure"])
                    return pd.DataFrame(records, columns=[*_COLUMNS, "failure"])
                if fits:
                    last[method] = n, float(np.median([timed["seconds"] for timed in fits]))
    return pd.DataFrame(records, columns=_COLUMNS)


def _repeated(
    fit: Callable[[], dict[str, Any]], expected: float, repeats: int, budget: float
) -> list[dict[str, Any]]:
    """Return a record of each repeat that the budget allows. One that fails is the last."""
    fits: list[dict[str, Any]] = []
    while len(fits) < repeats and sum(timed["seconds"] for timed in fits) + expected <= budget:
        try:
            fits.append({"repeat": len(fits)} | fit())
        except InputError as error:
            return [*fits, {"failure": str(error)}]
        expected = fits[-1]["seconds"]
    return fits


def _timed(
    classifier: Any, X: Floats, positive: Bools, held_out: tuple[Floats, Bools]
) -> dict[str, Any]:
    """Time the fit of a fresh copy, which has not converged if it warns of that."""
    with blaming("it", classifier.get_params()):
        model, y = clone(classifier), positive.astype(int)
        with warnings.catch_warnings(record=True, action="always") as caught:
            started = perf_counter()
            model.fit(X, y)
            seconds = perf_counter() - started
        scores = Trained(model).scores(held_out[0])
    return {"seconds": seconds, "auc": auc(scores, held_out[1]), "converged": has_converged(caught)}
