"""The flags and the help of ``rocarc compare``."""

import argparse
from pathlib import Path

from rocarc.cli.flags.shared import (
    FAIL_ABOVE,
    OUTPUT,
    ROWS,
    SOURCE_HELP,
    add_sections,
    add_shared_flags,
    number_within,
)
from rocarc.reading.options import ANALYSIS, DEPENDENCE, REPAIRS, SAMPLES

SUMMARY = "Measure how far apart two samples are, with certified bounds."
_FORMS = (
    "A B",
    "TABLE --label COLUMN",
    "REFERENCE A B ...",
    "[REFERENCE] TABLE --by COLUMN",
)
EXAMPLES = """\
examples:
  rocarc compare train.csv test.csv --report report.html
  rocarc compare patients.xlsx --label diagnosis --positive case --group patient_id
  rocarc compare march.parquet april.parquet --fail-above 0.6
  rocarc compare year.parquet --by month --group day --report drift.html
  rocarc compare photos/ generated/ --json

exit status: 0 done; 2 a refusal, or a limit that cannot be checked; 3 a --fail limit is
             exceeded; 4 a warning, under --strict
"""


def add_flags(parser: argparse.ArgumentParser) -> None:
    """Add the flags of ``rocarc compare`` to its parser."""
    parser.usage = "\n       ".join(f"%(prog)s {form} [options]" for form in _FORMS)
    sections = add_sections(parser, SAMPLES, DEPENDENCE, ANALYSIS, OUTPUT, REPAIRS)
    add = sections[SAMPLES].add_argument
    add("first", type=Path, metavar="A", help=SOURCE_HELP)
    add("others", type=Path, metavar="B", nargs="*", help="The other sample, or several.")
    add("--by", metavar="COLUMN", help="The column that cuts one table into parts.")
    add(
        "--reference",
        dest="reference_part",
        metavar="VALUE",
        help="The part to compare with. The default is the first.",
    )
    add_shared_flags(sections, "compare")
    models = ["auto", "linear", "quadratic", "kernel", "boosting"]
    sections[ANALYSIS].add_argument(
        "--model",
        choices=models,
        default="auto",
        help="The model that scores rows. The default, auto, stacks the others and adds a test "
        "on all rows.",
    )
    add = sections[OUTPUT].add_argument
    add("--rows", **ROWS)
    add(
        "--scores",
        type=Path,
        metavar="FILE.csv",
        help="Also write each row's angle and weight. It replaces only an earlier file of scores.",
    )
    add("--fail-above", **FAIL_ABOVE)
    add(
        "--fail-share",
        type=number_within(0, 100, "points"),
        metavar="POINTS",
        help="Exit with 3 if a finding's certified difference exceeds so many percentage "
        "points, and with 2 if that cannot be checked.",
    )
