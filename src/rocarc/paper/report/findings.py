"""What a run found, in the sentences and the groups that the report and the manual share."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import pandas as pd

from rocarc.paper.benchmark.intervals import errors_of
from rocarc.paper.benchmark.methods import label_of
from rocarc.paper.claims.catalogue import CLAIMS, DATA, PROOFS, SIMULATIONS, TIMING
from rocarc.paper.claims.judges import FAILS, HOLDS, INCONCLUSIVE

# Features leave little room if the difference of means comes this near the ceiling's AUC.
_LITTLE_ROOM = 0.01
# With more claims than this that do not hold, a sentence gives only their ids.
_MOST_TO_QUOTE = 2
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


def with_labels(claims: pd.DataFrame, labels: Mapping[str, str]) -> pd.DataFrame:
    """Give each baseline under ``measured`` its label."""

    def labelled(found: re.Match[str]) -> str:
        return f"against “{label_of(found[1], labels)}”"

    return claims.assign(
        measured=[re.sub(r"against (\w+)", labelled, m) for m in claims["measured"]]
    )


def findings(
    run: Any, values: pd.DataFrame, ceiling: pd.DataFrame, estimates: pd.DataFrame
) -> dict[str, str]:
    """Return a few plain sentences under each subject, from a run's provenance and tables."""
    verdicts = values.dropna(subset="verdict").set_index("id")["verdict"]
    aucs = mean_aucs(values)
    return {
        "The verdicts": _on_verdicts(run, verdicts),
        "The curve's length": _on_length(estimates),
        "The bound on the AUC": _on_bound(estimates),
        "Ranking from few examples": _on_figure_6(run, aucs),
        "The room for a better method": _on_room(aucs, ceiling["auc"].mean()),
    }


def limits_of_figure_6(values: pd.DataFrame) -> dict[str, str]:
    """Say what each of Figure 6's verdicts can and cannot show."""
    means = mean_aucs(values).mean(axis=1)
    (tuned,) = (claim for claim in CLAIMS if claim.id == "fig6_tuned")
    _, baselines, threshold = tuned.arguments
    lead = means["mean_difference"] - means[baselines].max()
    margin = "is so wide that even" if lead > threshold else "is narrow enough that"
    outcome = "lies within it" if lead > threshold else "lies outside it"
    return {
        "fig6_pairwise": "This compares two fits that have no penalty. It can show that two-step "
        f"loses less than {-threshold:g} of AUC to the pairwise fit, and not that either is a good "
        "choice.",
        "fig6_logistic": "The baseline is our choice, and has no penalty. Where a draw is "
        "separable, its stopping rule sets its result. So this cannot show that two-step beats "
        "logistic regression as it is normally used.",
        "fig6_tuned": "The verdict that tuned two-step is as good as the tuned baselines can rule "
        f"out a loss of more than {-threshold:g} of AUC, and cannot show that they are equal. For "
        f"these features, that margin {margin} the difference of the class means {outcome}, at "
        f"{lead:+z.4f} from the better baseline.",
    }


def mean_aucs(values: pd.DataFrame) -> pd.DataFrame:
    """Return Figure 6's means, with a row for each method and a column for each size."""
    means = values.dropna(subset="n_pos").astype({"n_pos": int})
    return means.pivot(index="method", columns="n_pos", values="value")


def _on_verdicts(run: Any, verdicts: pd.Series) -> str:
    words = {claim.id: claim.claim[0].lower() + claim.claim[1:] for claim in CLAIMS}
    n_holding = (verdicts == HOLDS).sum()
    sentences = [f"We test {len(verdicts)} claims in or around the paper, and {n_holding} hold."]
    sentences.append(_on_data(run, verdicts))
    for verdict, one, several in (
        (FAILS, "fails", "fail"),
        (INCONCLUSIVE, "is inconclusive", "are inconclusive"),
    ):
        names = verdicts.index[verdicts == verdict]
        if len(names) > _MOST_TO_QUOTE:
            sentences.append(f"Another {len(names)} {several}: {', '.join(names)}.")
        else:
            sentences += [f"The claim that “{words[name]}” {one} ({name})." for name in names]
    return " ".join(sentences)


def _on_data(run: Any, verdicts: pd.Series) -> str:
    on_data = verdicts[[claim.id for claim in CLAIMS if claim.basis == DATA]]
    n_holding = (on_data == HOLDS).sum()
    holding = {0: "none holds", 1: "one holds", len(on_data): "all of those hold"}
    return (
        f"Only {len(on_data)} of the claims are tested on {run['data']['title']}, and "
        f"{holding.get(n_holding, f'{n_holding} of those hold')}. The others are checks of proved "
        "results, simulations and timings."
    )


def _on_length(estimates: pd.DataFrame) -> str:
    errors = errors_of(estimates, "arc_length_estimate", "arc_length").groupby(level=0).mean()
    return (
        "The paper estimates the length of the best possible ROC curve. That length runs from 1.41 "
        "for equal distributions to 2 for those that never overlap. On simulated samples of "
        f"{estimates['n'].max():,} rows each, the estimate's mean error is at most "
        f"{errors.abs().max():.4f}."
    )


def _on_bound(estimates: pd.DataFrame) -> str:
    excess = errors_of(estimates[estimates["differs"]], "max_auc_estimate", "max_auc")
    largest = excess.groupby(level=0).mean().abs().max()
    return (
        "The paper's approximate lower bound on the best possible AUC is an estimate, and no "
        f"guarantee. Where the simulated distributions differ, its mean error is at most "
        f"{largest:.4f}, but it lies above the true value in {(excess > 0).mean():.0%} of the runs."
    )


def _on_figure_6(run: Any, aucs: pd.DataFrame) -> str:
    most = aucs.columns[-1]
    auc = aucs[most]
    return (
        f"The task is to tell one class of {run['data']['title']} from the rest, by a linear score "
        f"of fixed features, after seeing {most} examples of it. The paper's method, called "
        f"two-step, reaches a mean AUC of {auc['two_step']:.4f}. Logistic regression with no "
        f"penalty, whose result can depend on when its solver stops, reaches "
        f"{auc['logistic']:.4f}. With a tuned penalty, the two reach {auc['two_step_tuned']:.4f} "
        f"and {auc['logistic_tuned']:.4f}."
    )


def _on_room(aucs: pd.DataFrame, ceiling: float) -> str:
    fewest = aucs.columns[0]
    simplest = aucs.loc["mean_difference", fewest]
    comparison = (
        f"Simply scoring along the difference of the two classes' means reaches {simplest:.4f} "
        f"from {fewest} examples, and a linear fit to all the training rows {ceiling:.4f}."
    )
    if ceiling - simplest < _LITTLE_ROOM:
        return f"These features leave little room to tell good methods apart. {comparison}"
    return comparison
