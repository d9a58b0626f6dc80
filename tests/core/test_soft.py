import gc
import tracemalloc
import weakref

import numpy as np
import pytest
import scipy
from hypothesis import given
from hypothesis import strategies as st
from packaging.version import Version

from benchmarks.cases import hard_case
from benchmarks.references import Problem, trust_region
from rocarc.core import design
from rocarc.core.design import Design, balanced
from rocarc.core.kernels import GaussianMap
from rocarc.core.soft import fit_many, fit_soft, soft_gain
from rocarc.paper.simulations.distributions import exact, labels, random_discrete, unit_normals

CASES = ["plain", "imbalance", "heavy tails", "rare indicators", "separable", "badly scaled"]
needs_trust_region = pytest.mark.skipif(
    Version(scipy.__version__) < Version("1.17"), reason="SciPy's trust-exact can loop forever"
)


@needs_trust_region
@pytest.mark.parametrize("alpha", [0, 1e-3])
@pytest.mark.parametrize("n", [40, 600])
@pytest.mark.parametrize("name", [*CASES, "collinear", "ties", "float32"])
def test_the_objective_matches_a_trust_region_solver(name, n, alpha):
    X, y = hard_case(name, n)
    fit = fit_soft(Design(X, y), alpha)
    assert fit.converged
    assert fit.objective == pytest.approx(
        trust_region(Problem(X.astype(float), y, alpha)), abs=1e-8
    )


@pytest.mark.parametrize("name", [*CASES, "outliers"])
def test_starting_from_a_sample_changes_no_answer(name, monkeypatch):
    X, y = hard_case(name, 20_000)
    expected = fit_soft(Design(X, y), 1e-3).objective
    monkeypatch.setattr(design, "_SAMPLE_ROWS_PER_COLUMN", 20)
    assert fit_soft(Design(X, y), 1e-3).objective == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("name", [*CASES, "outliers"])
def test_a_first_hessian_from_some_rows_changes_no_answer(name, monkeypatch):
    X, y = hard_case(name, 5000)
    expected = fit_soft(Design(X, y), 1e-3).objective
    monkeypatch.setattr("rocarc.core.soft._SMALL", 0)
    monkeypatch.setattr("rocarc.core.soft._HESSIAN_ROWS_PER_COLUMN", 20)
    assert fit_soft(Design(X, y), 1e-3).objective == pytest.approx(expected, abs=1e-8)


def test_a_wild_row_on_its_own_side_does_not_steer_the_fit():
    X, y = unit_normals(200, np.random.default_rng(0))
    fits = []
    for X[0, 0] in (100, 1e9):
        fits.append(fit_soft(Design(X, y), 1e-3))
    assert fits[0].objective == pytest.approx(fits[1].objective, abs=1e-8)


@needs_trust_region
@given(st.integers(0, 10**6), st.integers(1, 30), st.integers(1, 12), st.sampled_from([0, 1e-3, 1]))
def test_small_weighted_problems_match_too(seed, n_pos, width, alpha):
    rng, y = np.random.default_rng(seed), labels(n_pos, 20)
    X = (rng.standard_t(2, (len(y), width)) + y[:, None]).round(int(rng.integers(0, 3)))
    counts = rng.integers(1, 4, len(y))
    fit = fit_soft(Design(X, y, counts.astype(float)), alpha)
    copies = Problem(X.repeat(counts, axis=0), y.repeat(counts), alpha)
    assert fit.converged
    assert fit.objective == pytest.approx(trust_region(copies), abs=1e-8)


@given(st.integers(0, 10**6))
def test_the_maximum_over_all_angles_is_the_arc_length(seed):
    p, q = (0.99 * law + 0.01 / len(law) for law in random_discrete(np.random.default_rng(seed)))
    atoms = Design(np.tile(np.eye(len(p)), (2, 1)), labels(len(p), len(q)), np.concatenate([p, q]))
    assert -fit_soft(atoms, 0.0).objective == pytest.approx(exact(p, q).arc_length, abs=1e-8)


def test_many_rough_fits_come_close_to_the_exact_ones():
    rng = np.random.default_rng(0)
    X, y = unit_normals(100, rng)
    features, weights = GaussianMap.on(X, 0.5).features(X), rng.random((3, 200)) < 0.8
    alphas = np.array([1, 0.01, 1e-4])
    coefs, intercepts = fit_many(Design(features, y), balanced(y, weights), alphas)
    for fold, k in np.ndindex(3, 3):
        part, coef = Design(features[weights[fold]], y[weights[fold]]), coefs[fold, k]
        angle = part.X @ coef + intercepts[fold, k]
        gain = part.mass @ soft_gain(np.where(part.positive, np.pi / 2 - angle, angle))
        assert 0 < alphas[k] * coef @ coef / 2 - gain - fit_soft(part, alphas[k]).objective < 3e-4


def test_extra_memory_is_under_half_of_the_data():
    X, y = hard_case("float32", 100_000)
    tracemalloc.start()
    fit_soft(Design(X, y), 1e-3)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 2


def test_a_fit_keeps_no_rows_alive_until_the_next_search_for_cycles():
    rng = np.random.default_rng(0)
    y = np.arange(200) < 100
    design = Design(rng.normal(3 * y[:, None], 1, (200, 5)), y)
    seen = weakref.ref(design)
    gc.disable()
    try:
        fit_soft(design, 1e-4)
        del design
        assert seen() is None
    finally:
        gc.enable()
