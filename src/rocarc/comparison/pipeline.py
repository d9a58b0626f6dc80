"""One comparison, top to bottom: pool, split, learn, measure, test, explain, check."""

import logging
from dataclasses import dataclass, replace
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np

from rocarc.comparison import checks
from rocarc.comparison.bounds import measure_angles, measure_ranking, with_verdict
from rocarc.comparison.explain.columns import column_roles
from rocarc.comparison.explain.findings import find
from rocarc.comparison.explain.overview import profiles
from rocarc.comparison.pooled import MOST_POOLED_ROWS, pooled_test
from rocarc.comparison.result import Comparison
from rocarc.comparison.scoring.discriminator import BUILT_IN, Discriminator
from rocarc.comparison.scoring.stacking import calibrated_angles
from rocarc.comparison.scoring.target_encoding import Screening
from rocarc.comparison.weights import fit_scores
from rocarc.core.arrays import Floats
from rocarc.core.permutation import permutations_for
from rocarc.diagnostics import Remarks, merged
from rocarc.errors import InputError
from rocarc.inference.levels import Level
from rocarc.inference.shared_rows import look_for_copies
from rocarc.inference.units import Split, check_count, split_rows, take_rows, unit_codes
from rocarc.phrases import shortened, with_article
from rocarc.reading.api import TEXTS, Reading, Sample, read_by
from rocarc.reporting.records import Examples

# Their features then take a few megabytes.
_SCORED_AT_ONCE = 10_000
_log = logging.getLogger("rocarc")


@dataclass(frozen=True)
class Settings:
    """The keywords of ``compare`` that do not concern reading."""

    level: Level
    model: Any
    seed: int | None
    block: int | None
    # A label for each row of each sample, where no column has them.
    groups: Any = None
    keep_scores: bool = False

    def __post_init__(self) -> None:
        if not (self.model in BUILT_IN if self.is_built_in else hasattr(self.model, "fit")):
            names = ", ".join(BUILT_IN)
            raise InputError(f"model must be {names} or a classifier, not {self.model!r}.")

    @property
    def is_built_in(self) -> bool:
        """Whether the model is one of ours."""
        return isinstance(self.model, str)


def compare_read(
    reading: Reading, settings: Settings, raw_rows: Any = None, prepare: Any = None
) -> Comparison:
    """Compare two samples that have been read.

    ``raw_rows`` holds both samples' rows, one below the other, for the user's own classifier.
    ``prepare`` brings new rows into that form.
    """
    remarks, level = Remarks([*reading.notes], [*reading.warnings]), settings.level
    names = (reading.samples[0].name, reading.samples[1].name)
    subjects = [sample.subjects for sample in reading.samples] if reading.group else None
    groups = subjects if settings.groups is None else settings.groups

    positions = tuple(sample.positions for sample in reading.samples)
    positive, pool = pool_samples(reading.samples)
    if settings.is_built_in:
        remarks.warnings += checks.unusable_columns(pool)
    else:
        remarks.warnings += checks.fitted_beforehand(settings.model)

    grouped = groups is not None or (settings.block or 1) > 1
    times = pool.rows if reading.one_table else None
    unit = unit_codes(positive, groups, settings.block, times, names)
    remarks.warnings += checks.shared_groups(positive, unit)
    n_shared, twins = look_for_copies(pool.values, positive, unit, remarks)
    split = split_rows(positive, unit if grouped else twins, settings.seed, grouped=grouped)

    X = pool if raw_rows is None else raw_rows
    scorer, scores = _scored(X, split, settings.model)
    out_of_fold_scores = scorer.fitted_.out_of_fold
    all_scores = np.append(scores, out_of_fold_scores)
    angles = calibrated_angles(all_scores, out_of_fold_scores, positive[split.train])
    measured = measure_ranking(split, scores, out_of_fold_scores, level)
    measured |= measure_angles(split, angles[: len(scores)], angles[len(scores) :], level)
    measured["seed"] = int(settings.seed) if isinstance(settings.seed, Integral) else None
    result = Comparison(model=scorer.fitted_.name, names=names, n_shared=n_shared, **measured)

    # The samples can differ only in rows that are no twins, so only that share of alpha is used.
    unshared = 1.0 if grouped else 2 * (twins.max() + 1) / len(twins) - 1
    p_value = result.p_value
    if unshared and settings.is_built_in and settings.model == "auto":
        p_value = _with_pooled_test(p_value, pool, split, unshared * level.alpha)
    result = with_verdict(result, float(p_value / unshared) if unshared else 1.0)

    # A few groups can differ plainly and still be too few for the test.
    if pool.columns and (result.differs or grouped) and not reading.pictures:
        _log.info("Looking for what differs")
        if raw_rows is None:
            excess = scorer.excess_
        else:
            excess = Screening(pool, positive, split.train).excess
        findings = find(pool, split, excess, names, level.alpha) if result.differs else ()
        roles = column_roles(pool, split, scorer, excess)
        result = replace(result, findings=findings, columns=roles)

    if pool.columns:
        _log.info("Checking the assumptions")
        remarks.warnings += checks.separating_columns(pool, positive, result)
        if settings.block != 1:
            remarks.warnings += checks.serial_correlation(pool, split, names)
        remarks.warnings += checks.near_copies(pool, split)
    examples = _examples(result, pool, split, scores, angles[: len(scores)], reading.pictures)
    if settings.keep_scores:
        _log.info("Scoring every row")
        kept = {
            "positions": positions,
            "prepare": prepare or partial(_typed, reading.schema, pool.columns),
        }
        result = replace(result, **fit_scores(X, pool, split, settings.model, remarks, **kept))
    notes, warnings = merged(remarks.notes), merged(remarks.warnings)
    return replace(result, notes=notes, warnings=warnings, _examples=examples)


