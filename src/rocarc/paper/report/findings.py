"""What a run found, in the sentences and the groups that the report and the manual share."""

from typing import Any, NamedTuple

import pandas as pd

from rocarc.paper.claims.catalogue import CLAIMS, DATA, PROOFS, SIMULATIONS, TIMING
from rocarc.paper.claims.judges import FAILS, HOLDS, INCONCLUSIVE

# Features leave little room if the difference of means comes this near the ceiling's AUC.
_LITTLE_ROOM = 0.01
_NOTES = {
    PROOFS: "These results are proved, so the checks test our code and our reading of them.",
    SIMULATIONS: "These rest on made-up distributions whose answers are known.",
    TIMING: "This rests on our solvers, on made-up rows, and on one machine.",
    DATA: "These are conditional on one set of features and one test split.",
}


class Group(NamedTuple):
    """The claims whose verdicts rest on one kind of evidence."""

    heading: str
    note: str
    claims: pd.DataFrame


def by_basis(claims: pd.DataFrame, data_title: str) -> list[Group]:
    """Group the rows of ``claims.csv`` by what their verdicts rest on."""
    headings = {
        PROOFS: "Checks of proved results",
        SIMULATIONS: "Simulations",
        TIMING: "Timing",
        DATA: data_title,
    }
    bases = claims["id"].map({claim.id: claim.basis for claim in CLAIMS})
    return [
        Group(title, _NOTES[basis], claims[bases == basis]) for basis, title in headings.items()
    ]


def findings(run: Any, values: pd.DataFrame, ceiling: pd.DataFrame) -> list[str]:
    """Return four sentences on a run, from its provenance, its values and its ceiling."""
    verdicts = values.dropna(subset="verdict").set_index("id")["verdict"]
    means = values.dropna(subset="n_pos").astype({"n_pos": int})
    aucs = means.pivot(index="method", columns="n_pos", values="value")
    return [
        _on_verdicts(verdicts),
        _on_data(run, verdicts),
        _on_figure_6(aucs),
        _on_room(aucs, ceiling["auc"].mean()),
    ]


def _on_verdicts(verdicts: pd.Series) -> str:
    counts = [f"{(verdicts == HOLDS).sum()} hold"]
    for verdict, one, several in ((FAILS, "fails", "fail"), (INCONCLUSIVE, "is", "are")):
        if names := verdicts.index[verdicts == verdict].tolist():
            verb = one if len(names) == 1 else several
            state = verb if verdict == FAILS else f"{verb} inconclusive"
            counts.append(f"{len(names)} {state} ({', '.join(names)})")
    listed = " and ".join(counts) if len(counts) < 3 else "{}, {} and {}".format(*counts)
    return f"Of {len(verdicts)} claims in or around Song Liu's paper (NeurIPS 2022), {listed}."


def _on_data(run: Any, verdicts: pd.Series) -> str:
    on_data = verdicts[[claim.id for claim in CLAIMS if claim.basis == DATA]]
    return (
        f"Only {len(on_data)} of them rest on {run['data']['title']} with "
        f"{run['backbone']['title']}, and {(on_data == HOLDS).sum()} of these hold; the others are "
        "checks of proved results, simulations and timings."
    )


def _on_figure_6(aucs: pd.DataFrame) -> str:
    most = aucs.columns[-1]
    auc = aucs[most]
    return (
        f"With {most} positives, the paper's two-step method reaches a mean AUC of "
        f"{auc['two_step']:.4f} and plain logistic regression {auc['logistic']:.4f}; once both are "
        f"tuned, they reach {auc['two_step_tuned']:.4f} and {auc['logistic_tuned']:.4f}."
    )


def _on_room(aucs: pd.DataFrame, ceiling: float) -> str:
    fewest = aucs.columns[0]
    simplest = aucs.loc["mean_difference", fewest]
    comparison = (
        f"mere difference of the class means reaches {simplest:.4f} from {fewest} positives, and a "
        f"linear fit to the whole training split {ceiling:.4f}."
    )
    if ceiling - simplest < _LITTLE_ROOM:
        return f"These features leave little room to tell good methods apart: the {comparison}"
    return f"For scale, the {comparison}"
