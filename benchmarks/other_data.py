"""The hard ``ArctanRatio.fit`` on a million rows of other kinds, on one thread."""

import warnings
from collections.abc import Iterator

from sklearn.linear_model import LogisticRegression

from benchmarks.cases import hard_case
from benchmarks.race import race
from benchmarks.references import violation
from benchmarks.tables import Row
from rocarc import ArctanRatio
from rocarc.core.arctan import fit_arctan

_CASES = (
    "one factor",
    "imbalance",
    "sorted",
    "heavy tails",
    "rare indicators",
    "separable",
    "collinear",
)


def measure() -> Iterator[Row]:
    """Time beside the faster logistic regression, and the objective beside the full solver's."""
    for name in _CASES:
        yield _on(name)


def _on(name: str) -> Row:
    X, y = hard_case(name, 1_000_000)
    peers = ("lbfgs", "newton-cholesky")
    entrants = {
        "ours": lambda: ArctanRatio(constraint="hard").fit(X, y),
        **{peer: lambda peer=peer: LogisticRegression(solver=peer).fit(X, y) for peer in peers},
    }
    # A peer that stops without converging keeps its time, which favours it.
    with warnings.catch_warnings(action="ignore"):
        times = race(entrants, repeats=3)
    (seconds, model), faster = times["ours"], min(peers, key=lambda peer: times[peer].seconds)
    angles = X @ model.coef_ + model.intercept_
    full = fit_arctan(X, y, model.alpha, full=True)
    excess = f"{model.objective_ - full.objective:.0e}" if full.converged else "it did not converge"
    return {
        "data": name,
        "ms": f"{1000 * seconds:,.0f}",
        "passes": model.n_iter_,
        "faster logistic": faster,
        "relative": f"{seconds / times[faster].seconds:.2f}",
        "objective less full solver's": excess,
        "violation": f"{violation(angles):.0e}",
    }
