"""Fit a group of methods to one shard of a data set's draws, and store the fits."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from pkgutil import resolve_name
from time import perf_counter
from typing import Any

import numpy as np

from rocarc.core.arrays import Floats, linear_scores
from rocarc.core.design import Solution
from rocarc.core.roc import auc
from rocarc.errors import InputError
from rocarc.paper.benchmark.draws import Draw, Fit, Fitter, Protocol, each_draw
from rocarc.paper.benchmark.user_code import blaming
from rocarc.paper.data.labelled import FeatureSet
from rocarc.paper.data.splits import load_dataset
from rocarc.paper.jobs import loading
from rocarc.paper.records import Output


class StoredFits:
    """Fits, each with a record and with what scores the test split again.

    A linear function is kept as its coefficients, and any other as its scores. A method that has
    failed has its cause in ``failures``, and no fits.
    """

    def __init__(self) -> None:
        self.fits: list[tuple[dict[str, Any], Floats]] = []
        self.failures: dict[str, str] = {}

    @classmethod
    def load(cls, path: Path) -> "StoredFits":
        """Read what ``save`` wrote."""
        stored = cls()
        with np.load(path) as arrays:
            records, stored.failures = json.loads(arrays["records"].item())
            numbers = np.split(arrays["numbers"], np.cumsum(arrays["lengths"]))
        stored.fits = list(zip(records, numbers[:-1], strict=True))
        return stored

    def save(self, path: Path) -> None:
        """Write one ``.npz`` file."""
        kept = [fit for fit in self.fits if fit[0]["method"] not in self.failures]
        np.savez(
            path,
            records=json.dumps([[record for record, _ in kept], self.failures]).encode(),
            numbers=np.concatenate([[], *(numbers for _, numbers in kept)]),
            lengths=np.array([len(numbers) for _, numbers in kept], dtype=int),
        )


def scores_of(record: Mapping[str, Any], numbers: Floats, test: Floats) -> Floats:
    """Return a stored fit's scores on its test split."""
    return linear_scores(test, numbers[:-1], numbers[-1]) if record["is_linear"] else numbers


def write_fits(
    data: Path,
    fits: Output,
    *,
    methods: Mapping[str, Any],
    protocol: Mapping[str, Any],
    shard: int,
    records_failures: bool,
) -> None:
    """Fit each method to each draw. A method's error stops the job unless it ``records_failures``.

    A method that cannot even be built is a fault of the configuration, and always stops it.
    """
    with loading():
        fitters = dict(_fitters(methods, protocol["seed"]))
    stored = StoredFits()

    @contextmanager
    def attempt(name: str) -> Iterator[None]:
        try:
            with blaming(f"Method {name!r}", methods[name]):
                yield
        except InputError as error:
            if not records_failures:
                raise
            stored.failures[name] = str(error)
            print(f"Warning: {stored.failures[name]}")

    for key, split, draw in each_draw(load_dataset(data), Protocol(**protocol), shard):
        fitted = {}
        for name in [name for name in fitters if name not in stored.failures]:
            with attempt(name):
                fitted[name] = _timed(fitters[name], draw)
        # Scored one after another, the fits find the test split in the processor's cache.
        for name, (fit, seconds) in fitted.items():
            with attempt(name):
                record, numbers = _scored(fit, split, key["label"])
                stored.fits.append((key | {"method": name, "seconds": seconds} | record, numbers))
    stored.save(fits)


def _fitters(methods: Mapping[str, Any], seed: int) -> Iterator[tuple[str, Fitter]]:
    for name, method in methods.items():
        if isinstance(method, str):
            yield name, resolve_name(f"{__package__}.{method}")
            continue
        # The environment `fit` has no scikit-learn.
        from rocarc.paper.benchmark.classifiers import fitter_of

        with blaming(f"Method {name!r}", method):
            fitter = fitter_of(method, seed)
        yield name, fitter


def _timed(fitter: Fitter, draw: Draw) -> tuple[Fit, float]:
    """Return a fit and its seconds, which include the work that it took over from another."""
    draw.reused_seconds.clear()
    started = perf_counter()
    fit = fitter(draw)
    return fit, perf_counter() - started + sum(draw.reused_seconds)


def _scored(fit: Fit, split: FeatureSet, label: int) -> tuple[dict[str, Any], Floats]:
    """Return a fit's record, which has its AUC, and the numbers to store."""
    scores = fit.model.scores(split.test)
    if not np.isfinite(scores).all():
        raise ValueError("its scores are not all finite")
    is_linear = isinstance(fit.model, Solution)
    record = {
        "auc": auc(scores, split.test_labels == label),
        "converged": bool(fit.model.converged),
        "choices": fit.choices,
        "is_linear": is_linear,
    }
    return record, np.append(fit.model.coef, fit.model.intercept) if is_linear else scores
