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
_CONTRAST = "{metric}/difference/{method}/{baseline}"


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

    keys = tex.interval_keys(results.means, "dataset/{dataset}/{metric}/{method}")
    keys |= tex.interval_keys(read_table(differences), f"dataset/{{dataset}}/{_CONTRAST}")
    across = results.tests.dropna(subset="mean").assign(n_pos=ALL_SIZES)
    keys |= tex.interval_keys(across, f"across/{_CONTRAST}")
    for test in results.tests.to_dict("records"):
        prefix = tex.row_key(test, f"across/{_CONTRAST}")
        keys[f"{prefix}/p"] = f"{test['p_holm']:.2g}"
        keys |= {f"{prefix}/{count}": str(test[count]) for count in ("wins", "datasets")}
    for rank in results.ranks.to_dict("records"):
        keys[tex.row_key(rank, "across/{metric}/rank/{method}")] = f"{rank['rank']:.1f}"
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
