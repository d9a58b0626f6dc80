"""Figure 6's protocol: each class against the rest, from few positives."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice, product
from time import perf_counter
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from rocarc.core.arrays import Bools, Floats, Integers
from rocarc.core.design import Solution
from rocarc.core.roc import auc
from rocarc.core.tuning import PenaltyPath, held_out_rows, out_of_fold, stratified_folds
from rocarc.paper.data.labelled import FeatureSet
from rocarc.paper.data.splits import Dataset

# What tells one fit from another, in every table of a data set.
FIT = ["class", "n_pos", "trial", "method"]
# The size `whole`, which takes every training row. As a number, it sorts after all others.
WHOLE = 10**9
# Our own metric in a long table. No function of a user's can have this name.
TEST_AUC = "test AUC"

# Rows, labels, folds and penalties in. Coefficients of shape (folds, penalties, columns) out, or
# None if they did not converge.
FoldFits: TypeAlias = Callable[[Floats, Bools, Integers, Sequence[float]], Floats | None]


@dataclass(frozen=True)
class Protocol:
    """The configuration keys of the same names. A method that is not tuned lacks the last two."""

    seed: int
    n_pos: Sequence[Any]
    n_neg: int
    trials: int
    shards: int
    folds: int = 1
    alphas: Sequence[float] = ()

    def within(self, dataset: Dataset) -> "Protocol":
        """Leave out the sizes that a data set cannot supply, and take at most all its negatives."""
        positives, negatives = dataset.supply()
        sizes = sorted(size for size in self.n_pos if size != "whole" and size <= positives)
        sizes += [WHOLE] * ("whole" in self.n_pos)
        return replace(self, n_pos=sizes, n_neg=min(self.n_neg, negatives))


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
    # What ``shared`` has computed, with its seconds, and the seconds of each reuse.
    _results: dict[Any, tuple[Any, float]] = field(default_factory=dict)
    reused_seconds: list[float] = field(default_factory=list)

    def shared(self, work: Callable[["Draw"], Any]) -> Any:
        """Do work that several methods need only once. Each of them is charged with its time."""
        if work in self._results:
            self.reused_seconds.append(self._results[work][1])
        else:
            started = perf_counter()
            result = work(self)
            self._results[work] = result, perf_counter() - started
        return self._results[work][0]

    def fit(self, path: PenaltyPath, alpha: float) -> Solution:
        """Fit to all of the draw."""
        return next(iter(path(self.X, self.positive, [alpha])))

    def best_alpha(self, path: PenaltyPath) -> float:
        """Return the penalty with the highest cross-validated AUC, or the largest of a tie."""
        paths = (
            path(self.X[~held], self.positive[~held], self.alphas)
            for held in held_out_rows(self.folds)
        )
        return self._best_alpha_of([fit.coef for fit in fits] for fits in paths)

    def tuned(self, path: PenaltyPath, together: FoldFits) -> Fit:
        """Choose a penalty with ``together``, which fits all folds at once, and fit by ``path``."""
        # With more columns than rows, principal axes would cost more than they save.
        is_tall = len(self.X) > self.X.shape[1]
        coefs = together(self.X, self.positive, self.folds, self.alphas) if is_tall else None
        alpha = self.best_alpha(path) if coefs is None else self._best_alpha_of(coefs)
        return Fit(self.fit(path, alpha), [Choice.among("alpha", alpha, self.alphas)])

    def _best_alpha_of(self, coefs: Iterable[Any]) -> float:
        """Choose by each fold's coefficients, which have a row for each penalty."""
        folds = held_out_rows(self.folds)
        scores = out_of_fold(folds, coefs, lambda rows, held: (rows @ self.X.T)[:, held])
        aucs = [[auc(row, self.positive[held]) for row in scores[:, held]] for held in folds]
        return self.alphas[int(np.mean(aucs, axis=0).argmax())]


# A method: a draw in, and its fit out.
Fitter: TypeAlias = Callable[[Draw], Fit]


def make_draw(
    features: FeatureSet,
    protocol: Protocol,
    label: int,
    n_pos: int,
    trial: int,
    groups: Integers | None = None,
) -> Draw:
    """Return a draw. It depends on its coordinates alone, not on the shard or on other draws.

    ``groups`` has each training row's group, whose rows then share a fold.
    """
    rng = np.random.default_rng([protocol.seed, label, n_pos, trial])
    is_positive = features.train_labels == label
    positives, negatives = np.flatnonzero(is_positive), np.flatnonzero(~is_positive)
    if n_pos != WHOLE:
        positives = rng.choice(positives, n_pos, replace=False)
        negatives = rng.choice(negatives, protocol.n_neg, replace=False)
    rows = np.append(positives, negatives)
    members = (
        np.arange(len(rows)) if groups is None else np.unique(groups[rows], return_inverse=True)[1]
    )
    has_positives = np.bincount(members, is_positive[rows]) > 0
    folds = stratified_folds(has_positives, protocol.folds, rng)[members]
    alphas = sorted(protocol.alphas, reverse=True)
    return Draw(features.train[rows].astype(np.float64), is_positive[rows], folds, alphas)


def each_draw(
    dataset: Dataset, protocol: Protocol, shard: int
) -> Iterator[tuple[dict[str, Any], FeatureSet, Draw]]:
    """Yield every ``shards``-th draw, after its coordinates and its split."""
    protocol = protocol.within(dataset)
    coordinates = product(range(protocol.trials), dataset.labels, protocol.n_pos)
    for trial, label, n_pos in islice(coordinates, shard, None, protocol.shards):
        split = dataset.split(trial)
        key = {"class": split.classes[label], "label": label, "n_pos": n_pos, "trial": trial}
        yield key, split, make_draw(split, protocol, label, n_pos, trial, dataset.groups_in(trial))
