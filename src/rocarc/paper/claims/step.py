"""The step that judges every claim from a run's tables."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from rocarc.paper.benchmark.intervals import aucs_in, paired_differences
from rocarc.paper.claims import judges
from rocarc.paper.claims.catalogue import CLAIMS, Claim
from rocarc.paper.records import Output, read_table, write_table


def judge(claim: Claim, table: pd.DataFrame) -> judges.Judgement:
    """Judge one claim from its table."""
    return getattr(judges, claim.judge)(table, *claim.arguments)


def doubt_of_unpenalised(n_rows: int, n_columns: int) -> str:
    """Return why fits with no penalty cannot be judged on draws of this shape, or an empty text.

    With at most two rows a column, even random labels are separable half the time (Cover, 1965).
    """
    if n_rows > 2 * n_columns:
        return ""
    return (
        f"a draw has only {n_rows:,} rows for {n_columns:,} columns, so fits with no penalty "
        "follow its noise, and their order shows nothing"
    )


def judge_all(tables: Mapping[str, pd.DataFrame], doubt: str = "") -> pd.DataFrame:
    """Return a row for each claim. A ``doubt`` leaves those on unpenalised fits inconclusive."""
    records = []
    for claim in CLAIMS:
        description = {
            "id": claim.id,
            "origin": claim.origin,
            "basis": claim.basis,
            "claim": f"{claim.claim} ({claim.origin})",
            "criterion": claim.criterion,
        }
        judged = judge(claim, tables[claim.table])._asdict()
        if doubt and claim.is_unpenalised:
            judged |= {"measured": f"{judged['measured']}; {doubt}", "verdict": judges.INCONCLUSIVE}
        records.append(description | judged)
    return pd.DataFrame(records)


def write_claims(
    data: Path,
    values: Path,
    tables: list[Path],
    claims: Output,
    differences: Output,
    numbers: Output,
    *,
    contrasts: Sequence[Sequence[str]],
    n_neg: int,
) -> None:
    """Write the verdicts, the paired AUC differences, and the numbers that runs compare.

    The user's contrasts reach no verdict.
    """
    aucs = aucs_in(read_table(values))
    with np.load(data) as features:
        doubt = doubt_of_unpenalised(aucs["n_pos"].min() + n_neg, features["test"].shape[1])
    judged = judge_all({"auc": aucs} | {path.stem: read_table(path) for path in tables}, doubt)
    write_table(claims, judged[["id", "claim", "criterion", "measured", "verdict"]])
    write_table(differences, paired_differences(aucs, contrasts))
    means = aucs.groupby(["method", "n_pos"], as_index=False)["value"].mean()
    means["id"] = "auc:" + means["method"] + ":" + means["n_pos"].astype(str)
    compared = pd.concat([judged[["id", "value", "verdict", "origin"]], means])
    write_table(numbers, compared.astype({"n_pos": "Int64"}))
