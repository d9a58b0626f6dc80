"""``rocarc compare``: read, analyse, show."""

import json
import shutil
import sys
import warnings
from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any

from rocarc import AssumptionWarning, Comparison, InputError, compare, compare_many
from rocarc.cli.terminal import complain, show, showing_progress, with_flags

BAD_INPUT = 2
CHECK_FAILED = 3
WARNED = 4
# The other flags are keywords of the reader.
_OWN_FLAGS = {"command", "first", "others", "by", "reference_part", "json", "report", "strict"}
_OWN_FLAGS |= {"model", "confidence", "seed", "block", "fail_above"}


def run_compare(args: Namespace) -> int:
    """Results go to standard output; notes and warnings to standard error."""
    if args.fail_above is not None and not 0.5 <= args.fail_above < 1:
        raise InputError(f"--fail-above takes an AUC from 0.5 to below 1, not {args.fail_above}.")
    if args.report:
        _check_report(args.report, [args.first, *args.others, args.weights])
    with showing_progress(), warnings.catch_warnings(action="ignore", category=AssumptionWarning):
        outcome = _reworded(_compared(args))
    is_many = isinstance(outcome, dict)
    results, limit = [*outcome.values()] if is_many else [outcome], args.fail_above
    failed = [result for result in results if limit and result.max_auc_lower > limit]
    # A check that even disjoint samples would pass is no check.
    unchecked = [reason for one in results if limit and (reason := _beyond_reach(one, limit))]
    if unchecked and not is_many:
        raise InputError(unchecked[0])

    for kind, messages in (("note", outcome.notes), ("warning", outcome.warnings)):
        for message in messages:
            complain(kind, message)
    show(json.dumps(outcome.to_dict(), indent=2) if args.json else str(outcome), sys.stdout)
    if args.report:
        _write_report(args.report, outcome.to_html())
    for result in failed:
        bound = f"{f' of {result.names[1]}' * is_many}, {result.max_auc_lower:.4f},"
        complain("check failed", f"the certified AUC{bound} exceeds {limit}.")
    if limit and is_many and outcome.unjudged:
        unchecked.append("--fail-above cannot pass a sample that could not be judged.")
    for reason in unchecked:
        complain("error", reason)
    is_warned = args.strict and outcome.warnings
    return CHECK_FAILED if failed else BAD_INPUT if unchecked else WARNED if is_warned else 0


def _compared(args: Namespace) -> Any:
    """One comparison, or a mapping of them."""
    hints = {name: value for name, value in vars(args).items() if name not in _OWN_FLAGS}
    options = {name: getattr(args, name) for name in ("model", "confidence", "block")}
    options["random_state"] = args.seed
    samples = args.others[0] if args.others else None
    if len(args.others) > 1:
        samples = {str(path): path for path in args.others}
        if len(samples) < len(args.others):
            raise InputError(f"{max(args.others, key=args.others.count)} is given twice.")
    elif args.by is None and args.reference_part is None:
        return compare(args.first, samples, **options, **hints)
    parts = {"by": args.by, "reference_part": args.reference_part}
    return compare_many(args.first, samples, **parts, **options, **hints)


def _reworded(outcome: Any) -> Any:
    """With flags for keywords, in the JSON and the report too."""
    if isinstance(outcome, Comparison):
        notes, doubts = (tuple(map(with_flags, own)) for own in (outcome.notes, outcome.warnings))
        return replace(outcome, notes=notes, warnings=doubts)
    outcome.update({name: _reworded(result) for name, result in outcome.items()})
    outcome.unjudged = {name: with_flags(reason) for name, reason in outcome.unjudged.items()}
    return outcome


def _check_report(report: Path, inputs: list[Path | None]) -> None:
    """Before the analysis, which may take minutes."""
    if report.is_dir() or not report.parent.is_dir():
        raise InputError(f"--report: {report} is not a file in a folder that exists.")
    if report.exists() and any(path and path.exists() and report.samefile(path) for path in inputs):
        raise InputError(f"--report would overwrite {report}, which is an input.")
    if report.exists() and report.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"--report would overwrite {report}, which is not an .html file.")
    try:
        TemporaryFile(dir=report.resolve().parent).close()
        if report.exists():
            report.open("a").close()
    except OSError as error:
        raise InputError(f"--report: {report} cannot be written: {error.strerror}.") from error


def _write_report(report: Path, page: str) -> None:
    """An older report stays until the new one is whole."""
    target = report.resolve()
    try:
        with TemporaryDirectory(prefix=".rocarc-", dir=target.parent) as folder:
            (draft := Path(folder, "report.html")).write_text(page, "utf-8", "replace")
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise InputError(f"--report: {report} cannot be written: {error.strerror}.") from error


def _beyond_reach(result: Comparison, limit: float) -> str | None:
    """With disjoint samples, each unit wins a bet of at least 85% of the capital."""
    units = min(result.units_pos or 1, result.units_neg or 1)
    growth = (result.comparisons / (1 - result.confidence)) ** (1 / units)
    highest = max(1 / (1 + (growth - 1) / 0.85), result.max_auc_lower)
    whose = f" with {result.names[1]}" * (result.comparisons > 1)
    reason = (
        f"Too few rows for --fail-above {limit}{whose}: with {units} independent held-out units "
        f"in the smaller sample, the bound could hardly exceed {highest:.3f}."
    )
    return reason if highest <= limit else None
