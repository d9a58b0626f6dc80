"""The checks of comparisons against limits, in the command's words.

A check passes only on what was checked. So it does not pass if we left out or misread something,
or if there are too few rows to tell.
"""

from collections.abc import Sequence

from rocarc.diagnostics import with_prefix
from rocarc.reporting.records import Finding, Record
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
    named = {"--fail-above": limits.auc, "--fail-share": limits.points}
    if flags := " and ".join(flag for flag, limit in named.items() if limit is not None):
        remarks = [one for result in results for one in (*result.notes, *result.warnings)]
        gates = gates.joined(Gates.of_gaps(flags, dict.fromkeys(remarks)))
        if n_unjudged:
            reason = f"{flags} cannot pass a sample that could not be judged."
            gates = gates.joined(Gates(unchecked=(reason,)))
    return gates


def _of_auc(result: Record, limit: float) -> Gates:
    name = result.names[1] if result.comparisons > 1 else ""
    if result.max_auc_lower > limit:
        subject = f"the certified AUC of {name}" if name else "the certified AUC"
        return Gates((f"{subject}, {result.max_auc_lower:.4f}, exceeds {limit}.",))
    check = f"--fail-above {limit} with {name}" if name else f"--fail-above {limit}"
    # A finding's rule is a classifier too, and may have seen what the model missed.
    estimate = max([result.max_auc, *((1 + _difference(one)) / 2 for one in result.findings)])
    if _rows_differ(result) and estimate > limit:
        reason = (
            f"Too few rows for {check}: the AUC is estimated at {estimate:.3f}, but only "
            f"{result.max_auc_lower:.3f} is certified."
        )
        return Gates(unchecked=(reason,))
    n_units, highest = _highest_bound(result)
    if highest > limit:
        return Gates()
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
    if failed:
        return Gates(failed)
    check = f"--fail-share {points:g}"
    differing = list(filter(_rows_differ, results))
    if any(result._has_dimensions for result in differing):
        return Gates(unchecked=("--fail-share needs findings, and images and vectors have none.",))
    if (estimate := 100 * max(map(_largest_difference, differing), default=0)) > points:
        reason = f"a difference is estimated at {estimate:.1f} points, but that is not certified."
        return Gates(unchecked=(f"Too few rows for {check}: {reason}",))
    n_units, highest = min(map(_highest_bound, results))
    if 100 * (2 * highest - 1) > points:
        return Gates()
    reason = f"{n_units} held-out units could not show it."
    return Gates(unchecked=(f"Too few rows for {check}: {reason}",))


def _rows_differ(result: Record) -> bool:
    """Say whether the samples differ, or did until we cut them into blocks."""
    return result.differs or any(with_prefix(note).code == "blocks" for note in result.notes)


def _largest_difference(result: Record) -> float:
    """Estimate it from the findings, or else by the total variation, which no rule can exceed."""
    return max(map(_difference, result.findings), default=result.tv)


def _difference(finding: Finding) -> float:
    return abs(finding.share_pos - finding.share_neg)


def _highest_bound(result: Record) -> tuple[int, float]:
    """Return the smaller count of units, and the bound on the AUC that disjoint samples get."""
    n_units = min(result.units_pos or 1, result.units_neg or 1)
    growth = (result.comparisons / (1 - result.confidence)) ** (1 / n_units)
    return n_units, 1 / (1 + (growth - 1) / _GAIN)
