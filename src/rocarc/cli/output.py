"""What every command does with its result: remarks, the answer, files, and the exit status."""

import json
import shutil
import sys
import warnings
from argparse import Namespace
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any

from rocarc import AssumptionWarning, InputError
from rocarc.cli.terminal import complain, show, showing_progress, with_flags

BAD_INPUT = 2
CHECK_FAILED = 3
WARNED = 4
# The flags that name a file to write, and the endings of those that they may replace.
_WRITTEN = {"report": (".html", ".htm"), "scores": (".csv",)}


def analysed(args: Namespace, inputs: Sequence[Path], analysis: Callable[[], Any]) -> Any:
    """The result, with flags for keywords in its remarks. Files to write are checked first."""
    for flag in _WRITTEN:
        if path := getattr(args, flag, None):
            _check_target(flag, path, [*inputs, args.weights])
    with showing_progress(), warnings.catch_warnings(action="ignore", category=AssumptionWarning):
        return _reworded(analysis())


def deliver(args: Namespace, result: Any) -> None:
    """The result goes to standard output; notes and warnings to standard error."""
    for kind, messages in (("note", result.notes), ("warning", result.warnings)):
        for message in messages:
            complain(kind, message)
    show(json.dumps(result.to_dict(), indent=2) if args.json else str(result), sys.stdout)
    if args.report:
        write("report", args.report, result.to_html())


def status(args: Namespace, result: Any, failed: Sequence[str], unchecked: Sequence[str]) -> int:
    """With a line for each check that failed, and for each that could not be made."""
    for kind, reasons in (("check failed", failed), ("error", unchecked)):
        for reason in reasons:
            complain(kind, reason)
    is_warned = args.strict and result.warnings
    return CHECK_FAILED if failed else BAD_INPUT if unchecked else WARNED if is_warned else 0


def write(flag: str, path: Path, content: str) -> None:
    """An older file stays until the new one is whole."""
    target = path.resolve()
    try:
        with TemporaryDirectory(prefix=".rocarc-", dir=target.parent) as folder:
            (draft := Path(folder, "draft")).write_text(content, "utf-8", "replace")
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise InputError(f"--{flag}: {path} cannot be written: {error.strerror}.") from error


def _check_target(flag: str, path: Path, inputs: Sequence[Path | None]) -> None:
    """Before the analysis, which may take minutes."""
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"--{flag}: {path} is not a file in a folder that exists.")
    if path.exists() and any(own and own.exists() and path.samefile(own) for own in inputs):
        raise InputError(f"--{flag} would overwrite {path}, which is an input.")
    if path.suffix.lower() not in _WRITTEN[flag] and flag == "scores":
        raise InputError(f"--scores writes CSV, so its name must end in .csv, unlike {path}.")
    if path.suffix.lower() not in _WRITTEN[flag] and path.exists():
        raise InputError(f"--{flag} would overwrite {path}, which is not an .html file.")
    try:
        TemporaryFile(dir=path.resolve().parent).close()
        if path.exists():
            path.open("a").close()
    except OSError as error:
        raise InputError(f"--{flag}: {path} cannot be written: {error.strerror}.") from error


def _reworded(result: Any) -> Any:
    """In the JSON and the report too. Many comparisons keep their remarks in each."""
    if "notes" not in vars(result):
        result.update({name: _reworded(own) for name, own in result.items()})
        result.unjudged = {name: with_flags(reason) for name, reason in result.unjudged.items()}
        return result
    remarks: Any = {
        key: tuple(map(with_flags, getattr(result, key))) for key in ("notes", "warnings")
    }
    if hasattr(result, "fidelity"):
        remarks["fidelity"] = _reworded(result.fidelity)
    vars(result).update(remarks)
    return result
