"""The workflow's report."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from rocarc.pages.layout import render


def render_run_report(
    claims: pd.DataFrame,
    differences: pd.DataFrame,
    provenance: dict[str, Any],
    figures: Sequence[tuple[str, bytes, str]],
) -> str:
    """Each figure comes as its name, its PNG and its caption."""
    return render(
        "run_report.html",
        claims=claims.to_dict("records"),
        counts=claims["verdict"].value_counts().to_dict(),
        sizes=differences["n_pos"].unique(),
        pairs=[
            (*pair, rows.to_dict("records"))
            for pair, rows in differences.groupby(["method", "baseline"], sort=False)
        ],
        run=provenance,
        figures=figures,
    )
