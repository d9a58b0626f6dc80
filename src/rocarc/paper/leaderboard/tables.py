"""Join all data sets' results into the tables from which the page and the LaTeX are made."""

from collections.abc import Sequence
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd

from rocarc.errors import InputError
from rocarc.paper.experiments.auc import Choice
from rocarc.paper.findings import edge_warnings
from rocarc.paper.leaderboard import statistics
from rocarc.paper.records import Output, read_json, read_table, write_json, write_table


def write_tables(
    summaries: list[Path],
    parts: list[Path],
    records: list[Path],
    values: Output,
    means: Output,
    differences: Output,
    ranks: Output,
    tests: Output,
    overview: Output,
    *,
    methods: Sequence[str],
    contrasts: Sequence[Sequence[str]],
) -> None:
    """Write every table. ``records`` come data set by data set, and method by method within each.

    ``overview`` describes the data sets, and says what failed or deserves a warning.
    """
    datasets = list(map(read_json, summaries))
    names = [dataset["name"] for dataset in datasets]
    fitted = dict(zip(product(names, methods), map(read_json, records), strict=True))
    failures = [
        {"dataset": dataset, "method": method, "cause": record["failure"]}
        for (dataset, method), record in fitted.items()
        if record["failure"]
    ]
    measured = [part for part in map(read_table, parts) if len(part)]
    if not measured:
        raise InputError(f"No method could be fitted to any data set. {failures[0]['cause']}")

    joined = pd.concat(measured, ignore_index=True)
    test_ratios = {dataset["name"]: dataset["test_ratio"] for dataset in datasets}
    method_means = statistics.means_within(joined, test_ratios)
    pair_means = statistics.differences_within(joined, test_ratios, contrasts)
    fits = pd.DataFrame(
        {"dataset": dataset, "method": method, **fit}
        for (dataset, method), record in fitted.items()
        for fit in record["fits"]
    )
    ranked = statistics.mean_ranks(method_means, methods)
    ranked["seconds"] = ranked["method"].map(fits.groupby("method")["seconds"].median())

    write_table(values, joined)
    write_table(means, method_means)
    write_table(differences, pair_means)
    write_table(ranks, ranked)
    write_table(tests, statistics.contrasts_across(pair_means))
    write_json(overview, {"datasets": datasets, "failures": failures, "warnings": _warnings(fits)})


def _warnings(fits: pd.DataFrame) -> list[str]:
    """Return a sentence for each grid that seems too short, and each solver that stopped early."""
    choices: list[tuple[Any, ...]] = []
    for fit in fits.itertuples():
        choices += [(fit.method, *choice) for choice in fit.choices]
    tuning = pd.DataFrame(choices, columns=["method", *Choice._fields]).replace("", None)
    sentences = edge_warnings(tuning)
    for method, converged in fits.groupby("method")["converged"]:
        if not converged.all():
            count = (~converged).sum()
            sentences.append(f"{method} did not converge in {count} of {len(converged)} fits.")
    return sentences
