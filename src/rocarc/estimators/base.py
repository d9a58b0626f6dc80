"""What the five estimators share: validation, the binary-classifier protocol, diagnostics."""

import warnings
from collections.abc import Callable, Sequence
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from rocarc.core.arrays import Bools, Floats, Integers, linear_scores
from rocarc.core.design import Design, Solution
from rocarc.core.extremes import Extremes
from rocarc.diagnostics import Diagnostic
from rocarc.errors import AssumptionWarning, InputError

_KEPT_TYPES = [np.float64, np.float32]
_FEW_ROWS = 100
# The square of a larger number would overflow.
_LARGEST_VALUE = 1e150


class BinaryScorer(ClassifierMixin, BaseEstimator):
    """A binary classifier whose score is linear in some features of the rows."""

    # The value of the fitted function at which the decision flips.
    _threshold: ClassVar[float] = 0.0

    tol: float
    max_iter: int

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit to ``X`` of shape (rows, columns) and binary ``y``. ``classes_[1]`` is positive.

        A row of weight k counts as k copies of it. The two classes still weigh the same.
        """
        rows, positive, weight = self._validated(X, y, sample_weight)
        design, _ = distinct_rows(rows, positive, weight)
        extremes = self._extremes(design)
        solution = self._solve_beside(design, extremes) if extremes else self._solve(design)
        if extremes and self._is_to_be_clipped(design, extremes, solution, self._solve):
            solution = self._solve(extremes.clipped(design))
        return self._keep(solution)

    def _extremes(self, design: Design) -> Extremes | None:
        """Return the limits of the columns, if the score is linear and some values lie beyond."""
        extremes = Extremes.of(design)
        if extremes and max(design.X.max(), -design.X.min()).item() > _LARGEST_VALUE:
            raise InputError(
                f"{self._farthest_column(extremes)} holds a number beyond {_LARGEST_VALUE:g}. "
                "If that stands for a missing value, impute it."
            )
        return extremes

    def _is_to_be_clipped(
        self,
        design: Design,
        extremes: Extremes,
        solution: Solution,
        solve: Callable[[Design], Solution],
    ) -> bool:
        """Warn if extreme values have spoilt the solution, and say whether to fit again."""
        name = type(self).__name__
        if lost := extremes.auc_lost(design, solution, solve):
            harm = f"flatten the fit of {name}, at a cost of about {lost:.2f} in AUC"
        elif extremes.are_wild and not solution.converged:
            harm = f"keep {name} from converging"
        else:
            return False
        column = self._farthest_column(extremes)
        cause = f"{column} has values far beyond the rest. A few extreme rows {harm}"
        if self._is_constrained:
            remedy = 'Clip or rank the columns, or use ArctanRatio(constraint="soft").'
            message = Diagnostic("flattened-fit", f"{cause}.", remedy)
        else:
            cause += ", so it is fitted with each column's extreme values clipped."
            message = Diagnostic("flattened-fit", cause, "Check those values.")
        warnings.warn(message, AssumptionWarning, stacklevel=3)
        return not self._is_constrained

    def _farthest_column(self, extremes: Extremes) -> str:
        position = int(extremes.reach.argmax())
        names = getattr(self, "feature_names_in_", None)
        return f"Column {position}" if names is None else f'Column "{names[position]}"'

    @property
    def _is_constrained(self) -> bool:
        """Whether it solves the paper's problem (8), to which it keeps on any data."""
        return False

    def _validated(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None
    ) -> tuple[Floats, Bools, Floats | None]:
        check_number("tol", self.tol, zero=False)
        check_count("max_iter", self.max_iter, least=1)
        rows, labels = validate_data(self, X, y, dtype=_KEPT_TYPES)
        self.classes_ = _two_classes(labels)
        positive = labels == self.classes_[1]
        return rows, positive, None if sample_weight is None else _weights(sample_weight, positive)

    def _keep(self, solution: Solution) -> Self:
        self.coef_, self.intercept_ = solution.coef, solution.intercept
        self.objective_, self.n_iter_ = solution.objective, solution.n_iter
        if not solution.converged:
            warnings.warn(
                f"{type(self).__name__} did not converge in {self.n_iter_} iterations. "
                "Raise max_iter, or alpha, which makes the problem easier.",
                ConvergenceWarning,
                stacklevel=3,
            )
        return self

    def decision_function(self, X: ArrayLike) -> Floats:
        """Return a score for each row, which is above zero where it is predicted positive."""
        check_is_fitted(self, "intercept_")
        rows = validate_data(self, X, dtype=_KEPT_TYPES, reset=False)
        return self._decision(rows)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Return the class with the higher density at each row, whatever the classes' sizes."""
        above = self.decision_function(X) > 0
        return self.classes_[above.astype(int)]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def _solve(self, design: Design) -> Solution:
        raise NotImplementedError

    def _solve_beside(self, design: Design, extremes: Extremes) -> Solution:
        """Solve the same problem as ``_solve``, for a solver that extreme values can stall."""
        return self._solve(design)

    def _decision(self, X: Floats) -> Floats:
        return linear_scores(X, self.coef_, self.intercept_ - self._threshold)


