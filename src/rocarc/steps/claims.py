"""Judge the claims."""

from pathlib import Path

from rocarc.experiments.claims import judge_all
from rocarc.experiments.intervals import paired_differences
from rocarc.steps.files import Output
from rocarc.steps.tables import read_table, write_table


def main(tables: list[Path], claims: Output, differences: Output) -> None:
    """Write the verdicts, and the paired AUC differences behind those on Figure 6."""
    by_name = {path.stem: read_table(path) for path in tables}
    write_table(claims, judge_all(by_name))
    write_table(differences, paired_differences(by_name["auc"]))
