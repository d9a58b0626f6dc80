"""The parser of all commands. It imports nothing heavy, so that ``--help`` answers at once."""

import argparse
from pathlib import Path
from typing import Any, NoReturn

import rocarc
from rocarc import InputError
from rocarc.cli.flags import audit, compare, monitor

_DESCRIPTION = """\
Reproduce Song Liu's paper on the arc length of the optimal ROC curve, or ask of
your own tables whether they differ, whether a generator copied, and whether the
newest period is unusual."""
_EXAMPLES = """\
examples:
  rocarc reproduce -- --config features=published
  rocarc compare march.csv april.csv
"""
_REPRODUCE_EXAMPLES = """\
examples:
  rocarc reproduce --demo
  rocarc reproduce -- --config data=cifar-10-python.tar.gz
  rocarc reproduce -- --profile slurm --configfile config/paper.yaml
"""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See {self.prog} --help.")

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        """Let files stand between the flags. By itself, argparse takes only one run of them."""
        parsed, extra = super().parse_known_args(args, namespace)
        if hasattr(parsed, "others"):
            files = [word for word in extra if word == "-" or not word.startswith("-")]
            parsed.others = [*parsed.others, *map(Path, files)]
            extra = [word for word in extra if word not in files]
        return parsed, extra


def build_parser() -> argparse.ArgumentParser:
    """Build the parser of all commands."""
    raw = argparse.RawDescriptionHelpFormatter
    parser = _Parser(
        prog="rocarc",
        description=_DESCRIPTION,
        epilog=_EXAMPLES,
        formatter_class=raw,
    )
    parser.add_argument("--version", action="version", version=f"rocarc {rocarc.__version__}")
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, summary: str, examples: str) -> argparse.ArgumentParser:
        return commands.add_parser(
            name,
            help=summary,
            description=summary,
            epilog=examples,
            formatter_class=raw,
            allow_abbrev=False,
        )

    for name, flags in {"compare": compare, "audit": audit, "monitor": monitor}.items():
        flags.add_flags(command(name, flags.SUMMARY, flags.EXAMPLES))
    reproduce = command(
        "reproduce", "Run the paper's workflow, into results/ in this folder.", _REPRODUCE_EXAMPLES
    )
    reproduce.add_argument("--demo", action="store_true", help="Use small images of digits.")
    reproduce.add_argument("snakemake", nargs="*", metavar="-- ARGS", help="These go to Snakemake.")
    return parser
