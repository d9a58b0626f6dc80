"""What every command does with its result: it prints, writes files, and gives an exit status."""

import json
import shutil
import sys
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryFile

import rocarc
from rocarc import InputError
from rocarc.cli.terminal import complain, show
from rocarc.files import written_whole
from rocarc.reporting.result import Gates, Result

BAD_INPUT = 2
CHECK_FAILED = 3
WARNED = 4
INTERRUPTED = 130
EXIT_STATUSES = {
    0: "The command ran, and no check that you asked for failed.",
    BAD_INPUT: "The input was refused, a `--fail` limit could not be checked, or `monitor`'s "
    "newest period is overdue or in doubt.",
    CHECK_FAILED: "A `--fail` limit was exceeded, or `monitor`'s newest period is unusual.",
    WARNED: "There was a warning, and you gave `--strict`.",
    INTERRUPTED: "The command was interrupted with Ctrl-C.",
}
# The flags that name a file to write, and the endings of those that they may replace.
_WRITTEN = {"report": (".html", ".htm"), "scores": (".csv",)}
_SCORES_HEADER = b"sample,position,angle,weight"


def check_targets(args: Namespace, inputs: Sequence[Path]) -> None:
    """Refuse a file that could not be written, before an analysis that may take minutes."""
    if vars(args).get("rows") and not args.report:
        raise InputError("--rows concerns the report, so it needs --report FILE.html.")
    targets = {flag: path for flag in _WRITTEN if (path := vars(args).get(flag))}
    if len({path.resolve() for path in targets.values()}) < len(targets):
        raise InputError(f"--report and --scores both name {args.scores}. Each needs its own file.")
    for flag, path in targets.items():
        _check_target(flag, path, inputs)


def deliver(args: Namespace, result: Result) -> None:
    """Print the result on standard output and its remarks on standard error, and write files."""
    for kind, messages in (("note", result.notes), ("warning", result.warnings)):
        for message in messages:
            complain(kind, message)
    show(json.dumps(result.to_dict(), indent=2) if args.json else str(result), sys.stdout)
    if args.report:
        _write("report", args.report, result.to_html(rows=vars(args).get("rows", False)))
    if vars(args).get("scores"):
        assert isinstance(result, rocarc.Comparison)
        _write("scores", args.scores, result.scores().to_csv(index=False))


def exit_status(args: Namespace, result: Result, gates: Gates) -> int:
    """Print a line for each check that failed or could not be made, and return the status."""
    for kind, reasons in (("check failed", gates.failed), ("error", gates.unchecked)):
        for reason in reasons:
            complain(kind, reason)
    if gates.failed:
        return CHECK_FAILED
    if gates.unchecked:
        return BAD_INPUT
    return WARNED if args.strict and result.warnings else 0


def _write(flag: str, path: Path, content: str) -> None:
    """Write a file so that an older one stays until the new one is whole."""
    target = path.resolve()
    try:
        with written_whole(target) as draft:
            draft.touch()
            if target.exists():
                shutil.copymode(target, draft)
            draft.write_text(content, "utf-8", "replace")
    except OSError as error:
        raise InputError(f"--{flag}: {path} cannot be written: {error.strerror}.") from error


def _holds_scores_or_nothing(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        first_line = file.readline(2 * len(_SCORES_HEADER))
    return not first_line or first_line.rstrip() == _SCORES_HEADER


def _check_target(flag: str, path: Path, inputs: Sequence[Path]) -> None:
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"--{flag}: {path} is not a file in a folder that exists.")
    if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
        raise InputError(f"--{flag} would overwrite {path}, which is an input.")
    if path.suffix.lower() not in _WRITTEN[flag] and flag == "scores":
        raise InputError(f"--scores writes CSV, so its name must end in .csv, unlike {path}.")
    if path.exists() and flag == "scores" and not _holds_scores_or_nothing(path):
        raise InputError(
            f"--scores would overwrite {path}, which holds something other than scores."
        )
    # A link's own name says nothing of what would be replaced.
    if path.exists() and flag == "report" and path.resolve().suffix.lower() not in _WRITTEN[flag]:
        raise InputError(f"--report would overwrite {path}, which is not an .html file.")
    try:
        TemporaryFile(dir=path.resolve().parent).close()
        if path.exists():
            path.open("a").close()
    except OSError as error:
        raise InputError(f"--{flag}: {path} cannot be written: {error.strerror}.") from error