def pool_samples(samples: list[Sample]) -> tuple[Any, Sample]:
    """Return each row's side, and the rows of both samples.

    Columns go in order of name, so that the tables' order makes no difference. ``samples`` is
    emptied, so that memory holds the rows once.
    """
    for sample in samples:
        check_count("rows", with_article(sample.name), len(sample.rows))
    second, first = samples.pop(), samples.pop()
    keys = [(column.name.casefold().zfill(9), column.name) for column in first.columns]
    order, rows = sorted(range(len(keys)), key=keys.__getitem__), first.rows.append(second.rows)
    values = np.empty((len(rows), len(order)), order="F")
    for k, j in enumerate(order):
        np.concatenate([first.values[:, j], second.values[:, j]], out=values[:, k])
    pool = Sample("both samples", rows, [first.columns[j] for j in order], values)
    return np.arange(len(rows)) < len(first.rows), pool


def _typed(schema: Any, columns: Any, rows: Any) -> Sample:
    return read_by(schema, rows).with_columns(columns)


def _scored(X: Any, split: Split, model: Any) -> tuple[Discriminator, Floats]:
    """Fit the model and score the held-out rows. All that is chosen is chosen before that."""
    _log.info("Fitting the models")
    seed, positive = int(split.rng.integers(2**31)), split.positive[split.train]
    scorer = Discriminator(model).fit(
        take_rows(X, split.train), positive, folds=split.folds, seed=seed
    )
    _log.info("Scoring the held-out rows")
    # A pipeline may scale each batch, so a row's company must not give its side away.
    order = np.random.default_rng(seed).permutation(len(split.held_out))
    scores = np.empty(len(order))
    for batch in np.array_split(order, 1 + len(order) // _SCORED_AT_ONCE):
        scores[batch] = scorer.decision_function(take_rows(X, split.held_out[batch]))
    if not (np.isfinite(scores).all() and np.isfinite(scorer.fitted_.out_of_fold).all()):
        raise InputError(f"{scorer.fitted_.name} gave NaN or infinite scores.")
    return scorer, scores


def _with_pooled_test(p_value: float, pool: Sample, split: Split, alpha: float) -> float:
    """Combine the score's p-value and that of the test on all rows, each with a share of alpha."""
    # That test sees one row a group, a few thousand rows, and no pieces of words.
    has_texts = any(column.kind == TEXTS for column in pool.columns)
    share = 0.5 if len(pool.rows) > MOST_POOLED_ROWS or split.grouped or has_texts else 0.9
    p_value /= 1 - share
    if share * p_value <= 1 / (1 + permutations_for(share * alpha)):
        # No permutation test could go lower.
        return p_value
    _log.info("Testing on all rows")
    return min(p_value, pooled_test(pool, split, share * alpha) / share)


def _examples(
    result: Comparison, pool: Sample, split: Split, scores: Floats, angles: Floats, pictures: bool
) -> Examples:
    """Show six held-out rows that the model assigns most firmly to each side, in eight columns."""
    positive, order = split.positive[split.held_out], np.argsort(scores, kind="stable")
    position = {one.name: j for j, one in enumerate(pool.columns) if not one.measure_of}
    names = list(dict.fromkeys([*(role.name for role in result.columns), *position]))[:8]

    def shown(row: int) -> tuple[str, list[str]]:
        cells = (pool.columns[position[n]].shown(pool.values[row, position[n]], 7) for n in names)
        return str(pool.rows[row]), [shortened(cell, 300) for cell in cells]

    sides = (order[positive[order]][::-1], order[~positive[order]])
    extreme = [list(map(shown, split.held_out[ranked[:6]])) for ranked in sides]
    overview = (*profiles(pool, split.positive, [role.name for role in result.columns]),)
    return Examples((angles[positive], angles[~positive]), names, extreme, pictures, overview)
