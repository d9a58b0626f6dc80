"""The confidence that a user asks for, and the significance level that follows from it."""

from dataclasses import dataclass
from numbers import Real
from typing import Any

from rocarc.errors import InputError


@dataclass(frozen=True)
class Level:
    """A confidence that holds jointly over so many comparisons."""

    confidence: Any
    comparisons: int = 1

    def __post_init__(self) -> None:
        value = self.confidence
        if not isinstance(value, Real) or not 0 < float(value) < 1:
            raise InputError(f"confidence must lie between 0 and 1, such as 0.95, not {value!r}.")

    @property
    def alpha(self) -> float:
        """The significance level of each comparison, by the union bound."""
        return (1 - float(self.confidence)) / self.comparisons
