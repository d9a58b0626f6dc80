"""The flags and their help. Imports nothing heavy, so that ``--help`` answers at once."""

import argparse
import contextlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

import rocarc
from rocarc import InputError
from rocarc.reading.options import (
    ANALYSIS,
    DEPENDENCE,
    OPTIONS_BY_FUNCTION,
    REPAIRS,
    SAMPLES,
    Option,
    flag_of,
)

_OUTPUT = "output"
_COMPARE_FORMS = (
    "A B",
    "TABLE --label COLUMN",
    "REFERENCE A B ...",
    "[REFERENCE] TABLE --by COLUMN",
)
_COMPARE_EXAMPLES = """\
examples:
  rocarc compare train.csv test.csv --report report.html
  rocarc compare patients.xlsx --label diagnosis --positive case --group patient_id
  rocarc compare march.parquet april.parquet --ignore id date --fail-above 0.6 --strict
  rocarc compare year.parquet --by month --group day --report drift.html
  rocarc compare photos/ generated/ --json

exit status: 0 done; 2 bad input; 3 a --fail limit is exceeded; 4 a warning, under --strict
"""
_AUDIT_EXAMPLES = """\
examples:
  rocarc audit synthetic.csv --train train.csv --holdout holdout.csv --report audit.html
  rocarc audit made/ --train seen/ --holdout unseen/ --fail-copied 0.01 --fail-above 0.7

exit status: 0 done; 2 bad input, or a limit that cannot be checked; 3 a --fail limit is
             exceeded; 4 a warning, under --strict
"""
_MONITOR_EXAMPLES = """\
examples:
  rocarc monitor orders.parquet --period created_at --every day --report today.html
  rocarc monitor events/ --period date --subsample 100000 --json
  rocarc monitor exports/*.csv --last 7

exit status: 0 ordinary; 2 bad input, or too few past periods; 3 the newest period that was
             judged is unusual; 4 a warning, under --strict
"""
_SOURCE = (
    "A table (CSV, Parquet, xlsx, JSON Lines, Feather, Stata, .npy; - for standard input), or a "
    "folder of Parquet parts or of images."
)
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
        description="How well could any classifier tell two samples apart?",
        epilog="examples:\n  rocarc compare march.csv april.csv\n  rocarc reproduce --demo",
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

    compare = command(
        "compare",
        "Measure how far apart two samples are, with certified bounds.",
        _COMPARE_EXAMPLES,
    )
    compare.usage = "\n       ".join(f"%(prog)s {form} [options]" for form in _COMPARE_FORMS)
    _add_compare(compare)
    summary = "Ask whether synthetic data is faithful, and whether it copies training rows."
    _add_audit(command("audit", summary, _AUDIT_EXAMPLES))
    summary = "Ask whether the newest period is unusual among those before it."
    _add_monitor(command("monitor", summary, _MONITOR_EXAMPLES))
    reproduce = command(
        "reproduce", "Run the paper's workflow, into results/ in this folder.", _REPRODUCE_EXAMPLES
    )
    reproduce.add_argument("--demo", action="store_true", help="use embedded digits; takes minutes")
    reproduce.add_argument("snakemake", nargs="*", metavar="-- ARGS", help="passed to Snakemake")
    return parser


def _add_compare(parser: argparse.ArgumentParser) -> None:
    sections = _sections(parser, SAMPLES, DEPENDENCE, ANALYSIS, _OUTPUT, REPAIRS)
    add = sections[SAMPLES].add_argument
    add("first", type=Path, metavar="A", help=_SOURCE)
    add("others", type=Path, metavar="B", nargs="*", help="The other sample, or several.")
    add("--by", metavar="COLUMN", help="The column that cuts one table into parts.")
    add(
        "--reference",
        dest="reference_part",
        metavar="VALUE",
        help="The part to compare with. The default is the first.",
    )
    _add_shared(sections, "compare")
    models = ["auto", "linear", "quadratic", "kernel", "boosting"]
    sections[ANALYSIS].add_argument("--model", choices=models, default="auto")
    add = sections[_OUTPUT].add_argument
    add("--scores", type=Path, metavar="FILE.csv", help="Also write each row's angle and weight.")
    add("--fail-above", **_FAIL_ABOVE)
    add(
        "--fail-share",
        type=_within(0, 100, "points"),
        metavar="POINTS",
        help="Exit with 3 if a finding's certified difference exceeds so many percentage points.",
    )


