"""Which function of the library each command calls, and with what."""

from argparse import Namespace
from pathlib import Path
from typing import Any

import rocarc
from rocarc import InputError
from rocarc.reporting.result import Result

# The other flags are keywords of the function.
_FLAGS_OF_THE_COMMAND = {
    *("command", "first", "others", "by", "reference_part"),
    *("json", "report", "rows", "scores", "strict", "fail_above", "fail_share", "fail_copied"),
}


def answer(args: Namespace) -> Result:
    """Call the function that answers the command's question."""
    keywords = {key: value for key, value in vars(args).items() if key not in _FLAGS_OF_THE_COMMAND}
    return {"compare": _compare, "audit": _audit, "monitor": _monitor}[args.command](args, keywords)


def input_paths(args: Namespace) -> list[Path]:
    """Return every path that the command reads."""
    named = [vars(args).get(flag) for flag in ("first", "train", "holdout", "weights")]
    return [*filter(None, named), *vars(args).get("others", ())]


def _compare(args: Namespace, keywords: dict[str, Any]) -> Result:
    samples = args.others[0] if args.others else None
    if len(args.others) > 1:
        samples = {str(path): path for path in args.others}
        if len(samples) < len(args.others):
            raise InputError(f"{max(args.others, key=args.others.count)} is given twice.")
    elif args.by is None and args.reference_part is None:
        return rocarc.compare(args.first, samples, keep_scores=bool(args.scores), **keywords)
    if args.scores:
        raise InputError("--scores needs a comparison of two samples.")
    return rocarc.compare_many(
        args.first, samples, by=args.by, reference_part=args.reference_part, **keywords
    )


def _audit(args: Namespace, keywords: dict[str, Any]) -> Result:
    return rocarc.audit(args.first, **keywords)


def _monitor(args: Namespace, keywords: dict[str, Any]) -> Result:
    if args.period and args.others:
        raise InputError("--period cuts one table. With a file a period, leave it out.")
    return rocarc.monitor([args.first, *args.others] if args.others else args.first, **keywords)
