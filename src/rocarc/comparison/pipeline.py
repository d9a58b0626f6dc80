"""One comparison, top to bottom: pool, split, learn, measure, test, explain, check."""

import logging
from dataclasses import dataclass, replace
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from rocarc.comparison import checks
from rocarc.comparison.bounds import measure_angles, measure_ranking, with_verdict
from rocarc.comparison.explain.columns import column_roles
from rocarc.comparison.explain.findings import find
from rocarc.comparison.explain.overview import profiles
from rocarc.comparison.pooled import MOST_POOLED_ROWS, pooled_test
from rocarc.comparison.pooling import Pooled, pool_samples
from rocarc.comparison.result import Comparison
from rocarc.comparison.scoring.discriminator import BUILT_IN, Discriminator
from rocarc.comparison.scoring.stacking import calibrated_angles
from rocarc.comparison.scoring.target_encoding import Screening
from rocarc.comparison.weights import fit_scores
from rocarc.core.arrays import Bools, Floats
from rocarc.core.permutation import permutations_for
from rocarc.diagnostics import Remarks, merged
from rocarc.errors import InputError
from rocarc.inference.levels import Level
from rocarc.inference.shared_rows import look_for_copies
from rocarc.inference.units import Split, split_rows, take_rows, unit_codes
from rocarc.phrases import shortened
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
        if not self.is_built_in:
            checks.refuse_fitted(self.model)

    @property
    def is_built_in(self) -> bool:
        """Whether the model is one of ours."""
        return isinstance(self.model, str)


@dataclass(frozen=True)
class Attempt:
    """A result, before the checks that only explain it."""

    rows: Pooled
    split: Split
    result: Comparison
    # For each held-out row.
    scores: Floats
    angles: Floats
    # Each row's rank by a score that has not seen it, from 0 to 1, or NaN if it has none.
    ranks: Floats
    remarks: Remarks


def compare_read(
    reading: Reading, settings: Settings, raw_rows: Any = None, prepare: Any = None
) -> Comparison:
    """Compare two samples in all their columns, and take the units for independent."""
    remarks = Remarks([*reading.notes], [*reading.warnings])
    rows = pooled_from(reading, settings, remarks, raw_rows, prepare)
    return finished(attempted(rows, settings), settings, remarks)


def pooled_from(
    reading: Reading, settings: Settings, remarks: Remarks, raw_rows: Any, prepare: Any
) -> Pooled:
    """Pool two samples that have been read, in the units that the user named.

    ``raw_rows`` holds both samples' rows, one below the other, for the user's own classifier.
    ``prepare`` brings new rows into that form.
    """
    names = (reading.samples[0].name, reading.samples[1].name)
    subjects = [sample.subjects for sample in reading.samples] if reading.group else None
    groups = subjects if settings.groups is None else settings.groups

    positions = np.concatenate([sample.positions for sample in reading.samples])
    positive, pool = pool_samples(reading.samples)
    is_one_table = reading.one_table or _are_cut_from_one_frame(pool.rows, positive)
    if settings.is_built_in:
        remarks.add(*checks.unusable_columns(pool))

    times = pool.rows if reading.one_table else None
    unit = unit_codes(positive, groups, settings.block, times, names)
    remarks.add(*checks.shared_groups(positive, unit))
    return Pooled(
        pool=pool,
        positive=positive,
        names=names,
        unit=unit,
        grouped=groups is not None or (settings.block or 1) > 1,
        positions=positions,
        orders=(pool.rows.argsort().argsort().astype(float) if is_one_table else None,),
        raw_rows=raw_rows,
        prepare=prepare or partial(_typed, reading.schema, pool.columns),
        pictures=reading.pictures,
    )


