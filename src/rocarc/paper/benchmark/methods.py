"""The built-in methods, and the pairs that are compared draw by draw.

A declaration is plain data. The Snakefile reads it without scikit-learn, and no fit imports this
file, so a new label or colour refits nothing.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import cycle
from typing import Any, NamedTuple

from rocarc.presentation.colours import (
    BLUE,
    BROWN,
    GREEN,
    GREY,
    INDIGO,
    ORANGE,
    PINK,
    RED,
    SKY,
    WINE,
)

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


class Timed(NamedTuple):
    """A line of Figure 7. Its time is projected to the next size by this ``power`` of n."""

    label: str
    classifier: str
    parameters: dict[str, Any]
    colour: str
    style: str
    power: int = 1


class Line(NamedTuple):
    """A line's name in the legend, its colour, and Matplotlib's code for its marker and dashes."""

    label: str
    colour: str
    style: str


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
    "logistic": Method("Logistic, unpenalised", "baselines:logistic", "baselines", RED, "^-"),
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
        "Logistic, tuned",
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
# The lines of Figure 6 on which the claims without tuning are judged.
UNPENALISED = ("two_step", "arctan", "pairwise_squared", "logistic")
_PAIRWISE = "rocarc.estimators.linear:PairwiseAUC"
TIMED = {
    "two_step": Timed("Two-step", "rocarc.estimators.arctan:TwoStepAUC", {}, BLUE, "o-"),
    "soft": Timed(
        "Soft fit", "rocarc.estimators.arctan:ArctanRatio", {"constraint": "soft"}, ORANGE, "D-"
    ),
    "pairwise_naive": Timed(
        "Pairwise, naive",
        _PAIRWISE,
        {"loss": "squared", "algorithm": "naive"},
        INDIGO,
        "p-",
        power=2,
    ),
    "pairwise_squared": Timed("Pairwise squared", _PAIRWISE, {"loss": "squared"}, GREEN, "s-"),
    "pairwise_hinge": Timed("Pairwise hinge", _PAIRWISE, {"loss": "squared_hinge"}, BROWN, "v-"),
    "logistic": Timed(
        "Logistic",
        "sklearn.linear_model:LogisticRegression",
        {"solver": "newton-cholesky"},
        RED,
        "^-",
    ),
}
_USER_STYLES = [(colour, f"{marker}-.") for marker in "P*X" for colour in (PINK, "black", WINE)]


def lines_of(
    ours: Mapping[str, Method | Timed],
    users: Iterable[str],
    labels: Mapping[str, str],
    colours: Mapping[str, str],
) -> dict[str, Line]:
    """Return a line for each of our methods and then of the user's, as labelled and coloured."""
    styles = {name: (method.label, method.colour, method.style) for name, method in ours.items()}
    styles |= {name: (name, *style) for name, style in zip(sorted(users), cycle(_USER_STYLES))}
    return {
        name: Line(labels.get(name, label), colours.get(name, colour), style)
        for name, (label, colour, style) in styles.items()
    }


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
