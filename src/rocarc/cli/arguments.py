"""The flags and their help. Imports nothing heavy, so that ``--help`` answers at once."""

import argparse
import contextlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

import rocarc
from rocarc import InputError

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
    "a table (CSV, Parquet, xlsx, JSON Lines, Feather, Stata, .npy; - for standard input), or a "
    "folder of Parquet parts or of images"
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
        """Files may stand between the flags. argparse takes only one run of them."""
        parsed, extra = super().parse_known_args(args, namespace)
        if hasattr(parsed, "others"):
            files = [word for word in extra if word == "-" or not word.startswith("-")]
            parsed.others = [*parsed.others, *map(Path, files)]
            extra = [word for word in extra if word not in files]
        return parsed, extra


def build_parser() -> argparse.ArgumentParser:
    """All commands."""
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
    add = parser.add_argument_group("samples").add_argument
    add("first", type=Path, metavar="A", help=_SOURCE)
    add("others", type=Path, metavar="B", nargs="*", help="the other sample, or several")
    add("--by", metavar="COLUMN", help="the column that cuts one table into parts")
    add(
        "--reference",
        dest="reference_part",
        metavar="VALUE",
        help="the part to compare with (default: the first)",
    )
    add("--label", metavar="COLUMN", help="the column that splits one table in two")
    add(
        "--positive",
        metavar="VALUE",
        help="the first sample's label (default: last in the alphabet)",
    )
    _add_dependence(parser)
    analysis, output = _add_shared(parser)
    analysis(
        "--model", choices=["auto", "linear", "quadratic", "kernel", "boosting"], default="auto"
    )
    output("--scores", type=Path, metavar="FILE.csv", help="also write each row's angle and weight")
    output("--fail-above", **_FAIL_ABOVE)
    output(
        "--fail-share",
        type=_within(0, 100, "points"),
        metavar="POINTS",
        help="exit with 3 if a finding's certified difference exceeds so many percentage points",
    )


def _add_audit(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("tables").add_argument
    add("first", type=Path, metavar="SYNTHETIC", help=_SOURCE)
    table: dict[str, Any] = {"type": Path, "metavar": "FILE", "required": True}
    add("--train", **table, help="the real rows that the generator saw")
    add("--holdout", **table, help="real rows that it never saw, split off at random")
    _add_dependence(parser)
    _, output = _add_shared(parser)
    output("--fail-above", **_FAIL_ABOVE)
    output(
        "--fail-copied",
        type=_within(0, 1, "a share"),
        metavar="SHARE",
        help="exit with 3 if the certified share of copied training rows exceeds this",
    )


def _add_monitor(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("periods").add_argument
    add("first", type=Path, metavar="TABLE", help="a table, or a partitioned folder of Parquet")
    add("others", type=Path, metavar="FILE", nargs="*", help="or a file a period, oldest first")
    add("--period", metavar="COLUMN", help="the column whose values are the periods")
    add("--every", choices=["hour", "day", "week", "month"], help="cuts that column's moments")
    add("--window", type=_count(1), default=60, metavar="PERIODS", help="of history (default: 60)")
    add("--last", type=_count(1), default=1, metavar="COUNT", help="periods to judge (default: 1)")
    _add_shared(parser)


def _add_dependence(parser: argparse.ArgumentParser) -> None:
    dependence = (
        parser.add_argument_group("dependent rows").add_mutually_exclusive_group().add_argument
    )
    dependence("--group", metavar="COLUMN", help="the subject, where one has several rows")
    dependence(
        "--block",
        type=_count(1),
        metavar="ROWS",
        help="for rows in time order: more rows than the series remembers; 1 if the order of "
        "independent rows means nothing",
    )


def _add_shared(parser: argparse.ArgumentParser) -> tuple[Any, Any]:
    """Returns what adds a flag to the analysis, and to the output."""
    add = parser.add_argument_group("analysis").add_argument
    add("--columns", **_many("COLUMN"), help="use only these")
    add("--ignore", **_many("COLUMN"), help="leave these out")
    add(
        "--subsample",
        type=_count(1),
        metavar="ROWS",
        help="draw at most so many of each sample or period, from a table of any length",
    )
    add("--confidence", type=_level, default=0.95, metavar="LEVEL", help="default: 0.95")
    add("--seed", type=_count(0), default=0, dest="random_state", metavar="SEED", help="default: 0")
    add("--device", choices=["auto", "cpu", "cuda", "mps"], default="auto", help="for images")
    add("--weights", type=Path, metavar="FILE", help="for images: your own ResNet-18 weights")
    output = parser.add_argument_group("output").add_argument
    output("--json", action="store_true", help="print only the result's keys, as JSON")
    output("--report", type=Path, metavar="FILE.html", help="also write a self-contained page")
    output("--strict", action="store_true", help="exit with 4 if there is a warning")
    _add_reading(parser)
    return add, output


def _add_reading(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("only if a message asks")
    add, header = group.add_argument, group.add_mutually_exclusive_group().add_argument
    add("--encoding", metavar="NAME", help="such as cp1251 or shift_jis")
    add(
        "--delimiter",
        type=_character({"tab": "\t", "\\t": "\t", "space": " "}, ""),
        metavar="CHAR",
        help="one character, tab or space",
    )
    add("--sheet", metavar="NAME", help="the workbook's sheet")
    header(
        "--header-row", type=_count(1), metavar="ROW", help="the row with the column names, from 1"
    )
    header("--no-header", action="store_true", help='the columns are "column 1", "column 2", ...')
    add("--ragged", choices=["skip", "pad"], help="what to do with rows of another length")
    add("--decimal", type=_character({"point": ".", "comma": ","}, ".,"), metavar="{point,comma}")
    add("--date-order", choices=["dmy", "mdy"])
    add("--percent", choices=["fraction", "number"], help="whether 5%% is 0.05 or 5")
    add("--first-year", type=_count(1), metavar="YEAR", help="the earliest that two digits mean")
    add("--zone", metavar="NAME", help="of times that have none, such as Europe/Paris")
    add("--round", **_many("COLUMN"), help="round both samples as the coarser one is")
    add("--as-written", **_many("COLUMN"), help="columns whose differences in form are real")
    add("--empty-rows", choices=["keep", "skip"], help="what to do with rows that hold no value")
    add("--missing", **_many("TEXT"), help="cells to count as empty")
    add("--text", **_many("COLUMN"), help="columns to read as categories")


def _many(metavar: str) -> dict[str, Any]:
    return {"nargs": "+", "action": "extend", "default": [], "metavar": metavar}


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
    "help": "exit with 3 if the certified AUC exceeds this",
}


def _character(names: dict[str, str], allowed: str) -> Callable[[str], str]:
    def character(text: str) -> str:
        found = names.get(text, text)
        if len(found) != 1 or found in '"\n\r' or (allowed and found not in allowed):
            raise ValueError(text)
        return found

    return character
