"""The flags and the help of ``rocarc audit``."""

import argparse
from pathlib import Path
from typing import Any

from rocarc.cli.flags.shared import (
    FAIL_ABOVE,
    OUTPUT,
    ROWS,
    SOURCE_HELP,
    add_sections,
    add_shared_flags,
    number_within,
)
from rocarc.reading.options import ANALYSIS, DEPENDENCE, REPAIRS

SUMMARY = "Ask what synthetic data gives away of its training rows, and how faithful it is."
EXAMPLES = """\
examples:
  rocarc audit synthetic.csv --train train.csv --holdout holdout.csv --report audit.html
  rocarc audit made/ --train seen/ --holdout unseen/ --fail-copied 0.01 --fail-above 0.7

exit status: 0 done; 2 bad input, or a limit that cannot be checked; 3 a --fail limit is
             exceeded; 4 a warning, under --strict
"""


def add_flags(parser: argparse.ArgumentParser) -> None:
    """Add the flags of ``rocarc audit`` to its parser."""
    sections = add_sections(parser, "tables", DEPENDENCE, ANALYSIS, OUTPUT, REPAIRS)
    add = sections["tables"].add_argument
    add("first", type=Path, metavar="SYNTHETIC", help=SOURCE_HELP)
    table: dict[str, Any] = {"type": Path, "metavar": "FILE", "required": True}
    add("--train", **table, help="The real rows that the generator saw.")
    add("--holdout", **table, help="Real rows that it never saw, split off at random.")
    add_shared_flags(sections, "audit")
    add = sections[OUTPUT].add_argument
    add("--rows", **ROWS)
    add("--fail-above", **FAIL_ABOVE)
    add(
        "--fail-copied",
        type=number_within(0, 1, "a share"),
        metavar="SHARE",
        help="Exit with 3 if a greater share of training rows is shown to be copied or to have "
        "left a trace, and with 2 if that cannot be checked.",
    )
