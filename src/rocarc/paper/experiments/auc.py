"""Figure 6's protocol: each class against the rest, from few positives."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from rocarc.core.arrays import Bools, Floats, Integers, linear_scores
from rocarc.core.design import Solution
from rocarc.core.roc import auc
from rocarc.core.tuning import PenaltyPath, cross_validate, held_out_metric, stratified_folds
from rocarc.paper.datasets.labelled import FeatureSet
from rocarc.paper.experiments.folds import FoldFits
from rocarc.paper.records import Output, read_table, write_table

# What tells one fit from another, in every table of Figure 6.
FIT = ["class", "n_pos", "trial", "method"]


@dataclass(frozen=True)
class Protocol:
    """The configuration keys of the same names. A method that is not tuned lacks the last two."""

    seed: int
    n_pos: Sequence[int]
    n_neg: int
    trials: int
    shards: int
    folds: int = 1
    alphas: Sequence[float] = ()


class Choice(NamedTuple):
    """A tuned parameter's value. ``edge`` is ``low`` or ``high`` at an end of a numeric grid."""

    parameter: str
    value: str
    edge: str

    @classmethod
    def among(cls, parameter: str, value: Any, grid: Sequence[Any]) -> "Choice":
        """Describe a choice. A grid of one value has no edge, nor has one of names or switches."""
        is_range = all(type(point) in (int, float) for point in grid) and len(set(grid)) > 1
        edge = {min(grid): "low", max(grid): "high"}.get(value, "") if is_range else ""
        return cls(parameter, str(value), edge)


@dataclass(frozen=True)
class Fit:
    """A model that has ``scores`` and ``converged``, and what tuning chose for it."""

    model: Any
    choices: Sequence[Choice] = ()


@dataclass(frozen=True)
class Draw:
    """The training rows, folds and candidate penalties that every method gets."""

    X: Floats
    positive: Bools
    folds: Integers
    alphas: Sequence[float]

    def fit(self, path: PenaltyPath, alpha: float) -> Solution:
        """Fit to all of the draw."""
        return next(iter(path(self.X, self.positive, [alpha])))

    def best_alpha(self, path: PenaltyPath) -> float:
        """Return the penalty with the highest cross-validated AUC, or the largest of a tie."""
        aucs = cross_validate(path, self.X, self.positive, self.folds, self.alphas, auc)
        return self.alphas[int(aucs.argmax())]

    def tuned(self, path: PenaltyPath, together: FoldFits) -> Fit:
        """Choose a penalty with ``together``, which fits all folds at once, and fit by ``path``."""
        # With more columns than rows, principal axes would cost more than they save.
        is_tall = len(self.X) > self.X.shape[1]
        coefs = together(self.X, self.positive, self.folds, self.alphas) if is_tall else None
        if coefs is None:
            alpha = self.best_alpha(path)
        else:
            aucs = held_out_metric(coefs, self.X, self.positive, self.folds, auc)
            alpha = self.alphas[int(aucs.argmax())]
        return Fit(self.fit(path, alpha), [Choice.among("alpha", alpha, self.alphas)])


# A method of Figure 6: a draw in, and its fit out.
Fitter: TypeAlias = Callable[[Draw], Fit]


def fit_each(fitters: Mapping[str, Fitter]) -> Callable[[Draw], dict[str, Fit]]:
    """Return a function that fits each of these methods to a draw."""
    return lambda draw: {method: fit(draw) for method, fit in fitters.items()}


def make_draw(features: FeatureSet, protocol: Protocol, label: int, n_pos: int, trial: int) -> Draw:
    """Return a draw. It depends on its coordinates alone, not on the shard or on other draws."""
    rng = np.random.default_rng([protocol.seed, label, n_pos, trial])
    is_positive = features.train_labels == label
    rows = np.append(
        rng.choice(np.flatnonzero(is_positive), n_pos, replace=False),
        rng.choice(np.flatnonzero(~is_positive), protocol.n_neg, replace=False),
    )
    folds = stratified_folds(is_positive[rows], protocol.folds, rng)
    alphas = sorted(protocol.alphas, reverse=True)
    return Draw(features.train[rows].astype(np.float64), is_positive[rows], folds, alphas)


def score_shard(
    features: FeatureSet,
    protocol: Protocol,
    shard: int,
    fit_methods: Callable[[Draw], Mapping[str, Fit]],
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """Fit every ``shards``-th draw: a row a fit, and the arrays from which to score it again.

    A linear function is kept as its coefficients, and any other as its scores on the test split.
    """
    test = features.test.astype(np.float64)
    draws = list(product(range(len(features.classes)), protocol.n_pos, range(protocol.trials)))
    records, lines, scored = [], [], []
    for label, n_pos, trial in draws[shard :: protocol.shards]:
        name, positive = features.classes[label], features.test_labels == label
        for method, fit in fit_methods(make_draw(features, protocol, label, n_pos, trial)).items():
            if not fit.model.converged:
                print(f"Warning: {method} did not converge on {name}, {n_pos=}, {trial=}.")
            scores = fit.model.scores(test)
            if isinstance(fit.model, Solution):
                lines.append(np.append(fit.model.coef, fit.model.intercept))
            else:
                scored.append(scores)
            choices = json.dumps(fit.choices)
            records.append((name, n_pos, trial, method, auc(scores, positive), choices))
    table = pd.DataFrame(records, columns=[*FIT, "auc", "choices"])
    return table, {"lines": lines, "scores": scored}


def save_shard(scored: tuple[pd.DataFrame, dict[str, Any]], table: Path, fits: Path) -> None:
    """Write what ``score_shard`` gave."""
    write_table(table, scored[0])
    np.savez(fits, **scored[1])


def kept_scores(fits: Path, test: Floats) -> Iterator[Floats]:
    """Yield the test split's scores for each row of a shard's table. Its fits are of one kind."""
    with np.load(fits) as kept:
        yield from (linear_scores(test, line[:-1], line[-1]) for line in kept["lines"])
        yield from kept["scores"]


def write_joined(parts: list[Path], table: Output, tuning: Output) -> None:
    """Join the shards. Rows are sorted, so the number of shards does not show."""
    joined = pd.concat(part for part in map(read_table, parts) if len(part)).sort_values(FIT)
    write_table(table, joined[[*FIT, "auc"]])
    chosen = [
        (*fit, *choice)
        for *fit, choices in joined[[*FIT, "choices"]].to_numpy()
        for choice in json.loads(choices)
    ]
    write_table(tuning, pd.DataFrame(chosen, columns=[*FIT, *Choice._fields]))
