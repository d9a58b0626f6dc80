"""The page with which a run ends."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from rocarc.paper.benchmark.intervals import Interval, classes_to_part, paired_differences
from rocarc.paper.benchmark.methods import label_of
from rocarc.paper.benchmark.outcomes import convergence_warnings, edge_warnings, tuning_of
from rocarc.paper.claims.agreement import DIFFERS, NOT_COMPARABLE
from rocarc.paper.records import Output, read_json, read_table
from rocarc.paper.report import earlier, scope
from rocarc.paper.report.findings import by_basis, findings, limits_of_figure_6, with_labels
from rocarc.paper.report.tidying import remove_unneeded
from rocarc.presentation.page import render


def write_report(
    claims: Path,
    numbers: Path,
    differences: Path,
    metrics: list[Path],
    ceiling: Path,
    fits: Path,
    estimates: Path,
    timings: list[Path],
    agreement: Path,
    provenance: Path,
    figures: list[Path],
    page: Output,
    *,
    captions: Mapping[str, str],
    timed_labels: Sequence[Mapping[str, str]],
    references: str,
    records: str,
    other_targets: list[str],
) -> None:
    """Write one page with the figures inside it. ``metrics`` is empty, or holds their one table.

    ``timed_labels`` names the methods of each of the ``timings``. Figures and tables of ours that
    neither the page nor ``other_targets`` needs are removed.
    """
    run = read_json(provenance)
    compared = read_table(agreement)
    values, ours = read_table(numbers), Path(references)
    labels = run["configuration"]["labels"]
    outcomes = read_table(fits)
    outcomes["method"] = outcomes["method"].map(lambda method: label_of(method, labels))
    measures = {"AUC": read_table(differences)}
    for path in metrics:
        measures |= _metric_differences(read_table(path), run["configuration"]["contrasts"])
    figure_6, *other_figures = (
        {"name": path.stem, "png": path.read_bytes(), "caption": captions[path.stem]}
        for path in figures
    )
    html = render(
        "paper/report/page.html",
        findings=findings(run, values, read_table(ceiling), read_table(estimates)),
        limits=limits_of_figure_6(values),
        scope=scope,
        on_stopping=earlier.on_stopping(ours),
        on_follow_up=earlier.on_follow_up(ours),
        follow_up=earlier.follow_up(ours),
        on_tables=earlier.on_tables(ours),
        timed=timed_outcomes(list(map(read_table, timings)), timed_labels),
        groups=by_basis(with_labels(read_table(claims), labels), run["data"]["title"]),
        edges=edge_warnings(tuning_of(outcomes)),
        unconverged=convergence_warnings(outcomes),
        sizes=measures["AUC"]["n_pos"].unique(),
        measures={name: _by_pair(table, labels) for name, table in measures.items()},
        agreement=agreement_line(compared),
        differs=(compared["verdict"] == DIFFERS).any(),
        run=run,
        figure_6=figure_6,
        other_figures=other_figures,
    )
    page.write_text(html, "utf-8")
    needed = [claims, agreement, provenance, *metrics, *figures]
    remove_unneeded(
        page.parent, records, needed, lambda name: not name.startswith(tuple(other_targets))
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


def _by_pair(differences: pd.DataFrame, labels: Mapping[str, str]) -> list[tuple[Any, ...]]:
    """Return each pair's labels, and its mean and margin at each size, with like decimals."""
    pairs = []
    for (method, baseline), rows in differences.groupby(["method", "baseline"], sort=False):
        intervals = [Interval(*row) for row in rows[list(Interval._fields)].to_numpy()]
        decimals = max(interval.decimals(4) for interval in intervals)
        cells = [(f"{i.mean:+z.{decimals}f}", f"{i.high - i.mean:.{decimals}f}") for i in intervals]
        pairs.append((label_of(method, labels), label_of(baseline, labels), cells))
    return pairs


def timed_outcomes(
    timings: Sequence[pd.DataFrame], labels: Sequence[Mapping[str, str]]
) -> dict[str, Any]:
    """Return the sizes of Figure 7, and each method's label and held-out AUC at each."""
    sizes = sorted({n for table in timings for n in table["n"]})
    rows = []
    for table, names in zip(timings, labels, strict=True):
        for method, fits in table.dropna(subset="seconds").groupby("method", sort=False):
            cells = {
                n: f"{of_size['auc'].mean():.3f}" + ("" if of_size["converged"].all() else "†")
                for n, of_size in fits.groupby("n")
            }
            rows.append((names.get(method, method), [cells.get(n, "") for n in sizes]))
    has_stopped = any("†" in cell for _, cells in rows for cell in cells)
    return {"sizes": sizes, "rows": rows, "has_stopped": has_stopped}


def agreement_line(agreement: pd.DataFrame) -> str:
    """Return one sentence on the whole table."""
    compared = agreement[agreement["verdict"] != NOT_COMPARABLE]
    if compared.empty:
        return f"This run is not comparable with a reference: there is {agreement['reference'][0]}."
    names = compared["id"][compared["verdict"] == DIFFERS].tolist()
    ours = "the reference, which is our own run,"
    if not names:
        return f"This run agrees with {ours} on all {len(compared)} comparable rows."
    listed = ", ".join([*names[:4], "…"] if len(names) > 4 else names)
    return f"This run differs from {ours} on {len(names)} of {len(compared)} rows: {listed}."
