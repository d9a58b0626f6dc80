"""Figure 7's built-in methods."""

from typing import Any

from sklearn.linear_model import LogisticRegression

from rocarc.estimators.arctan import ArctanRatio, TwoStepAUC
from rocarc.estimators.linear import PairwiseAUC
from rocarc.paper.records import Output, write_table
from rocarc.paper.simulations.sweep import sweep


def write_timing(table: Output, **protocol: Any) -> None:
    """Write each fit's elapsed time."""
    methods = {
        "two_step": (TwoStepAUC().fit, 1),
        "soft": (ArctanRatio(constraint="soft").fit, 1),
        "pairwise_naive": (PairwiseAUC("squared", "naive").fit, 2),
        "pairwise_squared": (PairwiseAUC("squared").fit, 1),
        "pairwise_hinge": (PairwiseAUC("squared_hinge").fit, 1),
        "logistic": (LogisticRegression(solver="newton-cholesky").fit, 1),
    }
    write_table(table, sweep(methods, **protocol))
