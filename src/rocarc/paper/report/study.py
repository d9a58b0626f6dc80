"""Seeds by backbones: one table of verdicts, and a page on which of them are stable."""

from itertools import product
from pathlib import Path

import pandas as pd

from rocarc.paper.records import Output, read_json, read_table, write_table
from rocarc.presentation.page import render

STABLE = "stable"


def write_tables(
    claims: list[Path],
    differences: list[Path],
    verdicts: Output,
    pairs: Output,
    *,
    backbones: list[str],
    seeds: list[int],
) -> None:
    """Join the runs' tables, which come backbone by backbone, and seed by seed within each."""

    def joined(paths: list[Path]) -> pd.DataFrame:
        settings = zip(paths, product(backbones, seeds), strict=True)
        return pd.concat(read_table(path).assign(backbone=b, seed=s) for path, (b, s) in settings)

    write_table(verdicts, joined(claims)[["id", "backbone", "seed", "measured", "verdict"]])
    write_table(pairs, joined(differences))


def stability(rows: pd.DataFrame) -> str:
    """Say what one claim's verdict depends on."""
    causes = [
        cause
        for cause, fixed in (("seed", "backbone"), ("backbone", "seed"))
        if (rows.groupby(fixed)["verdict"].nunique() > 1).any()
    ]
    return f"depends on the {' and the '.join(causes)}" if causes else STABLE


def write_page(verdicts: Path, figure: Path, images: Path, page: Output, *, trials: int) -> None:
    """Write a page with one table of claims by setting, and the figure."""
    table = read_table(verdicts)
    claims = [
        (name, stability(rows), rows.to_dict("records"))
        for name, rows in table.groupby("id", sort=False)
    ]
    html = render(
        "paper/report/study.html",
        claims=claims,
        unstable=[(name, cause) for name, cause, _ in claims if cause != STABLE],
        backbones=table["backbone"].unique(),
        seeds=table["seed"].unique(),
        title=read_json(images)["title"],
        trials=trials,
        figure=figure.read_bytes(),
    )
    page.write_text(html, "utf-8")
