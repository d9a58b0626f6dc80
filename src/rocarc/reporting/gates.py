"""The checks of results against limits, in the command's words.

A limit that no data of this size could exceed is no check, so it never passes.
"""

from collections.abc import Iterable, Sequence

from rocarc.diagnostics import gaps, with_prefix
from rocarc.reporting.records import Record
from rocarc.reporting.result import Gates, Limits

# If the samples are disjoint, each unit's bet gains about this share of the capital.
_GAIN = 0.85


def of_comparisons(results: Sequence[Record], limits: Limits, n_unjudged: int = 0) -> Gates:
    """Check each comparison's AUC, and all of their findings."""
    gates = Gates()
    if limits.auc is not None:
        for result in results:
            gates = gates.joined(_of_auc(result, limits.auc))
    if limits.points is not None:
        gates = gates.joined(_of_findings(results, limits.points))
    for flag, limit in (("--fail-above", limits.auc), ("--fail-share", limits.points)):
        if n_unjudged and limit is not None:
            reason = f"{flag} cannot pass a sample that could not be judged."
            gates = gates.joined(Gates(unchecked=(reason,)))
    return gates


def of_gaps(check: str, warnings: Iterable[str]) -> Gates:
    """Say that a check cannot pass, once for each thing that we guessed, left out or misread."""
    return Gates(
        unchecked=tuple(with_prefix(gap, f"{check} cannot pass. ") for gap in gaps(warnings))
    )


def _of_auc(result: Record, limit: float) -> Gates:
    name = result.names[1] if result.comparisons > 1 else ""
    if result.max_auc_lower > limit:
        subject = f"the certified AUC of {name}" if name else "the certified AUC"
        return Gates((f"{subject}, {result.max_auc_lower:.4f}, exceeds {limit}.",))
    n_units, highest = _highest_bound(result)
    if highest > limit:
        return Gates()
    check = f"--fail-above {limit} with {name}" if name else f"--fail-above {limit}"
    reason = (
        f"Too few rows for {check}: with {n_units} independent held-out units in the smaller "
        f"sample, the bound could hardly exceed {max(highest, result.max_auc_lower):.3f}."
    )
    return Gates(unchecked=(reason,))


def _of_findings(results: Sequence[Record], points: float) -> Gates:
    failed = tuple(
        f"a certified difference exceeds {points:g} points: {finding.text}"
        for result in results
        for finding in result.findings
        if 100 * finding.difference_lower > points
    )
    if any(result.differs and not result.columns for result in results):
        return Gates(failed, ("--fail-share needs findings, and images have none.",))
    n_units, highest = min(map(_highest_bound, results))
    if 100 * (2 * highest - 1) > points:
        return Gates(failed)
    check = f"--fail-share {points:g}"
    return Gates(
        failed, (f"Too few rows for {check}: {n_units} held-out units could not show it.",)
    )


def _highest_bound(result: Record) -> tuple[int, float]:
    """Return the smaller count of units, and the bound on the AUC that disjoint samples get."""
    n_units = min(result.units_pos or 1, result.units_neg or 1)
    growth = (result.comparisons / (1 - result.confidence)) ** (1 / n_units)
    return n_units, 1 / (1 + (growth - 1) / _GAIN)


def copies_unchecked(limit: float, obstacle: str) -> Gates:
    """Say that the limit on copies could not be checked, and why."""
    return Gates(unchecked=(f"--fail-copied {limit} cannot pass, since {obstacle}.",))
