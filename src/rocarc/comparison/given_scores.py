"""The public ``certify``: bounds for scores that the user already has."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rocarc.comparison.bounds import measure_angles, measure_ranking, no_stronger_than, with_verdict
from rocarc.comparison.checks import is_below_chance, shared_groups
from rocarc.comparison.dependence import in_blocks, joined, remembering
from rocarc.comparison.result import Comparison
from rocarc.comparison.scoring.stacking import calibrated_angles
from rocarc.core.arrays import Bools, Floats, Integers
from rocarc.diagnostics import Diagnostic, warn
from rocarc.errors import InputError
from rocarc.inference.levels import Level
from rocarc.inference.memory import is_merely_sorted, strands
from rocarc.inference.shared_rows import repeated_rows
from rocarc.inference.units import check_count, split_rows, unit_codes


def certify(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    confidence: float = 0.95,
    groups: ArrayLike | None = None,
    random_state: int | None = 0,
) -> Comparison:
    """Certify a model's AUC from its scores. The model must not have seen these rows.

    That covers training, tuning and choosing it. All rows count for the AUC and the p-value. The
    arc length and the total variation need an angle, which is learnt on a part of the rows and
    measured on the rest. Repeated rows, and neighbours that score alike, count as groups.

    Parameters
    ----------
    y_true : array-like of shape (rows,)
        Two labels, each in at least 10 rows. The greater one is the positive class.
    y_score : array-like of shape (rows,)
        Higher for the positive class. Only the order matters.
    confidence : float, default=0.95
        The level of each lower bound.
    groups : array-like of shape (rows,), optional
        Each row's subject. The quantities then describe a random row of a random subject.
    random_state : int or None, default=0
        Deals the rows into blocks, which moves the bound: with 500 rows a class, by a standard
        deviation of 0.006. Trying several and keeping the best voids the bounds.

    Returns
    -------
    Comparison
        ``model_auc`` is this model's AUC. A ``max_auc_lower`` above ½ holds for this model, and
        so for the best one.

    Examples
    --------
    >>> import numpy as np
    >>> from rocarc import certify
    >>> y = np.arange(2000) % 2
    >>> result = certify(y, np.random.default_rng(0).normal(y))
    >>> 0.72 < result.max_auc_lower < 0.76  # the truth is 0.76
    True
    """
    level = Level(confidence)
    positive, names = _classes(_column("y_true", y_true))
    raw_scores = _column("y_score", y_score, len(positive))
    scores = pd.to_numeric(raw_scores, errors="coerce").to_numpy(float)
    if np.isnan(scores).any():
        raise InputError(
            f"y_score holds {raw_scores[np.isnan(scores)].iloc[0]!r}, which is no number."
        )
    subjects = None if groups is None else _column("groups", groups, len(positive))
    by_class = None if subjects is None else (subjects[positive], subjects[~positive])
    order = np.argsort(~positive, kind="stable")
    positive, scores = positive[order], scores[order]
    group, rng = unit_codes(positive, by_class, None), np.random.default_rng(random_state)

    def measured(unit: Integers, *, grouped: bool) -> Comparison:
        seed = random_state if isinstance(random_state, int) else None
        result = _measured(scores, positive, unit, level, rng, grouped=grouped)
        return replace(result, names=names, seed=seed)

    result, unit, notes = measured(group, grouped=groups is not None), group, {}
    while result.differs and (found := _larger_units(scores, positive, unit, order)):
        unit, note = found
        notes[note.code] = note
        result = no_stronger_than(measured(unit, grouped=True), result)

    doubts = [*shared_groups(positive, group)]
    one_a_unit = np.unique(2 * unit + positive, return_index=True)[1]
    if is_below_chance(scores[one_a_unit], positive[one_a_unit]):
        cause = f"The AUC is {result.model_auc:.2f}. Scores should be higher where {names[0]}."
        doubts.append(Diagnostic("below-chance", cause))
    warn(doubts)
    return replace(result, notes=tuple(notes.values()), warnings=tuple(doubts))


def _measured(
    scores: Floats, positive: Bools, unit: Integers, level: Level, rng: Any, *, grouped: bool
) -> Comparison:
    """Bound the AUC on all units, and the other quantities on a part of them."""
    whole = split_rows(positive, unit, rng, grouped=grouped, hold_all=True)
    halves = split_rows(positive, unit, rng, grouped=grouped)
    train, held_out = halves.train, halves.held_out
    # Places among the training rows alone, so that the angle knows no held-out row.
    ranks = np.searchsorted(np.sort(scores[train]), scores, "right").astype(float)
    angles = calibrated_angles(ranks, ranks[train], positive[train])
    result = Comparison(
        model="given",
        **measure_ranking(whole, scores, None, level),
        **measure_angles(halves, angles[held_out], angles[train], level),
    )
    return with_verdict(result, result.p_value)


def _larger_units(
    scores: Floats, positive: Bools, unit: Integers, order: Integers
) -> tuple[Integers, Diagnostic] | None:
    """Return groups of repeated rows, or blocks that outlast the memory, if either are needed."""
    if repeats := repeated_rows(scores[:, None], positive, unit):
        groups, note = repeats
        return joined(unit, groups), note
    if all(is_merely_sorted([scores[side]], [False], [0]) for side in (positive, ~positive)):
        return None
    if not (memories := remembering(strands(positive, unit, order.astype(float)), [scores])):
        return None
    if blocks := in_blocks(unit, memories):
        return blocks
    cause = "Neighbouring rows score alike, over stretches so long that too few are independent."
    remedy = "Name each row's subject with groups=. If independent rows are sorted, shuffle them."
    raise InputError(Diagnostic("serial-correlation", cause, remedy))


def _column(name: str, values: Any, size: int | None = None) -> pd.Series:
    """Return one value for each row, matched by position, whatever index they have."""
    shape = np.shape(values)
    if len(shape) != 1 and shape[1:] != (1,):
        advice = " Of predict_proba's columns, give [:, 1]." if name == "y_score" else ""
        raise InputError(f"{name} has the shape {shape}, and needs one value a row.{advice}")
    if size not in (None, shape[0]):
        raise InputError(f"y_true has {size} rows, but {name} has {shape[0]}.")
    column = pd.DataFrame(values).iloc[:, 0] if shape[0] else pd.Series([])
    if missing := column.isna().sum():
        raise InputError(f"{name} is missing in {missing:,} rows. Every row needs one.")
    return column.reset_index(drop=True)


def _classes(labels: pd.Series) -> tuple[Bools, tuple[str, str]]:
    codes, classes = pd.factorize(labels.astype(object), sort=True)
    if len(classes) != 2:
        raise InputError(f"y_true needs two classes, and has {len(classes)}: {list(classes[:5])}.")
    for label, count in zip(classes, np.bincount(codes).tolist(), strict=True):
        check_count("rows", f"class {label}", count)
    return codes == 1, (f"y_true = {classes[1]}", f"y_true = {classes[0]}")
