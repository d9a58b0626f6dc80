"""The names of Figure 6's built-in methods, and which are compared draw by draw."""

from collections.abc import Iterable, Sequence

BUILT_IN = (
    "arctan",
    "two_step",
    "pairwise_squared",
    "logistic",
    "two_step_tuned",
    "pairwise_squared_tuned",
    "logistic_tuned",
    "soft_tuned",
)
_TUNED = ("two_step_tuned", "pairwise_squared_tuned", "logistic_tuned")
_PAPERS_PAIRS = (
    ("two_step", "pairwise_squared"),
    ("two_step", "logistic"),
    ("two_step_tuned", "pairwise_squared_tuned"),
    ("two_step_tuned", "logistic_tuned"),
)


def users_own(methods: Iterable[str]) -> list[str]:
    """In order of name."""
    return sorted(set(methods) - set(BUILT_IN))


def pairs_among(
    methods: Iterable[str], contrasts: Iterable[Sequence[str]] = ()
) -> list[tuple[str, str]]:
    """A method and its baseline. Each one beyond the paper meets all three tuned methods."""
    present = set(methods)
    beyond = [(own, tuned) for own in ("soft_tuned", *users_own(present)) for tuned in _TUNED]
    chosen = [(method, baseline) for method, baseline in contrasts]
    pairs = dict.fromkeys([*_PAPERS_PAIRS, *beyond, *chosen])
    return [pair for pair in pairs if set(pair) <= present]
