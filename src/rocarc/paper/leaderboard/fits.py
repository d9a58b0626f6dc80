"""Fit one method to every draw of one data set, with Figure 6's draws, fits and tuning."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np

from rocarc.core.arrays import Floats
from rocarc.errors import InputError
from rocarc.paper.experiments import arctan_methods, baselines, user_methods
from rocarc.paper.experiments.auc import Fitter, Protocol, make_draw
from rocarc.paper.experiments.user_code import blaming
from rocarc.paper.leaderboard.splits import each_split
from rocarc.paper.records import Output, read_json, write_json

_BUILT_IN = arctan_methods.PLAIN | arctan_methods.TUNED | baselines.PLAIN | baselines.TUNED


def write_fits(
    data: Path,
    summary: Path,
    record: Output,
    scores: Output,
    *,
    name: str,
    seed: int,
    splits: int,
    method: Mapping[str, Any] | None = None,
    folds: int = 1,
    alphas: Sequence[float] = (),
) -> None:
    """Write a record of each fit, and its scores on the test split. ``method`` is the user's.

    If a fit fails, the record holds the reason and no fit at all, and the job still succeeds. A
    method that cannot even be built is a fault of the configuration, and stops the run.
    """
    dataset = read_json(summary)
    with blaming(f"Method {name!r}"):
        fitter = user_methods.fitter_of(method, seed) if method else _BUILT_IN[name]
    protocol = Protocol(seed, dataset["n_pos"], dataset["n_neg"], splits, 1, folds, alphas)
    try:
        with blaming(f"Method {name!r}"):
            results, failure = list(_fit_draws(fitter, data, dataset, protocol)), None
    except InputError as error:
        print(f"Warning: on {dataset['name']}: {error}")
        results, failure = [], str(error)
    write_json(record, {"method": name, "failure": failure, "fits": [fit for fit, _ in results]})
    np.save(scores, np.array([test_scores for _, test_scores in results]))


def _fit_draws(
    fitter: Fitter, data: Path, dataset: Any, protocol: Protocol
) -> Iterator[tuple[dict[str, Any], Floats]]:
    """Yield each fit's description and test scores. Each split has one draw of each size."""
    for split, features in enumerate(each_split(data, dataset, protocol.seed, protocol.trials)):
        for label, n_pos in product(dataset["labels"], protocol.n_pos):
            draw = make_draw(features, protocol, label, n_pos, trial=split)
            started = perf_counter()
            fit = fitter(draw)
            seconds = perf_counter() - started
            test_scores = fit.model.scores(features.test.astype(np.float64))
            if not np.isfinite(test_scores).all():
                raise ValueError("its scores are not all finite")
            description = {"split": split, "label": label, "n_pos": n_pos, "seconds": seconds}
            description |= {"converged": bool(fit.model.converged), "choices": fit.choices}
            yield description, test_scores