def _add_audit(parser: argparse.ArgumentParser) -> None:
    sections = _sections(parser, "tables", DEPENDENCE, ANALYSIS, _OUTPUT, REPAIRS)
    add = sections["tables"].add_argument
    add("first", type=Path, metavar="SYNTHETIC", help=_SOURCE)
    table: dict[str, Any] = {"type": Path, "metavar": "FILE", "required": True}
    add("--train", **table, help="The real rows that the generator saw.")
    add("--holdout", **table, help="Real rows that it never saw, split off at random.")
    _add_shared(sections, "audit")
    add = sections[_OUTPUT].add_argument
    add("--fail-above", **_FAIL_ABOVE)
    add(
        "--fail-copied",
        type=_within(0, 1, "a share"),
        metavar="SHARE",
        help="Exit with 3 if the certified share of copied training rows exceeds this.",
    )


def _add_monitor(parser: argparse.ArgumentParser) -> None:
    sections = _sections(parser, "periods", ANALYSIS, _OUTPUT, REPAIRS)
    add = sections["periods"].add_argument
    add("first", type=Path, metavar="TABLE", help="A table, or a partitioned folder of Parquet.")
    add("others", type=Path, metavar="FILE", nargs="*", help="Or a file a period, oldest first.")
    add("--period", metavar="COLUMN", help="The column whose values are the periods.")
    add("--every", choices=["hour", "day", "week", "month"], help="Cut that column's timestamps.")
    add(
        "--window",
        type=_count(1),
        default=60,
        metavar="PERIODS",
        help="How many past periods each is judged against. The default is 60.",
    )
    add(
        "--last",
        type=_count(1),
        default=1,
        metavar="COUNT",
        help="How many of the newest periods to judge. The default is 1.",
    )
    _add_shared(sections, "monitor")


def _sections(parser: argparse.ArgumentParser, *titles: str) -> dict[str, Any]:
    """Make the headings of a command's help, in this order."""
    sections: dict[str, Any] = {title: parser.add_argument_group(title) for title in titles}
    if DEPENDENCE in sections:
        sections[DEPENDENCE] = sections[DEPENDENCE].add_mutually_exclusive_group()
    return sections


def _add_shared(sections: dict[str, Any], function: str) -> None:
    """Add a flag for each reading option that the function takes, and those of all commands."""
    for keyword, option in OPTIONS_BY_FUNCTION[function].items():
        sections[option.section].add_argument(flag_of(keyword), **_settings_of(option))
    if DEPENDENCE in sections:
        sections[DEPENDENCE].add_argument(
            "--block",
            type=_count(1),
            metavar="ROWS",
            help="For rows in time order, give more rows than the series remembers. Give 1 if the "
            "rows are independent, and their order means nothing.",
        )
    add = sections[ANALYSIS].add_argument
    add("--confidence", type=_level, default=0.95, metavar="LEVEL", help="The default is 0.95.")
    add(
        "--seed",
        type=_count(0),
        default=0,
        dest="random_state",
        metavar="SEED",
        help="The default is 0.",
    )
    add = sections[_OUTPUT].add_argument
    add("--json", action="store_true", help="Print only the result's keys, as JSON.")
    add("--report", type=Path, metavar="FILE.html", help="Also write a self-contained page.")
    add("--strict", action="store_true", help="Exit with 4 if there is a warning.")


def _settings_of(option: Option) -> dict[str, Any]:
    """Tell argparse how to collect an option's value. The library checks it."""
    settings: dict[str, Any] = {"help": option.help.replace("%", "%%"), "default": None}
    if option.kind == "switch":
        return settings | {"action": "store_true"}
    settings["metavar"] = option.metavar or f"{{{','.join(option.choices)}}}"
    if option.kind == "texts":
        return settings | {"nargs": "+", "action": "extend"}
    return settings | {"type": {"count": _count(1), "path": Path}.get(option.kind, str)}


def _count(least: int) -> Callable[[str], int]:
    def count(text: str) -> int:
        if not text.isdecimal() or int(text) < least:
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from {least} up")
        return int(text)

    return count


def _level(text: str) -> float:
    with contextlib.suppress(ValueError):
        if 0 < float(text) < 1:
            return float(text)
    raise argparse.ArgumentTypeError(f"{text} is not between 0 and 1, such as 0.95")


def _within(low: float, high: float, what: str) -> Callable[[str], float]:
    def limit(text: str) -> float:
        with contextlib.suppress(ValueError):
            if low <= float(text) < high:
                return float(text)
        raise argparse.ArgumentTypeError(f"takes {what} from {low} to below {high}, not {text}")

    return limit


_FAIL_ABOVE: dict[str, Any] = {
    "type": _within(0.5, 1, "an AUC"),
    "metavar": "AUC",
    "help": "Exit with 3 if the certified AUC exceeds this.",
}
