"""The estimators without constraints."""

from rocarc.core.design import Basis, Design, Solution
from rocarc.core.extremes import Extremes
from rocarc.core.pairwise import PAIR_LOSSES, fit_pairwise
from rocarc.core.unconstrained import USUAL, Stop, fit_log_ratio
from rocarc.estimators.base import BinaryScorer, check_choice, check_number


class _SmoothModel(BinaryScorer):
    """A model without constraints. An older pickle that lacks these parameters finds them here."""

    alpha: float
    tol, max_iter = USUAL

    def _solve(self, design: Design) -> Solution:
        return self._descend(design.basis(check_number("alpha", self.alpha)), None)

    def _solve_beside(self, design: Design, extremes: Extremes) -> Solution:
        """Solve again from the clipped rows' solution, in their coordinates, and keep the better.

        In coordinates that a wild value has scaled, the gradient vanishes long before the optimum.
        """
        solution = self._solve(design)
        if not extremes.are_wild:
            return solution
        clipped = extremes.clipped(design)
        second = self._descend(design.basis(self.alpha, clipped.moments), self._solve(clipped))
        return second if second.converged and second.objective < solution.objective else solution

    def _descend(self, basis: Basis, start: Solution | None) -> Solution:
        raise NotImplementedError


class LogRatio(_SmoothModel):
    """Estimate log p₊(x)/p₋(x) as g(x) = ⟨β, x⟩ + b, by the paper's equation (28).

    Minimises ``-mean₊ sin v - mean₋ cos v + α‖β‖²/2`` with v = atan exp g, starting from
    class-balanced logistic regression. ``decision_function`` is g.

    Parameters
    ----------
    alpha : float, default=1e-4
        The ridge penalty. At zero, separable classes have no finite optimum, and the fit stops
        where the gradient has vanished.
    tol : float, default=1e-7
        The largest gradient that counts as zero, in whitened coordinates.
    max_iter : int, default=1000
        For each run of L-BFGS.

    Attributes
    ----------
    classes_, coef_, intercept_, objective_, n_iter_
        As in :class:`ArctanRatio`.

    Examples
    --------
    >>> from sklearn.datasets import make_classification
    >>> from rocarc import LogRatio
    >>> X, y = make_classification(500, 5, class_sep=2, random_state=0)
    >>> model = LogRatio().fit(X[:300], y[:300])
    >>> model.score(X[300:], y[300:]) > 0.9
    True
    """

    def __init__(self, alpha: float = 1e-4, *, tol: float = 1e-7, max_iter: int = 1000) -> None:
        self.alpha = alpha
        self.tol = tol
        self.max_iter = max_iter

    def _descend(self, basis: Basis, start: Solution | None) -> Solution:
        return fit_log_ratio(basis, Stop(self.tol, self.max_iter), start)


class PairwiseAUC(_SmoothModel):
    """Maximise the AUC of a linear score through a loss on pairs.

    Minimises the mean of ``loss(⟨β, x⁺ - x⁻⟩)`` over all pairs, plus ``α‖β‖²/2``. The intercept
    puts zero midway between the classes' mean scores.

    Parameters
    ----------
    loss : {"squared", "squared_hinge", "logistic"}, default="squared"
        (1 - z)², max(0, 1 - z)² or log(1 + exp(-z)).
    algorithm : {"auto", "naive"}, default="auto"
        ``"naive"`` visits every pair. ``"auto"`` takes O(n) for the squared loss and
        O(n log n) for the squared hinge; the logistic loss has no such shortcut.
    alpha : float, default=1e-3
        The ridge penalty; zero is allowed.
    tol : float, default=1e-7
        The largest gradient that counts as zero, in whitened coordinates.
    max_iter : int, default=1000
        For each run of L-BFGS.

    Attributes
    ----------
    classes_, coef_, intercept_, objective_, n_iter_
        As in :class:`ArctanRatio`.

    Examples
    --------
    >>> from sklearn.datasets import make_classification
    >>> from rocarc import PairwiseAUC
    >>> X, y = make_classification(500, 5, class_sep=2, random_state=0)
    >>> model = PairwiseAUC("squared_hinge").fit(X[:300], y[:300])
    >>> model.score(X[300:], y[300:]) > 0.9
    True
    """

    def __init__(
        self,
        loss: str = "squared",
        algorithm: str = "auto",
        alpha: float = 1e-3,
        *,
        tol: float = 1e-7,
        max_iter: int = 1000,
    ) -> None:
        self.loss = loss
        self.algorithm = algorithm
        self.alpha = alpha
        self.tol = tol
        self.max_iter = max_iter

    def _solve_beside(self, design: Design, extremes: Extremes) -> Solution:
        # No row escapes the squared loss, so all rows' own coordinates are the right ones for it.
        if self.loss == "squared":
            return self._solve(design)
        return super()._solve_beside(design, extremes)

    def _descend(self, basis: Basis, start: Solution | None) -> Solution:
        check_choice("loss", self.loss, tuple(PAIR_LOSSES))
        check_choice("algorithm", self.algorithm, ("auto", "naive"))
        naive, stop = self.algorithm == "naive", Stop(self.tol, self.max_iter)
        return fit_pairwise(basis, self.loss, naive=naive, stop=stop, start=start)
