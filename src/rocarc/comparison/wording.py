"""A result in words and rounded figures, the same in the terminal and on the page."""

import math

from rocarc.comparison.result import Comparison

CAVEAT = (
    "Each bound holds on its own, if rows (or groups) are independent. No upper bound exists: "
    "a better classifier or more rows may find more."
)


def is_significant(result: Comparison) -> bool:
    """Whether the test rejects equal laws at the result's level."""
    return result.p_value <= 1 - result.confidence


def level(result: Comparison) -> str:
    """The confidence, as a percentage."""
    return f"{100 * result.confidence:g}%"


def quantities(result: Comparison) -> list[tuple[str, str, str, str]]:
    """Name, estimate, bound and range. Bounds are rounded down, so that they stay bounds."""
    rows = (
        ("Maximal AUC", result.max_auc, result.max_auc_lower, "0.5 to 1"),
        ("Total variation", result.tv, result.tv_lower, "0 to 1"),
        ("Arc length", result.arc_length, result.arc_length_lower, "1.414 to 2"),
    )
    return [
        (name, f"{value:.3f}", f"{_down(lower):.3f}", span) for name, value, lower, span in rows
    ]


def sentence(result: Comparison) -> str:
    """What was found. Finding nothing is never worded as sameness."""
    if not is_significant(result):
        return (
            "No difference was detected. That does not rule one out: it may be too small, or of "
            "the wrong shape, for these rows and models to find."
        )
    if _down(result.max_auc_lower) <= 0.5:
        return "The samples differ, but these rows cannot certify by how much."
    return (
        f"The samples differ. Shown one row from each, the best classifier would tell which is "
        f"which at least {100 * _down(result.max_auc_lower):.1f}% of the time "
        f"({level(result)} confidence)."
    )


def _down(value: float) -> float:
    return math.floor(1000 * value) / 1000
