"""A user's method on made-up rows: a first trial, and its line in Figure 7."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.base import clone

from rocarc.core.arrays import Bools, Floats
from rocarc.core.tuning import stratified_folds
from rocarc.paper.benchmark.classifiers import build, train
from rocarc.paper.benchmark.draws import Draw, Protocol
from rocarc.paper.benchmark.user_code import blaming
from rocarc.paper.records import Output, write_json, write_table
from rocarc.paper.simulations.distributions import clipped_columns
from rocarc.paper.simulations.sweep import sweep

# How an unknown method's time is projected to the next size: as a kernel method's grows.
_ASSUMED_POWER = 2


def write_checked(
    record: Output, *, methods: Mapping[str, Any], protocol: Mapping[str, Any], head: str
) -> None:
    """Try the method on one made-up draw of the real size, before the features are computed.

    Without a head their number is not yet known, so the classifier is only built.
    """
    ((name, method),) = methods.items()
    sizes = Protocol(**protocol)
    X, positive = clipped_columns(min(sizes.n_pos), sizes.n_neg, sizes.seed)
    folds = stratified_folds(positive, sizes.folds, np.random.default_rng(sizes.seed))
    with blaming(f"Method {name!r}"):
        classifier = build(method, sizes.seed)
        if head != "none":
            train(classifier, method, Draw(X, positive, folds, ())).model.scores(X)
    write_json(record, {"name": name, "classifier": type(classifier).__name__})


def write_timing(table: Output, *, methods: Mapping[str, Any], **protocol: Any) -> None:
    """Time one fit with the fixed parameters. Like ours in Figure 7, it is not tuned."""
    ((name, method),) = methods.items()
    with blaming(f"Method {name!r}"):
        classifier = build(method, protocol["seed"])

    def fit(X: Floats, positive: Bools) -> Any:
        with blaming("it"):
            model = clone(classifier)
            model.fit(X, positive.astype(int))
        return model

    write_table(table, sweep({name: (fit, _ASSUMED_POWER)}, records_failures=True, **protocol))
