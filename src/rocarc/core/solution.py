"""What every solver returns."""

from dataclasses import dataclass

from rocarc.core.arrays import Floats, linear_scores


@dataclass(frozen=True)
class Solution:
    """A linear function, in the units of the data, and how its solve went."""

    coef: Floats
    intercept: float
    objective: float
    n_iter: int
    converged: bool

    def scores(self, X: Floats) -> Floats:
        """The function's value at each row."""
        return linear_scores(X, self.coef, self.intercept)
