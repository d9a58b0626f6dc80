"""The flags that several commands have, and the checks of their values."""

import argparse
import contextlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from rocarc.reading.options import ANALYSIS, DEPENDENCE, OPTIONS_BY_FUNCTION, Option, flag_of

OUTPUT = "output"
SOURCE_HELP = (
    "A table (CSV, Parquet, xlsx, JSON Lines, Feather, Stata, .npy; - for standard input), or a "
    "folder of Parquet parts or of images."
)


def add_sections(parser: argparse.ArgumentParser, *titles: str) -> dict[str, Any]:
    """Make the headings of a command's help, in this order."""
    return {title: parser.add_argument_group(title) for title in titles}


def add_shared_flags(sections: dict[str, Any], function: str) -> None:
    """Add a flag for each reading option that the function takes, and those of all commands."""
    for keyword, option in OPTIONS_BY_FUNCTION[function].items():
        sections[option.section].add_argument(flag_of(keyword), **_settings_of(option))
    if DEPENDENCE in sections:
        sections[DEPENDENCE].add_argument(
            "--block",
            type=count_from(1),
            metavar="ROWS",
            help="Count so many consecutive rows as one unit. Give 1 if the order of the rows, "
            "or of the groups, means nothing.",
        )
    add = sections[ANALYSIS].add_argument
    add(
        "--confidence",
        type=_level,
        default=0.95,
        metavar="LEVEL",
        help="A higher level gives more cautious statements and fewer alarms. The default is 0.95.",
    )
    add(
        "--seed",
        type=count_from(0),
        default=0,
        dest="random_state",
        metavar="SEED",
        help="Seeds every random choice. The default is 0.",
    )
    add = sections[OUTPUT].add_argument
    add("--json", action="store_true", help="Print only the result's keys, as JSON.")
    add("--report", type=Path, metavar="FILE.html", help="Also write a self-contained page.")
    add("--strict", action="store_true", help="Exit with 4 if there is a warning.")


def _settings_of(option: Option) -> dict[str, Any]:
    """Tell argparse how to collect an option's value. The library checks it."""
    settings: dict[str, Any] = {"help": option.help.replace("%", "%%"), "default": None}
    if option.kind == "switch":
        return settings | {"action": "store_true"}
    settings["metavar"] = option.placeholder
    if option.kind == "texts":
        return settings | {"nargs": "+", "action": "extend"}
    return settings | {"type": {"count": count_from(1), "path": Path}.get(option.kind, str)}


def count_from(least: int) -> Callable[[str], int]:
    """Return a parser of whole numbers from ``least`` up."""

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


def number_within(low: float, high: float, what: str) -> Callable[[str], float]:
    """Return a parser of numbers from ``low`` to below ``high``."""

    def limit(text: str) -> float:
        with contextlib.suppress(ValueError):
            if low <= float(text) < high:
                return float(text)
        raise argparse.ArgumentTypeError(f"takes {what} from {low} to below {high}, not {text}")

    return limit


ROWS: dict[str, Any] = {
    "action": argparse.BooleanOptionalAction,
    "default": False,
    "help": "Show real rows in the report, and the cells that its warnings quote. By default it "
    "shows none.",
}
FAIL_ABOVE: dict[str, Any] = {
    "type": number_within(0.5, 1, "an AUC"),
    "metavar": "AUC",
    "help": "Exit with 3 if the certified AUC exceeds this, and with 2 if that cannot be checked.",
}
