"""Figure 7's protocol: elapsed time against the sample size."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from rocarc.core.arrays import Bools, Floats
from rocarc.core.roc import auc
from rocarc.errors import InputError
from rocarc.paper.benchmark.classifiers import Trained, has_converged
from rocarc.paper.benchmark.user_code import blaming
from rocarc.paper.records import without_secrets
from rocarc.paper.simulations.distributions import clipped_columns

_COLUMNS = ["method", "n", "repeat", "seconds", "auc", "converged"]
# The rows of each class on which a timed fit is scored.
_HELD_OUT = 2000


def sweep(
    methods: Mapping[str, tuple[Callable[[Floats, Bools], Any], int]],
    *,
    timing_sizes: Sequence[int],
    timing_repeats: int,
    timing_budget: float,
    seed: int,
    records_failures: bool = False,
) -> pd.DataFrame:
    """Time each method on the same rows, n a class, and score each fit on held-out rows.

    A method is a function that returns a fitted classifier, and the power of n by which its time is
    projected to the next size. The budget is the seconds that one method may spend at one size. A
    method stops before the first size at which one fit is projected to exceed it, and repeats only
    while it lasts. If the sweep ``records_failures``, an error ends it with a row that has the
    cause under ``failure``.
    """
    records: list[dict[str, Any]] = []
    limits = (timing_repeats, timing_budget)
    last = dict.fromkeys(methods, (1, 0.0))
    held_out = clipped_columns(_HELD_OUT, _HELD_OUT, seed, stream=1)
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
                    fits = _repeated(partial(fit, X, y), held_out, expected, *limits)
                except InputError as error:
                    if not records_failures:
                        raise
                    failure = {"method": method, "n": n, "failure": without_secrets(str(error))}
                    return pd.DataFrame([*records, failure], columns=[*_COLUMNS, "failure"])
                if fits:
                    last[method] = n, float(np.median([timed["seconds"] for timed in fits]))
                records += [{"method": method, "n": n} | timed for timed in fits]
    return pd.DataFrame(records, columns=_COLUMNS)


def _repeated(
    fit: Callable[[], Any],
    held_out: tuple[Floats, Bools],
    expected: float,
    repeats: int,
    budget: float,
) -> list[dict[str, Any]]:
    """Return a record of each repeat that the budget allows. Scoring is not timed.

    A fit has not converged if it warns of that.
    """
    X, positive = held_out
    fits: list[dict[str, Any]] = []
    while len(fits) < repeats and sum(timed["seconds"] for timed in fits) + expected <= budget:
        with warnings.catch_warnings(record=True, action="always") as caught:
            started = perf_counter()
            model = fit()
            expected = perf_counter() - started
        with blaming("it"):
            scores = Trained(model).scores(X)
        outcome = {"auc": auc(scores, positive), "converged": has_converged(caught)}
        fits.append({"repeat": len(fits), "seconds": expected} | outcome)
    return fits
