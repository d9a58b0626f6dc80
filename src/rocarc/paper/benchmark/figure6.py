"""Figure 6's public tables, from its long table of values."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from rocarc.paper.benchmark.draws import FIT, TEST_AUC
from rocarc.paper.benchmark.intervals import aucs_in, paired_differences
from rocarc.paper.benchmark.outcomes import tuning_of
from rocarc.paper.records import Output, read_table, write_table


def write_aucs(values: Path, fits: Path, table: Output, tuning: Output) -> None:
    """Write the AUC of each fit, and what tuning chose for it."""
    write_table(table, aucs_in(read_table(values))[[*FIT, "auc"]])
    write_table(tuning, tuning_of(read_table(fits)))


def write_metrics(
    values: Path, table: Output, differences: Output, *, contrasts: Sequence[Sequence[str]]
) -> None:
    """Write the further metrics, and the same paired differences as of the AUC."""
    measured = read_table(values)
    by_metric = measured[measured["metric"] != TEST_AUC].groupby("metric", sort=False)
    write_table(table, pd.concat(rows for _, rows in by_metric))
    pairs = (paired_differences(rows, contrasts).assign(metric=name) for name, rows in by_metric)
    write_table(differences, pd.concat(pairs))