def distinct_rows(X: Floats, positive: Bools, weight: Floats | None) -> tuple[Design, Integers]:
    """Return the rows that count, and each input row's position among them, or -1.

    Among few rows, equal ones are merged. Copies and weights then give the very same problem,
    whereas among many they agree to the solver's tolerance.
    """
    if weight is None and len(X) > _FEW_ROWS:
        return Design(X, positive), np.arange(len(X))
    weight = np.ones(len(X)) if weight is None else weight
    kept = weight > 0
    position = np.full(len(X), -1)
    if np.count_nonzero(kept) > _FEW_ROWS:
        position[kept] = np.arange(np.count_nonzero(kept))
        return Design(X if kept.all() else X[kept], positive[kept], weight[kept]), position
    rows, inverse = np.unique(
        np.column_stack([X[kept], positive[kept]]), return_inverse=True, axis=0
    )
    position[kept] = inverse.ravel()
    return Design(
        rows[:, :-1], rows[:, -1] > 0, np.bincount(position[kept], weight[kept])
    ), position


def _weights(sample_weight: ArrayLike, positive: Bools) -> Floats:
    weight = np.asarray(sample_weight, dtype=np.float64)
    if weight.shape not in ((), positive.shape):
        raise InputError(f"sample_weight must have shape {positive.shape}, not {weight.shape}.")
    weight = np.broadcast_to(weight, positive.shape)
    if not (np.isfinite(weight) & (weight >= 0)).all():
        raise InputError("sample_weight must be finite, and not negative.")
    if not (weight[positive].any() and weight[~positive].any()):
        raise InputError("sample_weight must not be zero for a whole class.")
    return weight


def _two_classes(labels: NDArray[Any]) -> NDArray[Any]:
    if labels.dtype.kind not in "biu":
        check_classification_targets(labels)
    # Two comparisons cost a tenth of np.unique, which matters beside a fit of a few passes.
    pair = labels[[0, (labels != labels[0]).argmax()]]
    classes = np.unique(pair if ((labels == pair[0]) | (labels == pair[1])).all() else labels)
    if len(classes) > 2:
        raise InputError(
            f"Only binary classification is supported, but y has {len(classes)} classes."
        )
    if len(classes) < 2:
        (label,) = classes.tolist()
        empty = {0: "positive", -1: "positive", 1: "negative"}.get(label, "other")
        raise InputError(f"y has one class only, {label!r}: the {empty} class is empty.")
    return classes


def check_number(name: str, value: Any, *, zero: bool = True) -> float:
    """Return a parameter as a float, if it is finite and positive, or an allowed zero."""
    if not isinstance(value, Real) or not 0 <= float(value) < np.inf or not (zero or value):
        raise InputError(f"{name} must be a number {'≥' if zero else '>'} 0, not {value!r}.")
    return float(value)


def check_choice(name: str, value: Any, choices: tuple[str, ...]) -> None:
    """Refuse a parameter that is not one of these words."""
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")


def check_count(name: str, value: object, least: int = 2) -> None:
    """Refuse a parameter that is no whole number, or is below ``least``."""
    if not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number ≥ {least}, not {value!r}.")


def check_grid(name: str, values: Sequence[float], *, zero: bool) -> list[float]:
    """Return a grid's numbers, largest first.

    Ties then go to the smoother fit, and each solve warm-starts the next.
    """
    if np.ndim(values) != 1 or not len(values):
        raise InputError(f"{name} must be a list of at least one number, not {values!r}.")
    return sorted((check_number(f"Each of {name}", v, zero=zero) for v in values), reverse=True)
