"""The estimators that solve problem (8)."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_consistent_length, check_random_state, column_or_1d

from rocarc.core.arctan import both_steps
from rocarc.core.arrays import Bools, Floats, Integers
from rocarc.core.design import Design, Solution
from rocarc.core.extremes import Extremes
from rocarc.core.kernels import GaussianMap, choose_landmarks, median_distance
from rocarc.core.objective import MAX_TILT, angle_of, arc_length_of
from rocarc.core.search import Folds, candidate_weights, held_out_lengths
from rocarc.core.soft import fit_soft
from rocarc.core.solver import EXACT, MAX_ITER, Solver
from rocarc.core.tuning import stratified_folds
from rocarc.errors import InputError
from rocarc.estimators.base import (
    BinaryScorer,
    check_choice,
    check_count,
    check_grid,
    check_number,
    distinct_rows,
)

Seed: TypeAlias = int | np.random.RandomState | None


class _AngleModel(BinaryScorer):
    """An angle v that is linear in the rows, or in their Gaussian-kernel features."""

    _threshold = MAX_TILT
    _map: GaussianMap | None
    kernel: str
    n_landmarks: int
    random_state: Seed
    # Estimators that were pickled without these parameters find them here.
    constraint, tol, max_iter = "hard", EXACT, MAX_ITER

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Earlier releases stored the coefficients under their public name.
        super().__setstate__({"_coef" if key == "coef_" else key: state[key] for key in state})

    @property
    def coef_(self) -> Floats:
        """β, in the units of ``X``. A kernel fit has none, since its features are no columns."""
        if self._map is not None:
            raise AttributeError('coef_ is only available with kernel="linear".')
        return self._coef

    @coef_.setter
    def coef_(self, coef: Floats) -> None:
        self._coef = coef

    @property
    def _is_constrained(self) -> bool:
        return self.constraint == "hard"

    def _extremes(self, design: Design) -> Extremes | None:
        # A kernel's features are bounded.
        return super()._extremes(design) if self.kernel == "linear" else None

    def angle(self, X: ArrayLike) -> Floats:
        """Return the fitted v at each row, clipped to [0, π/2]."""
        return angle_of(self.decision_function(X))

    def arc_length(self, X: ArrayLike, y: ArrayLike) -> float:
        """Return mean₊ sin v + mean₋ cos v, whose mean on new rows is at most the arc length."""
        angle, labels = self.angle(X), column_or_1d(y)
        check_consistent_length(angle, labels)
        if set(labels.tolist()) != set(self.classes_.tolist()):
            raise InputError(f"y must hold both classes, {self.classes_.tolist()}, and no other.")
        return arc_length_of(angle, labels == self.classes_[1])

    def _decision(self, X: Floats) -> Floats:
        if self._map is None:
            return super()._decision(X)
        return self._map.scores(X, self._coef) + self.intercept_ - MAX_TILT

    def _landmarks(self, design: Design) -> tuple[Floats, Floats | None] | None:
        """Choose the kernel's landmarks, and return them with their weights."""
        check_choice("kernel", self.kernel, ("linear", "rbf"))
        check_choice("constraint", self.constraint, ("hard", "soft"))
        if self.kernel == "linear":
            return None
        check_count("n_landmarks", self.n_landmarks)
        rng = check_random_state(self.random_state)
        chosen = choose_landmarks(design.positive, self.n_landmarks, rng)
        rows = design.X[chosen].astype(np.float64)
        return rows, None if design.weight is None else design.weight[chosen]

    def _use(self, feature_map: GaussianMap | None, design: Design) -> Design:
        self._map = feature_map
        self.bandwidth_ = None if feature_map is None else feature_map.bandwidth
        if feature_map is None:
            return design
        return Design(feature_map.features(design.X), design.positive, design.weight)

    def _fit_angle(self, design: Design, alpha: float, start: Solution | None = None) -> Solution:
        if self.constraint == "soft":
            return fit_soft(design, alpha, start, self.tol, self.max_iter)
        return Solver(design, alpha, self.tol, max_iter=self.max_iter).solve(design.mass, start)[0]


