"""A run's tables and numbers as LaTeX, for a manuscript to input. The tables need booktabs."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from rocarc.paper.benchmark.intervals import (
    Interval,
    classes_to_part,
    last_slope,
    paired_differences,
)
from rocarc.paper.benchmark.methods import BUILT_IN, label_of, user_methods
from rocarc.paper.records import Output, read_json, read_table
from rocarc.paper.report import tex
from rocarc.paper.report.findings import with_labels

_DIFFERENCE = "difference/{method}/{baseline}"


def write_latex(
    claims: Path,
    differences: Path,
    numbers: Path,
    metrics: list[Path],
    timings: list[Path],
    provenance: Path,
    verdicts: Output,
    means: Output,
    pairs: Output,
    macros: Output,
) -> None:
    """Write three tabulars, and the macros. ``metrics`` is empty, or holds their one table."""
    run = read_json(provenance)
    configuration = run["configuration"]
    values = read_table(numbers)
    aucs = values.dropna(subset="n_pos").astype({"n_pos": int})
    auc_differences = read_table(differences)

    def label(method: str) -> str:
        return tex.text(label_of(method, configuration["labels"]))

    judged = with_labels(read_table(claims), configuration["labels"])
    verdicts.write_text(_verdicts_table(judged), "utf-8")
    means.write_text(_means_table(aucs, label), "utf-8")
    pairs.write_text(_differences_table(auc_differences, label), "utf-8")

    keys = _run_keys(run) | _claim_keys(values.dropna(subset="verdict"))
    keys |= _mean_keys("auc", aucs) | tex.interval_keys(auc_differences, _DIFFERENCE)
    keys |= _slope_keys(map(read_table, timings))
    for path in metrics:
        keys |= _metric_keys(read_table(path), configuration["contrasts"])
    macros.write_text(tex.macros(keys, configuration["name"], "numbers"), "utf-8")


def _verdicts_table(claims: pd.DataFrame) -> str:
    rows = [
        [*(rf"\raggedright {tex.text(words)}" for words in (row.claim, row.measured)), row.verdict]
        for row in claims.itertuples()
    ]
    # The two columns of text share what the verdicts leave of the line.
    text = r"p{\dimexpr(\linewidth-7em)/2-2\tabcolsep\relax}"
    table = tex.tabular(f"@{{}}{text}{text}l@{{}}", ["Claim", "Measured", "Verdict"], rows)
    return rf"\noindent{table}"


def _means_table(aucs: pd.DataFrame, label: Callable[[str], str]) -> str:
    wide = aucs.pivot(index="method", columns="n_pos", values="value")
    methods = [*BUILT_IN, *user_methods(wide.index)]
    rows = [[label(method), *map(tex.number, wide.loc[method])] for method in methods]
    return tex.fitted(["Positives", *map(str, wide.columns)], rows)


def _differences_table(differences: pd.DataFrame, label: Callable[[str], str]) -> str:
    rows = []
    for row in differences.query("n_pos == 'all'").itertuples():
        interval = Interval(row.mean, row.low, row.high)
        mean, low, high = (tex.signed(value, interval.decimals(4)) for value in interval)
        rows.append([label(row.method), label(row.baseline), mean, f"[{low}, {high}]"])
    return tex.fitted(["Method", "Baseline", "Difference", r"95\% interval"], rows, n_names=2)


def _run_keys(run: Any) -> dict[str, Any]:
    keys = {
        "data": tex.text(run["data"]["title"]),
        "backbone": tex.text(run["backbone"]["title"]),
        "trials": run["configuration"]["trials"],
    }
    if (accuracy := run["head"]["test_accuracy"]) is not None:
        keys["accuracy"] = f"{100 * accuracy:.1f}"
    return keys


def _claim_keys(judged: pd.DataFrame) -> dict[str, Any]:
    """Return each verdict, and counts of all claims and of each origin under its first word."""
    keys: dict[str, Any] = {}
    suffixes = "/" + judged["origin"].str.split().str[0]
    for suffix, claims in [("", judged), *judged.groupby(suffixes)]:
        keys[f"claims{suffix}"] = len(claims)
        keys[f"holds{suffix}"] = (claims["verdict"] == "holds").sum()
    return keys | {f"verdict/{row.id}": row.verdict for row in judged.itertuples()}


def _slope_keys(timings: Iterable[pd.DataFrame]) -> dict[str, str]:
    """Return the slope in Figure 7 of each method that finished a decade of sizes."""
    return {
        f"slope/{tex.key(method)}": rf"\ensuremath{{{slope:z.2f}}}"
        for table in timings
        for method in table["method"].unique()
        if (slope := last_slope(table, method)) is not None
    }


def _metric_keys(metrics: pd.DataFrame, contrasts: Any) -> dict[str, str]:
    """Return each metric's means and differences, and those of each class if there are two."""
    keys: dict[str, str] = {}
    for metric, rows in metrics.groupby("metric"):
        parts = {f"/class/{tex.key(name)}": part for name, part in classes_to_part(rows)}
        for suffix, part in ({"": rows} | parts).items():
            prefix = f"metric/{tex.key(metric)}{suffix}"
            differences = paired_differences(part, contrasts)
            keys |= _mean_keys(prefix, part) | tex.interval_keys(
                differences, f"{prefix}/{_DIFFERENCE}"
            )
    return keys


def _mean_keys(prefix: str, table: pd.DataFrame) -> dict[str, str]:
    means = table.groupby(["method", "n_pos"])["value"].mean()
    return {
        f"{prefix}/{tex.key(method)}/{n_pos}": tex.number(mean)
        for (method, n_pos), mean in means.items()
    }
