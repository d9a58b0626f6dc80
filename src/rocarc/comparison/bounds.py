"""From held-out scores to estimates, bounds and a p-value."""

from dataclasses import replace
from typing import Any

import numpy as np

from rocarc.comparison.result import Comparison
from rocarc.core.arrays import Floats
from rocarc.core.certificates import Scored, auc_lower, group_test, hits, sines, sum_lower
from rocarc.core.permutation import rank_test
from rocarc.core.roc import roc_curve
from rocarc.inference.levels import Level
from rocarc.inference.units import Split


def measure_ranking(
    split: Split, scores: Floats, training_scores: Floats | None, level: Level
) -> dict[str, Any]:
    """Return the fields of a result that rest on the held-out scores."""
    rng, alpha, positive = split.rng, level.alpha, split.positive[split.held_out]
    fpr, tpr = roc_curve(scores, positive, split.weight[split.held_out])
    model_auc = min(1.0, float(np.trapezoid(tpr, fpr)))
    held = split.certifying(scores)
    pilot = None if training_scores is None else split.pilot(training_scores)
    return {
        "model_auc": model_auc,
        "max_auc": max(0.5, model_auc),
        "max_auc_lower": min(auc_lower(held, pilot, alpha, rng), max(0.5, model_auc)),
        "p_value": group_test(held, pilot, alpha, rng)
        if split.grouped
        else rank_test(scores, positive, alpha, rng),
        "n_pos": int(split.positive.sum()),
        "n_neg": int((~split.positive).sum()),
        "fpr": fpr,
        "tpr": tpr,
        "units_pos": len(held.units[0]),
        "units_neg": len(held.units[1]),
        "confidence": float(level.confidence),
        "comparisons": level.comparisons,
        "_grouped": split.grouped,
    }


def measure_angles(
    split: Split, angles: Floats, training_angles: Floats, level: Level
) -> dict[str, Any]:
    """Return the fields of a result that rest on the held-out angles."""
    every_row = Scored(angles, split.positive[split.held_out], split.held_out)
    length, rates = (sum(split.means(of(every_row).values, split.held_out)) for of in (sines, hits))
    length, tv = min(2.0, max(2**0.5, length)), min(1.0, max(0.0, rates - 1))
    held, pilot = split.certifying(angles), split.pilot(training_angles)
    length_lower = sum_lower(sines(held), sines(pilot), level.alpha, split.rng)
    rates_lower = sum_lower(
        hits(held), hits(pilot), level.alpha, split.rng, coins=not split.grouped
    )
    return {
        "arc_length": length,
        "arc_length_lower": min(max(length_lower, 2**0.5), length),
        "tv": tv,
        "tv_lower": min(rates_lower - 1, tv),
    }


def no_stronger_than(result: Comparison, earlier: Comparison) -> Comparison:
    """Return a second result for the same rows with no bound above the first's.

    A claim then needs both results, so it is wrong no more often than the one that is valid.
    """
    return replace(
        result,
        p_value=max(result.p_value, earlier.p_value),
        max_auc_lower=min(result.max_auc_lower, earlier.max_auc_lower),
        tv_lower=min(result.tv_lower, earlier.tv_lower),
        arc_length_lower=min(result.arc_length_lower, earlier.arc_length_lower),
    )


def with_verdict(result: Comparison, p_value: float) -> Comparison:
    """Set the p-value. Unless the test rejects, each bound drops to its floor, so the two agree."""
    result = replace(result, p_value=min(1.0, result.comparisons * p_value))
    if result.differs:
        return result
    return replace(result, arc_length_lower=2**0.5, max_auc_lower=0.5, tv_lower=0.0)