class _FixedAngleModel(_AngleModel):
    """An angle model whose penalty and bandwidth are given."""

    def __init__(
        self,
        kernel: str = "linear",
        alpha: float = 1e-3,
        bandwidth: float | None = None,
        random_state: Seed = 0,
        *,
        n_landmarks: int = 500,
        tol: float = EXACT,
        max_iter: int = MAX_ITER,
    ) -> None:
        self.kernel = kernel
        self.alpha = alpha
        self.bandwidth = bandwidth
        self.random_state = random_state
        self.n_landmarks = n_landmarks
        self.tol = tol
        self.max_iter = max_iter

    def _features(self, design: Design) -> Design:
        check_number("alpha", self.alpha)
        if (found := self._landmarks(design)) is None:
            return self._use(None, design)
        landmarks, weight = found
        bandwidth = median_distance(landmarks, weight) if self.bandwidth is None else self.bandwidth
        bandwidth = check_number("bandwidth", bandwidth, zero=False)
        return self._use(GaussianMap.on(landmarks, bandwidth), design)


class ArctanRatio(_FixedAngleModel):
    """Estimate the angle atan(p₊(x)/p₋(x)) as v(x) = ⟨β, φ(x)⟩ + b, after the paper's problem (8).

    Minimises ``-mean₊ sin v - mean₋ cos v + α‖β‖²/2``, for v from 0 to π/2.
    ``decision_function`` is v - π/4, not clipped, so that new rows make no ties.

    If a few extreme values flatten a linear fit, it is made again with those values clipped, and a
    warning names their column. :class:`LogRatio` and :class:`PairwiseAUC` do the same.

    Parameters
    ----------
    kernel : {"linear", "rbf"}, default="linear"
        φ is the identity, or the feature map of exp(-‖x - x'‖²/2σ²).
    alpha : float, default=1e-3
        The ridge penalty, in the units of ``X``; zero is allowed. b is not penalised.
    bandwidth : float, optional
        σ. The default is the median distance between landmarks.
    random_state : int, RandomState or None, default=0
        Draws the landmarks.
    n_landmarks : int, default=500
        A kernel fit is exact up to this many rows, and uses Nyström features beyond.
    constraint : {"soft", "hard"}, default="soft"
        ``"soft"`` lets v leave its range, where a row's gain goes on straight on the wrong side and
        flat on the right one. ``"hard"`` is the paper's: it keeps v in range at every training row,
        and never clips a value. Both estimate the same angle.
    tol : float, default=5e-11
        The solver stops when it expects to lower the objective by less than this.
    max_iter : int, default=200
        The most iterations that the solver may take.

    Attributes
    ----------
    classes_ : ndarray of shape (2,)
        The negative and the positive label.
    coef_ : ndarray of shape (columns,)
        β, in the units of ``X``. Only a linear fit has it.
    intercept_ : float
        b.
    bandwidth_ : float or None
        The σ used.
    objective_ : float
        The minimised value.
    n_iter_ : int
        The solver's iterations.

    Examples
    --------
    >>> from sklearn.datasets import make_classification
    >>> from rocarc import ArctanRatio
    >>> X, y = make_classification(500, 5, class_sep=2, random_state=0)
    >>> model = ArctanRatio().fit(X[:300], y[:300])
    >>> model.score(X[300:], y[300:]) > 0.9
    True
    >>> 1.9 < model.arc_length(X[300:], y[300:]) < 2
    True
    """

    def __init__(
        self,
        kernel: str = "linear",
        alpha: float = 1e-3,
        bandwidth: float | None = None,
        random_state: Seed = 0,
        *,
        n_landmarks: int = 500,
        constraint: str = "soft",
        tol: float = EXACT,
        max_iter: int = MAX_ITER,
    ) -> None:
        super().__init__(
            kernel,
            alpha,
            bandwidth,
            random_state,
            n_landmarks=n_landmarks,
            tol=tol,
            max_iter=max_iter,
        )
        self.constraint = constraint

    def _solve(self, design: Design) -> Solution:
        return self._fit_angle(self._features(design), self.alpha)


