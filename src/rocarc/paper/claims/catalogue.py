"""The claims, each with its criterion and its judge.

A declaration is plain data, from which the Snakefile learns which tables the verdicts need.
"""

from dataclasses import dataclass
from typing import Any

# Whose claim it is. One that the appendix proves counts as stated there. The criteria are all ours.
ABSTRACT, STATED = "stated in the abstract", "stated in the appendix"
INFERRED, OURS = "inferred from the appendix", "ours"
# What a verdict rests on. Only the last involves the run's images or features.
PROOFS, SIMULATIONS, TIMING, DATA = "proofs", "simulations", "timing", "data"


@dataclass(frozen=True)
class Claim:
    """A claim, whose it is, what its verdict rests on, and the table that it is judged from.

    ``judge`` names a function in ``judges.py``, which gets that table and then ``arguments``.
    ``is_unpenalised`` marks a claim on fits that need many more rows than columns.
    """

    id: str
    origin: str
    basis: str
    claim: str
    criterion: str
    table: str
    judge: str
    arguments: tuple[Any, ...] = ()
    is_unpenalised: bool = False


CLAIMS = (
    Claim(
        "f_divergence",
        ABSTRACT,
        PROOFS,
        "The arc length is an f-divergence",
        "On discrete distributions, the curve's length, the divergence and the objective at the "
        "true angle agree within 1e-9",
        "divergence",
        "same_length",
    ),
    Claim(
        "arc_length",
        ABSTRACT,
        SIMULATIONS,
        "The fit estimates the arc length accurately",
        "At the largest n, the 95% interval of the mean error lies within ±0.01, for each of six "
        "pairs of distributions",
        "estimates",
        "estimated_length",
    ),
    Claim(
        "auc_bound",
        ABSTRACT,
        SIMULATIONS,
        "Two-step's objective is an approximate lower bound of the maximal AUC",
        "At the largest n, the 95% interval of its mean excess over the truth lies below 0.01, for "
        "each of the five pairs that differ",
        "estimates",
        "approximate_bound",
    ),
    Claim(
        "prop1",
        STATED,
        PROOFS,
        "The arc length lies between √2 and 2",
        "No violation over random discrete distributions",
        "tv_bounds",
        "arc_length_range",
    ),
    Claim(
        "prop2",
        STATED,
        PROOFS,
        "The paper's bounds on total variation hold",
        "No violation over the same distributions",
        "tv_bounds",
        "papers_tv_bounds",
    ),
    Claim(
        "sharp_tv",
        OURS,
        PROOFS,
        "Our bounds on total variation hold, and are never looser than the paper's",
        "No violation, and both ends are reached",
        "tv_bounds",
        "sharp_tv_bounds",
    ),
    Claim(
        "prop3",
        STATED,
        PROOFS,
        "The population gradient vanishes at the true angle",
        "Below 1e-6 by quadrature",
        "stationarity",
        "stationarity",
    ),
    Claim(
        "prop4",
        STATED,
        SIMULATIONS,
        "With the true angle well inside its range, the constraints stop binding",
        "Under 5% of runs have an active constraint at the largest n",
        "convergence",
        "inactive_constraints",
    ),
    Claim(
        "prop5",
        STATED,
        PROOFS,
        "The area formula gives the maximal AUC",
        "Within 1e-6 of the closed form",
        "roc_area",
        "area_formula",
    ),
    Claim(
        "prop6",
        STATED,
        PROOFS,
        "The optimal ROC curve is the longest concave one",
        "On discrete distributions, no random score's exact ROC hull is longer",
        "roc_hull",
        "longest_curve",
    ),
    Claim(
        "thm1",
        STATED,
        SIMULATIONS,
        "With α ∝ n^(-1/4), the error falls as n^(-β/4) or faster, where β is at most 1",
        "The 95% interval of the L² error's log-log slope is below -1/4, the best case",
        "convergence",
        "convergence_rate",
    ),
    Claim(
        "eq28",
        STATED,
        SIMULATIONS,
        "The log-ratio model recovers the log ratio",
        "Mean slope and intercept within 0.05 of the truth at n = 10,000",
        "log_ratio",
        "log_ratio",
    ),
    Claim(
        "fig8",
        STATED,
        SIMULATIONS,
        "The estimated angle is close to the truth, with little spread",
        "On [-2, 2], bias ≤ 0.1 and standard deviation ≤ 0.15",
        "arctan_ratio",
        "estimated_angle",
    ),
    Claim(
        "fig7",
        STATED,
        TIMING,
        "Two-step time grows more slowly than naive pairwise time",
        "Its log-log slope is lower by 0.5 or more, over the largest decade of n that both finish",
        "timing",
        "time_growth",
    ),
    Claim(
        "fig6_pairwise",
        INFERRED,
        DATA,
        "Two-step is as good as pairwise AUC maximisation, to within 0.005 of AUC",
        "The 95% interval of the paired AUC difference is above -0.005",
        "auc",
        "auc_difference",
        ("two_step", ["pairwise_squared"], -0.005),
        is_unpenalised=True,
    ),
    Claim(
        "fig6_logistic",
        INFERRED,
        DATA,
        "Two-step beats unpenalised logistic regression",
        "The 95% interval of the paired AUC difference is above 0",
        "auc",
        "auc_difference",
        ("two_step", ["logistic"], 0.0),
        is_unpenalised=True,
    ),
    Claim(
        "fig6_tuned",
        INFERRED,
        DATA,
        "Tuned two-step is as good as the tuned baselines, to within 0.005 of AUC",
        "The 95% interval of the paired AUC difference is above -0.005 against each",
        "auc",
        "auc_difference",
        ("two_step_tuned", ["pairwise_squared_tuned", "logistic_tuned"], -0.005),
    ),
)
# The tables that are judged, apart from Figure 6's.
JUDGED_SIMULATIONS = sorted({claim.table for claim in CLAIMS} - {"auc", "timing"})
