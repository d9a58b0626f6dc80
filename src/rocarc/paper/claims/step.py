"""The step that judges every claim from a run's tables."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from rocarc.paper.benchmark.intervals import aucs_in, paired_differences
from rocarc.paper.claims import judges
from rocarc.paper.claims.catalogue import CLAIMS, Claim
from rocarc.paper.records import Output, read_table, write_table


def judge(claim: Claim, table: pd.DataFrame) -> judges.Judgement:
    """Judge one claim from its table."""
    return getattr(judges, claim.judge)(table, *claim.arguments)


def judge_all(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Return a table with one row for each claim."""
    records = []
    for claim in CLAIMS:
        description = {
            "id": claim.id,
            "origin": claim.origin,
            "basis": claim.basis,
            "claim": f"{claim.claim} ({claim.origin})",
            "criterion": claim.criterion,
        }
        records.append(description | judge(claim, tables[claim.table])._asdict())
    return pd.DataFrame(records)


def write_claims(
    values: Path,
    tables: list[Path],
    claims: Output,
    differences: Output,
    numbers: Output,
    *,
    contrasts: Sequence[Sequence[str]],
) -> None:
    """Write the verdicts, the paired AUC differences, and the numbers that runs compare.

    The user's contrasts reach no verdict.
    """
    aucs = aucs_in(read_table(values))
    judged = judge_all({"auc": aucs} | {path.stem: read_table(path) for path in tables})
    write_table(claims, judged[["id", "claim", "criterion", "measured", "verdict"]])
    write_table(differences, paired_differences(aucs, contrasts))
    means = aucs.groupby(["method", "n_pos"], as_index=False)["value"].mean()
    means["id"] = "auc:" + means["method"] + ":" + means["n_pos"].astype(str)
    compared = pd.concat([judged[["id", "value", "verdict", "origin"]], means])
    write_table(numbers, compared.astype({"n_pos": "Int64"}))
