"""The entry point: choose a command, and turn bad input into one line."""

import io
import os
import signal
import sys
import warnings
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from rocarc import AssumptionWarning, InputError
from rocarc.cli import commands, output
from rocarc.cli.arguments import build_parser
from rocarc.cli.terminal import complain, showing_progress, with_flags
from rocarc.reporting.result import Limits

_OUT_OF_MEMORY = (
    "Out of memory. Take a --subsample or a smaller one, or fewer --columns. Only CSV, Parquet "
    "and Feather are read a part at a time."
)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # Arrow's own allocator claims a gigabyte of addresses, and aborts under `ulimit -v`.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    interrupts = []

    def interrupt(number: int, frame: object) -> None:
        interrupts.append(number)
        raise KeyboardInterrupt

    before = signal.signal(signal.SIGINT, interrupt)
    try:
        status = _run(arguments)
    except BaseException:
        # Libraries turn Ctrl-C into errors of their own.
        if not interrupts:
            raise
    finally:
        signal.signal(signal.SIGINT, before)
    return output.INTERRUPTED if interrupts else status


def _run(arguments: Sequence[str] | None) -> int:
    try:
        args = build_parser().parse_args(arguments)
        if args.command == "reproduce":
            reproduce(args.snakemake, demo=args.demo)
        return _ask(args)
    except InputError as error:
        complain("error", error.args[0])
    except OSError as error:
        complain("error", f"{error.filename}: {error.strerror}." if error.filename else str(error))
    except MemoryError:
        complain("error", _OUT_OF_MEMORY)
    return output.BAD_INPUT


def _ask(args: Namespace) -> int:
    """Call the library, check the gates, and print."""
    output.check_targets(args, commands.input_paths(args))
    # The warnings are printed with the result.
    with showing_progress(), warnings.catch_warnings(action="ignore", category=AssumptionWarning):
        result = commands.answer(args).reworded(with_flags)
    flags = vars(args)
    limits = Limits(flags.get("fail_above"), flags.get("fail_share"), flags.get("fail_copied"))
    gates = result.gates(limits)
    output.deliver(args, result)
    return output.exit_status(args, result, gates)


def reproduce(snakemake_arguments: list[str], *, demo: bool) -> NoReturn:
    """Hand this process over to the workflow."""
    # A wheel carries the workflow inside the package, and a checkout has it at its root.
    package = Path(__file__).parents[1]
    root = package / "_workflow" if (package / "_workflow").exists() else package.parents[1]
    command = "demo" if demo else "snakemake"
    os.execvp("bash", ["bash", str(root / "run"), command, *snakemake_arguments])
