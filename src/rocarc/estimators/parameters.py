"""Checks of the estimators' parameters. Each error names the parameter."""

from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np

from rocarc.errors import InputError


def check_number(name: str, value: Any, *, zero: bool = True) -> float:
    """A finite parameter that is positive, or zero if that is allowed."""
    if not isinstance(value, Real) or not 0 <= float(value) < np.inf or not (zero or value):
        raise InputError(f"{name} must be a number {'≥' if zero else '>'} 0, not {value!r}.")
    return float(value)


def check_choice(name: str, value: Any, choices: tuple[str, ...]) -> None:
    """A parameter that is one of a few words."""
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")


def check_count(name: str, value: object) -> None:
    """A whole number, at least 2."""
    if not isinstance(value, Integral) or int(value) < 2:
        raise InputError(f"{name} must be a whole number ≥ 2, not {value!r}.")


def check_grid(name: str, values: Sequence[float], *, zero: bool) -> list[float]:
    """Largest first: ties go to the smoother fit, and each solve warm-starts the next."""
    if np.ndim(values) != 1 or not len(values):
        raise InputError(f"{name} must be a list of at least one number, not {values!r}.")
    return sorted((check_number(f"Each of {name}", v, zero=zero) for v in values), reverse=True)
