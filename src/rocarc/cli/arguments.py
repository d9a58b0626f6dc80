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
  rocarc compare real.csv synthetic.csv --report report.html
  rocarc compare patients.xlsx --label diagnosis --positive case --group patient_id
  rocarc compare march.parquet april.parquet --ignore id date --fail-above 0.6 --strict
  rocarc compare year.parquet --by month --group day --report drift.html
  rocarc compare photos/ generated/ --json

exit status: 0 done; 2 bad input; 3 the certified AUC exceeds --fail-above;
             4 a warning, under --strict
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
        """Files may stand between the flags. argparse takes only one run of them."""
        parsed, extra = super().parse_known_args(args, namespace)
        if hasattr(parsed, "others"):
            files = [word for word in extra if word == "-" or not word.startswith("-")]
            parsed.others = [*parsed.others, *map(Path, files)]
            extra = [word for word in extra if word not in files]
        return parsed, extra


def build_parser() -> argparse.ArgumentParser:
    """Both commands."""
    raw = argparse.RawDescriptionHelpFormatter
    parser = _Parser(
        prog="rocarc",
        description="How well could any classifier tell two samples apart?",
        epilog="examples:\n  rocarc compare real.csv synthetic.csv\n  rocarc reproduce --demo",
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
    _add_samples(compare)
    _add_analysis(compare)
    _add_reading(compare)
    reproduce = command(
        "reproduce", "Run the paper's workflow, into results/ in this folder.", _REPRODUCE_EXAMPLES
    )
    reproduce.add_argument("--demo", action="store_true", help="use embedded digits; takes minutes")
    reproduce.add_argument("snakemake", nargs="*", metavar="-- ARGS", help="passed to Snakemake")
    return parser


def _add_samples(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("samples").add_argument
    add(
        "first",
        type=Path,
        metavar="A",
        help="a table (CSV, Parquet, xlsx, JSON Lines, Feather, Stata, .npy; - for standard "
        "input), or a folder of Parquet parts or of images",
    )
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
    add("--columns", **_many("COLUMN"), help="compare only these")
    add("--ignore", **_many("COLUMN"), help="leave these out")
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


def _add_analysis(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("analysis").add_argument
    add("--model", choices=["auto", "linear", "quadratic", "kernel", "boosting"], default="auto")
    add("--confidence", type=_level, default=0.95, metavar="LEVEL", help="default: 0.95")
    add("--seed", type=_count(0), default=0, help="draws the split (default: 0)")
    add("--device", choices=["auto", "cpu", "cuda", "mps"], default="auto", help="for images")
    add("--weights", type=Path, metavar="FILE", help="for images: your own ResNet-18 weights")
    add = parser.add_argument_group("output").add_argument
    add("--json", action="store_true", help="print only the result's keys, as JSON")
    add("--report", type=Path, metavar="FILE.html", help="also write a self-contained page")
    add(
        "--fail-above",
        type=float,
        metavar="AUC",
        help="exit with 3 if the certified AUC exceeds this",
    )
    add("--strict", action="store_true", help="exit with 4 if there is a warning")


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


def _character(names: dict[str, str], allowed: str) -> Callable[[str], str]:
    def character(text: str) -> str:
        found = names.get(text, text)
        if len(found) != 1 or found in '"\n\r' or (allowed and found not in allowed):
            raise ValueError(text)
        return found

    return character
