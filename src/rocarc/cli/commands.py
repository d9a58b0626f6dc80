"""``rocarc compare``, ``audit`` and ``monitor``: the call, and the checks on its result."""

from argparse import Namespace
from typing import Any

import rocarc
from rocarc import Comparison, InputError
from rocarc.cli.output import analysed, deliver, status, write

# The other flags are keywords of the function.
_OWN_FLAGS = {"command", "first", "others", "by", "reference_part", "json", "report", "strict"}
_OWN_FLAGS |= {"scores", "fail_above", "fail_share", "fail_copied"}


def run_compare(args: Namespace) -> int:
    """Of two samples, or of several with one."""
    outcome = analysed(args, [args.first, *args.others], lambda: _compared(args))
    is_many = isinstance(outcome, dict)
    results = [*outcome.values()] if is_many else [outcome]
    failed, unchecked = _auc_check(results, args.fail_above)
    if args.fail_share is not None:
        failed += _share_check(results, args.fail_share)
        unchecked += _without_findings(results, args.fail_share)
    if unchecked and not is_many and not failed:
        raise InputError(unchecked[0])
    for flag, limit in (("above", args.fail_above), ("share", args.fail_share)):
        if limit is not None and is_many and outcome.unjudged:
            unchecked.append(f"--fail-{flag} cannot pass a sample that could not be judged.")
    deliver(args, outcome)
    if args.scores:
        write("scores", args.scores, outcome.scores().to_csv(index=False))
    return status(args, outcome, failed, unchecked)


def run_audit(args: Namespace) -> int:
    """Of a synthetic table."""
    inputs, limit = [args.first, args.train, args.holdout], args.fail_copied
    result = analysed(args, inputs, lambda: rocarc.audit(args.first, **_keywords(args)))
    failed, unchecked = _auc_check([result.fidelity], args.fail_above)
    if limit is not None and result.copied_share_lower > limit:
        share = f"{result.copied_share_lower:.4f}"
        failed.append(f"the certified share of copied {result.units}, {share}, exceeds {limit}.")
    elif limit is not None and not result.split_is_sound:
        unchecked.append("--fail-copied cannot pass, since the copy test does not hold.")
    elif limit and limit >= 1 - result.chance_share:
        reach = f"the bound could hardly exceed {1 - result.chance_share:.3f}"
        unchecked.append(f"Too few {result.units} for --fail-copied {limit}: {reach}.")
    deliver(args, result)
    return status(args, result, failed, unchecked)


def run_monitor(args: Namespace) -> int:
    """The newest period that was judged sets the status."""
    files = [args.first, *args.others]
    if args.period and args.others:
        raise InputError("--period cuts one table. With a file a period, leave it out.")
    table = files if args.others else args.first
    result = analysed(args, files, lambda: rocarc.monitor(table, **_keywords(args)))
    deliver(args, result)
    return status(args, result, [f"{[*result][-1]} is unusual."] * result.unusual, [])


def _keywords(args: Namespace) -> dict[str, Any]:
    return {name: value for name, value in vars(args).items() if name not in _OWN_FLAGS}


def _compared(args: Namespace) -> Any:
    """One comparison, or a mapping of them."""
    samples = args.others[0] if args.others else None
    if len(args.others) > 1:
        samples = {str(path): path for path in args.others}
        if len(samples) < len(args.others):
            raise InputError(f"{max(args.others, key=args.others.count)} is given twice.")
    elif args.by is None and args.reference_part is None:
        return rocarc.compare(args.first, samples, keep_scores=bool(args.scores), **_keywords(args))
    if args.scores:
        raise InputError("--scores needs a comparison of two samples.")
    parts = {"by": args.by, "reference_part": args.reference_part}
    return rocarc.compare_many(args.first, samples, **parts, **_keywords(args))


def _auc_check(results: list[Comparison], limit: float | None) -> tuple[list[str], list[str]]:
    """Where it failed; and where even disjoint samples would pass, which is no check."""
    failed, unchecked = [], []
    for result in results:
        name = result.names[1] * (result.comparisons > 1)
        units, highest = _reach(result)
        if limit and result.max_auc_lower > limit:
            bound = f"{name and f' of {name}'}, {result.max_auc_lower:.4f},"
            failed.append(f"the certified AUC{bound} exceeds {limit}.")
        elif limit and highest <= limit:
            unchecked.append(
                f"Too few rows for --fail-above {limit}{name and f' with {name}'}: with {units} "
                "independent held-out units in the smaller sample, the bound could hardly exceed "
                f"{max(highest, result.max_auc_lower):.3f}."
            )
    return failed, unchecked


def _reach(result: Comparison) -> tuple[int, float]:
    """The smaller count of units, and the bound if each wins a bet of 85% of the capital."""
    units = min(result.units_pos or 1, result.units_neg or 1)
    growth = (result.comparisons / (1 - result.confidence)) ** (1 / units)
    return units, 1 / (1 + (growth - 1) / 0.85)


def _without_findings(results: list[Comparison], points: float) -> list[str]:
    """Why --fail-share could not have failed."""
    if any(result.differs and not result.columns for result in results):
        return ["--fail-share needs findings, and images have none."]
    units, highest = min(map(_reach, results))
    if 100 * (2 * highest - 1) > points:
        return []
    return [f"Too few rows for --fail-share {points:g}: {units} held-out units could not show it."]


def _share_check(results: list[Comparison], points: float) -> list[str]:
    findings = (finding for result in results for finding in result.findings)
    return [
        f"a certified difference exceeds {points:g} points: {finding.text}"
        for finding in findings
        if 100 * finding.difference_lower > points
    ]