class TwoStepAUC(_FixedAngleModel):
    """Maximise the AUC by the paper's two-step procedure.

    Step 1 is the hard :class:`ArctanRatio`. Step 2 solves the same problem with each row weighted
    by sin(v + π/4)·abs(F₋(v) - F₊(v)), where F₊ and F₋ are the distribution functions of step 1's
    angles. Parameters and attributes are :class:`ArctanRatio`'s, without ``constraint``, and
    describe step 2. ``max_iter`` limits each step, and ``n_iter_`` counts both. ``objective_``
    gives no bound on the AUC: use :func:`compare`.

    The paper's columns are bounded. A linear fit warns if a few extreme rows have flattened it.

    Examples
    --------
    >>> from sklearn.datasets import make_classification
    >>> from rocarc import TwoStepAUC
    >>> X, y = make_classification(500, 5, class_sep=2, random_state=0)
    >>> model = TwoStepAUC().fit(X[:300], y[:300])
    >>> model.score(X[300:], y[300:]) > 0.9
    True
    """

    def _solve(self, design: Design) -> Solution:
        features = self._features(design)
        return both_steps(Solver(features, self.alpha, self.tol, max_iter=self.max_iter))[1]


class ArctanRatioCV(_AngleModel):
    """Estimate the angle as :class:`ArctanRatio` does, and choose α and σ by cross-validation.

    Candidates are judged by the held-out mean₊ sin v + mean₋ cos v.

    Parameters
    ----------
    kernel : {"linear", "rbf"}, default="rbf"
        As in :class:`ArctanRatio`.
    random_state : int, RandomState or None, default=0
        Draws the folds and the landmarks.
    alphas : sequence of float, default=(1, 0.1, 0.01, 0.001, 0.0001)
        Candidates for the penalty.
    bandwidth_factors : sequence of float, default=(0.25, 0.5, 1, 2)
        Candidates for σ, as multiples of the median distance.
    cv : int, splitter or iterable of (train, test), default=5
        A number means stratified folds; fewer if a class has fewer rows.
    selection : {"best", "average"}, default="best"
        Keep the best candidate, or average the clipped angles of those that the held-out rows
        cannot tell from it, which is less noisy.
    n_landmarks, constraint, tol, max_iter
        As in :class:`ArctanRatio`. The fits to the folds stop earlier.

    Attributes
    ----------
    alpha_, bandwidth_ : float
        The best candidate's. The other attributes are :class:`ArctanRatio`'s, for that candidate
        refitted on all rows.

    Examples
    --------
    >>> from sklearn.datasets import make_classification
    >>> from rocarc import ArctanRatioCV
    >>> X, y = make_classification(500, 5, class_sep=2, random_state=0)
    >>> model = ArctanRatioCV(selection="average").fit(X[:300], y[:300])
    >>> model.score(X[300:], y[300:]) > 0.9
    True
    """

    selection = "best"
    # For an average: each bandwidth's map, and the weight and solution of each of its penalties.
    _members: Sequence[tuple[GaussianMap | None, list[tuple[float, Solution]]]] = ()

    def __init__(
        self,
        kernel: str = "rbf",
        random_state: Seed = 0,
        *,
        alphas: Sequence[float] = (1.0, 0.1, 0.01, 1e-3, 1e-4),
        bandwidth_factors: Sequence[float] = (0.25, 0.5, 1.0, 2.0),
        cv: Any = 5,
        n_landmarks: int = 500,
        constraint: str = "soft",
        selection: str = "best",
        tol: float = EXACT,
        max_iter: int = MAX_ITER,
    ) -> None:
        self.kernel = kernel
        self.random_state = random_state
        self.alphas = alphas
        self.bandwidth_factors = bandwidth_factors
        self.cv = cv
        self.n_landmarks = n_landmarks
        self.constraint = constraint
        self.selection = selection
        self.tol = tol
        self.max_iter = max_iter

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Fit as :meth:`ArctanRatio.fit` does. ``groups`` goes to the splitter."""
        rows, positive, weight = self._validated(X, y, sample_weight)
        check_choice("selection", self.selection, ("best", "average"))
        alphas = check_grid("alphas", self.alphas, zero=True)
        design, position = distinct_rows(rows, positive, weight)
        folds = _as_folds(
            self._splits(rows, positive, position >= 0, groups), design, position, weight
        )

        tuned_on = design
        if extremes := self._extremes(design):
            # The folds' fits are rough, and would stop before they had got past a wild value.
            tuned_on = design if self._is_constrained else extremes.clipped(design)
            solve = partial(self._fit_angle, alpha=min(alphas))
            if self._is_to_be_clipped(design, extremes, solve(design), solve):
                design = tuned_on

        # A map never sees a label, so one factorisation serves all folds and penalties.
        maps = self._candidate_maps(design)
        options = {"soft": self.constraint == "soft", "kernel": self.kernel == "rbf"}
        found = [held_out_lengths(self._use(m, tuned_on), folds, alphas, **options) for m in maps]
        lengths, errors = np.swapaxes(found, 0, 1)
        best_map, best_alpha = np.unravel_index(lengths.argmax(), lengths.shape)
        self.alpha_ = alphas[best_alpha]
        self._members = []
        if self.selection == "average":
            for feature_map, shares in zip(maps, candidate_weights(lengths, errors), strict=True):
                if shares.any():
                    fits = self._path(self._use(feature_map, design), alphas, shares)
                    self._members.append((feature_map, fits))
        best = self._fit_angle(self._use(maps[best_map], design), self.alpha_)
        settled = all(fit.converged for _, fits in self._members for _, fit in fits)
        return self._keep(replace(best, converged=best.converged and settled))

    def _splits(self, X: Floats, positive: Bools, counted: Bools, groups: Any) -> Iterable[Any]:
        if hasattr(self.cv, "split") and not isinstance(self.cv, str):
            return self.cv.split(X, self.classes_[positive.astype(int)], groups)
        if groups is not None:
            raise InputError("groups needs a splitter as cv, such as GroupKFold().")
        if isinstance(self.cv, Iterable) and not isinstance(self.cv, str):
            return self.cv
        check_count("cv", self.cv)
        if (smaller := int(np.bincount(positive[counted]).min())) < 2:
            raise InputError("Cross-validation needs at least 2 rows of each class, but one has 1.")
        rng = check_random_state(self.random_state)
        rows = np.flatnonzero(counted)
        fold = stratified_folds(positive[rows], min(self.cv, smaller), rng)
        return [(rows[fold != k], rows[fold == k]) for k in np.unique(fold)]

    def _candidate_maps(self, design: Design) -> Sequence[GaussianMap | None]:
        if (found := self._landmarks(design)) is None:
            return [None]
        factors = check_grid("bandwidth_factors", self.bandwidth_factors, zero=False)
        landmarks, weight = found
        median = median_distance(landmarks, weight)
        return [GaussianMap.on(landmarks, factor * median) for factor in factors]

    def _path(
        self, design: Design, alphas: list[float], shares: Floats
    ) -> list[tuple[float, Solution]]:
        fits, fit = [], None
        for k in np.flatnonzero(shares):
            fit = self._fit_angle(design, alphas[k], fit)
            fits.append((float(shares[k]), fit))
        return fits

    def _decision(self, X: Floats) -> Floats:
        if not self._members:
            return super()._decision(X)
        shares, parts = [], []
        for feature_map, fits in self._members:
            coefs = np.column_stack([fit.coef for _, fit in fits])
            scores = X @ coefs if feature_map is None else feature_map.scores(X, coefs)
            parts.append(scores + [fit.intercept - MAX_TILT for _, fit in fits])
            shares += [share for share, _ in fits]
        tilts = np.hstack(parts)
        # Where every member is out of range, the least excess keeps rows from tying.
        above = np.maximum(tilts.min(axis=1) - MAX_TILT, 0)
        below = np.minimum(tilts.max(axis=1) + MAX_TILT, 0)
        return tilts.clip(-MAX_TILT, MAX_TILT) @ shares + above + below


def _as_folds(
    splits: Iterable[Any], design: Design, position: Integers, weight: Floats | None
) -> Folds:
    """Turn splits of the input rows into weights on the design's rows."""
    weight = np.ones(len(position)) if weight is None else weight
    counts = [
        [
            np.bincount(position[rows] + 1, weight[rows], len(design.X) + 1)[1:]
            for rows in map(np.asarray, split)
        ]
        for split in splits
    ]
    if not counts:
        raise InputError("cv must give at least one split.")
    folds = Folds(*np.swapaxes(counts, 0, 1))
    for side in (design.positive, ~design.positive):
        if not (folds.train[:, side].any(axis=1).all() and folds.test[:, side].any()):
            raise InputError("cv must train on both classes in every split, and test both in some.")
    return folds
