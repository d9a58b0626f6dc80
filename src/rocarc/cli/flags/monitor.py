"""The flags and the help of ``rocarc monitor``."""

import argparse
from pathlib import Path

from rocarc.cli.flags.shared import (
    OUTPUT,
    ROWS,
    add_sections,
    add_shared_flags,
    count_from,
)
from rocarc.reading.options import ANALYSIS, REPAIRS

SUMMARY = "Ask whether the newest period is unusual among those before it."
EXAMPLES = """\
examples:
  rocarc monitor orders.parquet --period created_at --every day --report today.html
  rocarc monitor orders.parquet --period created_at --every day --accept 2024-03-01
  rocarc monitor events/ --period date --subsample 100000 --json
  rocarc monitor archive/*.csv --until end --last 7

exit status: 0 ordinary; 2 bad input, too few past periods, or a newest period that is overdue
             or in doubt; 3 the newest period is unusual; 4 a warning, under --strict
"""


def add_flags(parser: argparse.ArgumentParser) -> None:
    """Add the flags of ``rocarc monitor`` to its parser."""
    sections = add_sections(parser, "periods", ANALYSIS, OUTPUT, REPAIRS)
    add = sections["periods"].add_argument
    add("first", type=Path, metavar="TABLE", help="A table, or a partitioned folder of Parquet.")
    add("others", type=Path, metavar="FILE", nargs="*", help="Or a file a period, oldest first.")
    add("--period", metavar="COLUMN", help="The column whose values are the periods.")
    add("--every", choices=["hour", "day", "week", "month"], help="Cut that column's timestamps.")
    add(
        "--window",
        type=count_from(1),
        default=60,
        metavar="PERIODS",
        help="How many past periods set the expected bands. The default is 60.",
    )
    add(
        "--last",
        type=count_from(1),
        default=1,
        metavar="COUNT",
        help="How many of the newest periods to judge. The default is 1.",
    )
    add(
        "--until",
        default="now",
        metavar="TIME",
        help="The data should be complete up to this time: now, which is the default, or such as "
        "2024-03-02T06:15. The newest period that ended by then is judged, even if it has no rows. "
        "For an archive give end, which judges its last period.",
    )
    add(
        "--accept",
        nargs="+",
        action="extend",
        metavar="PERIOD",
        help="The changes that began in these periods are the new normal. Other faults still raise "
        "an alarm.",
    )
    add_shared_flags(sections, "monitor")
    sections[OUTPUT].add_argument("--rows", **ROWS)
