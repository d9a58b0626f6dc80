"""The built-in methods, and the pairs that are compared draw by draw.

A declaration is plain data. The Snakefile reads it without scikit-learn, and no fit imports this
file, so a new label or colour refits nothing.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from rocarc.presentation.colours import BLUE, GREEN, GREY, ORANGE, RED, SKY

_TUNED = ("two_step_tuned", "pairwise_squared_tuned", "logistic_tuned")


class Method(NamedTuple):
    """A built-in method.

    ``function`` is ``MODULE:FUNCTION`` in this folder, and turns a ``Draw`` into a ``Fit``. It runs
    in ``envs/ENVIRONMENT.yaml``. ``style`` is Matplotlib's code for a marker and dashes. The
    method's paired difference is reported against each of ``baselines``.
    """

    label: str
    function: str
    environment: str
    colour: str
    style: str
    is_tuned: bool = False
    baselines: tuple[str, ...] = ()


BUILT_IN = {
    "arctan": Method("Step 1 alone", "arctan:first_step", "fit", SKY, "v-"),
    "two_step": Method(
        "Two-step",
        "arctan:two_step",
        "fit",
        BLUE,
        "o-",
        baselines=("pairwise_squared", "logistic", "mean_difference"),
    ),
    "pairwise_squared": Method("Pairwise squared", "baselines:pairwise", "baselines", GREEN, "s-"),
    "logistic": Method("Logistic", "baselines:logistic", "baselines", RED, "^-"),
    "two_step_tuned": Method(
        "Two-step, tuned",
        "arctan:two_step_tuned",
        "fit",
        BLUE,
        "o--",
        is_tuned=True,
        baselines=_TUNED[1:],
    ),
    "pairwise_squared_tuned": Method(
        "Pairwise squared, tuned",
        "baselines:pairwise_tuned",
        "baselines",
        GREEN,
        "s--",
        is_tuned=True,
    ),
    "logistic_tuned": Method(
        "Logistic, balanced and tuned",
        "baselines:logistic_tuned",
        "baselines",
        RED,
        "^--",
        is_tuned=True,
    ),
    "soft_tuned": Method(
        "Soft fit, tuned",
        "arctan:soft_tuned",
        "fit",
        ORANGE,
        "D--",
        is_tuned=True,
        baselines=_TUNED,
    ),
    "mean_difference": Method(
        "Difference of means", "baselines:mean_difference", "baselines", GREY, "x-"
    ),
}
# The other built-in methods are our additions.
PAPERS_METHODS = ("two_step", "arctan", "pairwise_squared", "logistic")


def label_of(method: str, labels: Mapping[str, str]) -> str:
    """Return a method's name for a reader. ``labels`` holds those that the user has given."""
    return labels.get(method, BUILT_IN[method].label if method in BUILT_IN else method)


def user_methods(methods: Iterable[str]) -> list[str]:
    """Return the methods that are not built in, in order of name."""
    return sorted(set(methods) - set(BUILT_IN))


def pairs_among(
    methods: Iterable[str], contrasts: Iterable[Sequence[str]] = ()
) -> list[tuple[str, str]]:
    """Return the pairs of a method and its baseline whose differences are reported.

    They are the declared pairs, each of the user's methods against the three tuned methods, and
    the user's ``contrasts``.
    """
    present = set(methods)
    pairs = [(name, baseline) for name, method in BUILT_IN.items() for baseline in method.baselines]
    pairs += [(name, baseline) for name in user_methods(present) for baseline in _TUNED]
    pairs += [(method, baseline) for method, baseline in contrasts]
    return [pair for pair in dict.fromkeys(pairs) if set(pair) <= present]


def metric_label(metric: str) -> str:
    """Return a metric's name for a reader."""
    return "AUC" if metric == "auc" else metric.replace("_", " ")
