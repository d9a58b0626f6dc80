"""The page with which a run ends."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from rocarc.paper.benchmark.intervals import classes_to_part, paired_differences
from rocarc.paper.benchmark.outcomes import convergence_warnings, edge_warnings, tuning_of
from rocarc.paper.claims.agreement import DIFFERS, NOT_COMPARABLE
from rocarc.paper.records import Output, read_json, read_table
from rocarc.paper.report.findings import by_basis, findings
from rocarc.paper.report.tidying import remove_unneeded
from rocarc.presentation.page import render


def write_report(
    claims: Path,
    numbers: Path,
    differences: Path,
    metrics: list[Path],
    ceiling: Path,
    fits: Path,
    agreement: Path,
    provenance: Path,
    figures: list[Path],
    page: Output,
    *,
    captions: Mapping[str, str],
    records: str,
    other_targets: list[str],
) -> None:
    """Write one page with the figures inside it. ``metrics`` is empty, or holds their one table.

    Figures and tables of ours that neither it nor ``other_targets`` needs are removed.
    """
    run = read_json(provenance)
    compared = read_table(agreement)
    outcomes = read_table(fits)
    measures = {"AUC": read_table(differences)}
    for path in metrics:
        measures |= _metric_differences(read_table(path), run["configuration"]["contrasts"])
    figure_6, *other_figures = (
        {"name": path.stem, "png": path.read_bytes(), "caption": captions[path.stem]}
        for path in figures
    )
    html = render(
        "paper/report/page.html",
        findings=findings(run, read_table(numbers), read_table(ceiling)),
        groups=by_basis(read_table(claims), run["data"]["title"]),
        edges=edge_warnings(tuning_of(outcomes)),
        unconverged=convergence_warnings(outcomes),
        sizes=measures["AUC"]["n_pos"].unique(),
        measures={name: _by_pair(table) for name, table in measures.items()},
        agreement=agreement_line(compared),
        differs=(compared["verdict"] == DIFFERS).any(),
        run=run,
        figure_6=figure_6,
        other_figures=other_figures,
    )
    page.write_text(html, "utf-8")
    needed = [claims, agreement, provenance, *metrics, *figures]
    remove_unneeded(
        page.parent, Path(records), needed, lambda name: not name.startswith(tuple(other_targets))
    )


def _metric_differences(metrics: pd.DataFrame, contrasts: Any) -> dict[str, pd.DataFrame]:
    """Return each metric's paired differences under a heading, by class if there are two."""
    tables = {}
    for metric, rows in metrics.groupby("metric", sort=False):
        parts = {
            f"{metric}, with {name} as positives": part for name, part in classes_to_part(rows)
        }
        for heading, part in (parts or {f"{metric}, mean over classes": rows}).items():
            tables[heading] = paired_differences(part, contrasts)
    return tables


def _by_pair(differences: pd.DataFrame) -> list[tuple[Any, ...]]:
    pairs = differences.groupby(["method", "baseline"], sort=False)
    return [(*pair, rows.to_dict("records")) for pair, rows in pairs]


def agreement_line(agreement: pd.DataFrame) -> str:
    """Return one sentence on the whole table."""
    compared = agreement[agreement["verdict"] != NOT_COMPARABLE]
    if compared.empty:
        return f"This run is not comparable with a reference: there is {agreement['reference'][0]}."
    names = compared["id"][compared["verdict"] == DIFFERS].tolist()
    if not names:
        return f"This run agrees with the reference on all {len(compared)} comparable rows."
    listed = ", ".join([*names[:4], "…"] if len(names) > 4 else names)
    return f"This run differs from the reference on {len(names)} of {len(compared)} rows: {listed}."
