"""The leaderboard as one LaTeX table, and its numbers as macros."""

import textwrap
from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from rocarc.paper.benchmark.intervals import ALL_SIZES
from rocarc.paper.benchmark.methods import metric_label
from rocarc.paper.records import Output, read_table
from rocarc.paper.report import tex
from rocarc.paper.report.standings import Cell, Standings

# A method's label is broken into lines of about a cell's width.
_HEADING_WIDTH = 12


def write_latex(
    means: Path,
    differences: Path,
    ranks: Path,
    tests: Path,
    overview: Path,
    table: Output,
    macros: Output,
    *,
    name: str,
    labels: Mapping[str, str],
) -> None:
    """Write a tabular with a block for each metric, and macros for every number."""
    results = Standings(means, ranks, tests, overview, labels)
    heading = ["", *map(_stacked, results.labels.values())]
    blocks = [_block(results, metric) for metric in results.metrics]
    times = results.ranking("auc")["seconds"]
    blocks.append([["Time of a fit, ms", *map(_milliseconds, times)]])
    table.write_text(tex.tabular("l" + "r" * len(results.methods), heading, *blocks), "utf-8")

    keys = _interval_keys(results.means, ["dataset", "metric", "method"], "dataset/{}/{}/{}")
    pair = ["metric", "method", "baseline"]
    keys |= _interval_keys(
        read_table(differences), ["dataset", *pair], "dataset/{}/{}/difference/{}/{}"
    )
    keys |= _interval_keys(
        results.tests.dropna(subset="mean").assign(n_pos=ALL_SIZES),
        pair,
        "across/{}/difference/{}/{}",
    )
    for row in results.tests.itertuples():
        prefix = f"across/{tex.key(row.metric)}/difference"
        prefix += f"/{tex.key(row.method)}/{tex.key(row.baseline)}"
        keys |= {f"{prefix}/p": f"{row.p_holm:.2g}", f"{prefix}/wins": str(row.wins)}
        keys[f"{prefix}/datasets"] = str(row.datasets)
    for row in results.ranks.itertuples():
        keys[f"across/{tex.key(row.metric)}/rank/{tex.key(row.method)}"] = f"{row.rank:.1f}"
    keys["datasets"] = str(results.means["dataset"].nunique())
    macros.write_text(tex.macros(keys, name, "leaderboard"), "utf-8")


def _block(results: Standings, metric: str) -> list[list[str]]:
    title = rf"\emph{{{tex.text(metric_label(metric))}}}"
    rows = [[rf"\multicolumn{{{len(results.methods) + 1}}}{{l}}{{{title}}}"]]
    for dataset, cells in results.rows(metric).items():
        rows.append([tex.text(dataset), *map(_cell, cells)])
    rows.append(["Mean rank", *(f"{rank:.1f}" for rank in results.ranking(metric)["rank"])])
    return rows


def _cell(cell: Cell) -> str:
    if cell.interval is None:
        return "failed"
    mean = f"{cell.interval.mean:.3f}"
    margin = cell.shown_margin.replace("inf", r"\infty")
    shown = rf"\mathbf{{{mean}}}" if cell.is_best else mean
    return rf"${shown}\,{{\scriptstyle\pm{margin}}}$"


def _stacked(label: str) -> str:
    lines = textwrap.wrap(label, _HEADING_WIDTH, break_long_words=False)
    return r"\shortstack[r]{" + r"\\".join(rf"\strut {tex.text(line)}" for line in lines) + "}"


def _milliseconds(seconds: float) -> str:
    return "" if pd.isna(seconds) else f"{1000 * seconds:,.1f}"


def _interval_keys(table: pd.DataFrame, names: list[str], pattern: str) -> dict[str, str]:
    """Return a key for each row's mean and limits. ``pattern`` has a slot for each of ``names``."""
    shown = tex.signed if "baseline" in names else tex.number
    keys = {}
    for row in table.to_dict("records"):
        key = pattern.format(*(tex.key(row[name]) for name in names))
        if row["n_pos"] != ALL_SIZES:
            key += f"/{row['n_pos']}"
        for suffix, column in (("", "mean"), ("/low", "low"), ("/high", "high")):
            keys[key + suffix] = shown(row[column])
    return keys
