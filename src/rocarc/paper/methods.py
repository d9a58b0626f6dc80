"""The names of Figure 6's built-in methods, and the pairs that are compared draw by draw."""

from collections.abc import Iterable, Sequence

MEAN_DIFFERENCE = "mean_difference"
# Each method's name in figures.
LABELS = {
    "arctan": "Step 1 alone",
    "two_step": "Two-step",
    "pairwise_squared": "Pairwise squared",
    "logistic": "Logistic",
    "two_step_tuned": "Two-step, tuned",
    "pairwise_squared_tuned": "Pairwise squared, tuned",
    "logistic_tuned": "Logistic, balanced and tuned",
    "soft_tuned": "Soft fit, tuned",
    MEAN_DIFFERENCE: "Difference of means",
}
BUILT_IN = tuple(LABELS)
# The other built-in methods are our additions.
PAPERS_METHODS = ("two_step", "arctan", "pairwise_squared", "logistic")
_TUNED = ("two_step_tuned", "pairwise_squared_tuned", "logistic_tuned")
_PAPERS_PAIRS = (
    ("two_step", "pairwise_squared"),
    ("two_step", "logistic"),
    ("two_step_tuned", "pairwise_squared_tuned"),
    ("two_step_tuned", "logistic_tuned"),
)


def user_methods(methods: Iterable[str]) -> list[str]:
    """Return the methods that are not built in, in order of name."""
    return sorted(set(methods) - set(BUILT_IN))


def pairs_among(
    methods: Iterable[str], contrasts: Iterable[Sequence[str]] = ()
) -> list[tuple[str, str]]:
    """Return the pairs of a method and its baseline whose differences are reported.

    They are the paper's pairs, two-step against the difference of means, the soft fit and each of
    the user's methods against the three tuned methods, and the user's ``contrasts``.
    """
    present = set(methods)
    pairs = [*_PAPERS_PAIRS, ("two_step", MEAN_DIFFERENCE)]
    for method in ("soft_tuned", *user_methods(present)):
        pairs += [(method, baseline) for baseline in _TUNED]
    pairs += [(method, baseline) for method, baseline in contrasts]
    return [pair for pair in dict.fromkeys(pairs) if set(pair) <= present]


def metric_label(metric: str) -> str:
    """Return a metric's name for a reader."""
    return "AUC" if metric == "auc" else metric.replace("_", " ")