def attempted(rows: Pooled, settings: Settings) -> Attempt:
    """Split the units, learn a score, measure and test it, and say what differs."""
    pool, positive, names, grouped = rows.pool, rows.positive, rows.names, rows.grouped
    remarks, level = Remarks(), settings.level
    n_shared, twins = look_for_copies(pool.values, positive, rows.unit, remarks)
    split = split_rows(positive, rows.unit if grouped else twins, settings.seed, grouped=grouped)

    scorer, scores = _scored(rows.model_input, split, settings.model)
    out_of_fold_scores = scorer.fitted_.out_of_fold
    all_scores = np.append(scores, out_of_fold_scores)
    angles = calibrated_angles(all_scores, out_of_fold_scores, positive[split.train])
    measured = measure_ranking(split, scores, out_of_fold_scores, level)
    measured |= measure_angles(split, angles[: len(scores)], angles[len(scores) :], level)
    measured["_has_dimensions"] = any(column.is_dimension for column in pool.columns)
    measured["seed"] = int(settings.seed) if isinstance(settings.seed, Integral) else None
    result = Comparison(model=scorer.fitted_.name, names=names, n_shared=n_shared, **measured)

    # The samples can differ only in rows that are no twins, so only that share of alpha is used.
    unshared = 1.0 if grouped else 2 * (twins.max() + 1) / len(twins) - 1
    p_value = result.p_value
    if unshared and settings.is_built_in and settings.model == "auto":
        p_value = _with_pooled_test(p_value, pool, split, unshared * level.alpha)
    result = with_verdict(result, float(p_value / unshared) if unshared else 1.0)

    # A few groups can differ plainly and still be too few for the test.
    if pool.columns and (result.differs or grouped) and not rows.pictures:
        _log.info("Looking for what differs")
        if rows.raw_rows is None:
            excess = scorer.excess_
        else:
            excess = Screening(pool, positive, split.train).excess
        findings = find(pool, split, excess, names, level.alpha) if result.differs else ()
        roles = column_roles(pool, split, scorer, excess)
        result = replace(result, findings=findings, columns=roles)

    # The two kinds of score come from different fits, so each is ranked by itself.
    ranks = np.full(len(positive), np.nan)
    for scored, values in ((split.held_out, scores), (split.train, out_of_fold_scores)):
        ranks[scored] = rankdata(values) / len(values)
    return Attempt(rows, split, result, scores, angles[: len(scores)], ranks, remarks)


def finished(attempt: Attempt, settings: Settings, remarks: Remarks) -> Comparison:
    """Add the warnings, the page's examples, and any scores that are to be kept."""
    rows, split, result, pool = attempt.rows, attempt.split, attempt.result, attempt.rows.pool
    remarks.add(*attempt.remarks.notes, *attempt.remarks.warnings)
    if pool.columns:
        _log.info("Checking the assumptions")
        remarks.add(*checks.separating_columns(pool, rows.positive, result))
        remarks.add(*checks.near_copies(pool, split))
    examples = _examples(result, pool, split, attempt.scores, attempt.angles, rows.pictures)
    if settings.keep_scores:
        _log.info("Scoring every row")
        positions = (rows.positions[rows.positive], rows.positions[~rows.positive])
        kept = {"positions": positions, "prepare": rows.prepare}
        scores = fit_scores(rows.model_input, pool, split, settings.model, remarks, **kept)
        result = replace(result, **scores)
    notes, warnings = merged(remarks.notes), merged(remarks.warnings)
    return replace(result, notes=notes, warnings=warnings, _examples=examples, _is_anonymous=True)


def _are_cut_from_one_frame(labels: pd.Index, positive: Bools) -> bool:
    """Say whether the rows' labels rise in each sample and none is in both, as after a filter."""
    first, second = labels[positive], labels[~positive]
    do_rise = all(one.dtype.kind == "i" and one.is_monotonic_increasing for one in (first, second))
    return do_rise and first[0] != second[0] and labels.is_unique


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
    overview = (*profiles(pool, split, [role.name for role in result.columns]),)
    return Examples((angles[positive], angles[~positive]), names, extreme, pictures, overview)
