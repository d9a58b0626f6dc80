"""The first trial of a user's method, on made-up rows."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from rocarc.core.tuning import stratified_folds
from rocarc.paper.benchmark.classifiers import build, train
from rocarc.paper.benchmark.draws import Draw, Protocol
from rocarc.paper.benchmark.user_code import blaming
from rocarc.paper.records import Output, write_json
from rocarc.paper.simulations.distributions import clipped_columns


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
    with blaming(f"Method {name!r}", method):
        classifier = build(method, sizes.seed)
        if head != "none":
            train(classifier, method, Draw(X, positive, folds, ())).model.scores(X)
    write_json(record, {"name": name, "classifier": type(classifier).__name__})
