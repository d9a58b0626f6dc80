import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime
from scipy.special import ndtr
from scipy.stats import norm

from benchmarks.cases import hard_case
from benchmarks.references import Problem, slsqp, violation
from rocarc.core import design, solver, working_set
from rocarc.core.arctan import area_weights, fit_arctan, two_step_path
from rocarc.core.moments import Moments
from rocarc.core.objective import ArctanLoss
from rocarc.paper.simulations.distributions import clipped_columns, labels

CASES = [
    "plain",
    "imbalance",
    "sorted",
    "heavy tails",
    "outliers",
    "rare indicators",
    "rare indicators with noise",
    "separable",
    "badly scaled",
    "collinear",
    "ties",
    "float32",
]


def fit_two_step(X, y, alpha):
    return next(two_step_path(X, y, [alpha]))


@pytest.mark.parametrize("alpha", [0, 0.01])
@pytest.mark.parametrize("name", CASES)
def test_both_solvers_reach_slsqps_objective(name, alpha):
    X, y = hard_case(name, 300)
    problem = Problem(X.astype(float), y, alpha)
    expected = problem.objective(slsqp(problem))
    for full in (True, False):
        solution = fit_arctan(X, y, alpha, full=full)
        angle = solution.scores(X)
        direct = (
            alpha / 2 * solution.coef @ solution.coef
            - np.sin(angle[y]).mean()
            - np.cos(angle[~y]).mean()
        )
        assert solution.converged
        assert violation(solution.scores(X)) < 1e-7
        assert direct == pytest.approx(expected, abs=1e-7)
        assert solution.objective == pytest.approx(direct, abs=1e-9)


@pytest.fixture
def small_samples(monkeypatch):
    """Makes 20,000 rows enough for the solver to take its coordinates from a sample."""
    monkeypatch.setattr(design, "_SAMPLE_ROWS_PER_COLUMN", 20)


@pytest.mark.parametrize("name", CASES)
def test_the_working_set_matches_the_full_solver_with_and_without_a_sample(
    name, monkeypatch, request
):
    X, y = hard_case(name, 20_000)
    expected = fit_arctan(X, y, 0.0, full=True).objective
    monkeypatch.delattr(solver, "interior_point")
    whole = fit_arctan(X, y, 0.0)
    request.getfixturevalue("small_samples")
    for solution in (whole, fit_arctan(X, y, 0.0)):
        assert solution.objective == pytest.approx(expected, abs=1e-8)
        assert violation(solution.scores(X)) < 1e-7


@pytest.mark.parametrize("name", ["plain", "one factor", "imbalance", "sorted", "separable"])
def test_a_large_fit_takes_moments_from_a_sample_alone(name, monkeypatch):
    X, y = hard_case(name, 50_000)
    X, sizes = X[:, :8], []
    monkeypatch.setattr(design, "Moments", lambda X, w: sizes.append(len(X)) or Moments(X, w))
    found = fit_arctan(X, y, 1e-3)
    assert max(sizes) <= len(X) / 8
    assert found.objective == pytest.approx(fit_arctan(X, y, 1e-3, full=True).objective, abs=1e-9)


@pytest.mark.usefixtures("small_samples")
def test_a_sample_that_missed_wild_rows_is_given_up_at_once():
    X, y = hard_case("outliers", 20_000)
    assert design.Design(X, y).sample
    assert fit_arctan(X, y, 0.0).n_iter <= 10


@pytest.mark.usefixtures("small_samples")
def test_a_sample_that_was_given_up_is_not_tried_again(monkeypatch):
    X, y = hard_case("outliers", 20_000)
    sampled = []

    def spy(basis, *rest):
        if len(basis.design.X) == len(X):
            sampled.append(basis.moments is not basis.design.moments)
        return working_set.working_set(basis, *rest)

    monkeypatch.setattr(solver, "working_set", spy)
    list(two_step_path(X, y, [1e-3, 0.0]))
    assert sampled == [True, False, False, False, False]


@pytest.mark.usefixtures("small_samples")
def test_step_two_with_a_sample_matches_the_full_solver():
    X, y = hard_case("plain", 20_000)
    rows = design.Design(X, y)
    weight = area_weights(fit_arctan(X, y, 0.01).scores(X).clip(0, np.pi / 2), y) * rows.mass
    expected = solver.Solver(rows, 0.01, full=True).solve(weight)[0]
    assert fit_two_step(X, y, 0.01).objective == pytest.approx(expected.objective, abs=1e-8)


def test_the_full_solver_stays_at_the_optimum_when_its_gap_is_spread_thin():
    X, y = hard_case("one factor", 20_000)
    # As little for each constraint as among a million rows, and no reason to stop.
    rows = design.Design(X, y)
    found = solver.Solver(rows, 1e-3, 1e-30, full=True, max_iter=100).solve(rows.mass)[0].objective
    assert found == pytest.approx(fit_arctan(X, y, 1e-3).objective, abs=1e-9)


def test_the_full_solver_takes_over_when_the_working_set_gives_up(monkeypatch):
    X, y = hard_case("plain", 600)
    expected = fit_arctan(X, y, 0.0).objective
    monkeypatch.setattr(working_set, "_MAX_ITER", 1)
    assert fit_arctan(X, y, 0.0).objective == pytest.approx(expected, abs=1e-9)


@given(
    st.integers(0, 10**6),
    st.integers(1, 30),
    st.integers(1, 30),
    st.integers(1, 12),
    st.sampled_from([0, 1e-3, 1]),
)
def test_small_random_problems_match_slsqp(seed, n_pos, n_neg, width, alpha):
    rng, y = np.random.default_rng(seed), labels(n_pos, n_neg)
    X = (rng.normal(size=(len(y), width)) + y[:, None]).round(int(rng.integers(0, 3)))
    problem, solution = Problem(X, y, alpha), fit_arctan(X, y, alpha)
    assert solution.converged
    assert violation(solution.scores(X)) < 1e-7
    assert solution.objective == pytest.approx(problem.objective(slsqp(problem)), abs=1e-7)
    assert -2 - 1e-12 <= solution.objective <= -np.sqrt(2) + 1e-9


def test_two_categories_give_the_arctangent_of_their_ratio():
    X, y = np.repeat([[0.0], [1], [0], [1]], [20, 80, 120, 80], axis=0), labels(100, 200)
    angles = fit_arctan(X, y, 0.0).scores(np.array([[0.0], [1]]))
    np.testing.assert_allclose(angles, np.arctan([0.2 / 0.6, 0.8 / 0.4]), atol=1e-5)


def test_columns_that_differ_by_a_ten_millionth_are_both_used():
    X, y = hard_case("plain", 400)
    near = X.copy()
    near[:, 1] = X[:, 0] + 1e-7 * X[:, 1]
    solution = fit_arctan(near, y, 0.0)
    assert solution.objective == pytest.approx(fit_arctan(X, y, 0.0).objective, abs=1e-7)
    assert violation(solution.scores(near)) < 1e-7


def test_warm_starts_change_no_answer():
    X, y = hard_case("plain", 1000)
    alphas = [1, 0.1, 0.01, 0]
    rows, warm = design.Design(X, y), None
    for alpha in alphas:
        warm = solver.Solver(rows, alpha).solve(rows.mass, warm)[0]
        assert warm.objective == pytest.approx(fit_arctan(X, y, alpha).objective, abs=1e-9)


def test_the_loss_has_the_derivatives_that_it_reports():
    rng = np.random.default_rng(0)
    loss, tilt = ArctanLoss(labels(3, 4), rng.random(7)), rng.uniform(-0.7, 0.7, 7)
    slope, curvature = loss.slope(tilt), loss.curvature(tilt)
    np.testing.assert_allclose(approx_fprime(tilt, loss.value), slope, atol=1e-6)
    np.testing.assert_allclose(approx_fprime(tilt, loss.slope), np.diag(curvature), atol=1e-6)
    np.testing.assert_allclose(loss.slope(tilt, dtype=np.float32), slope, rtol=0, atol=2e-7)


@given(st.lists(st.integers(0, 6), min_size=4, max_size=30), st.integers(1, 3))
def test_area_weights_follow_their_definition_with_ties(levels, n_pos):
    angle, y = np.array(levels) / 4, labels(n_pos, len(levels) - n_pos)

    def mid_cdf(sample):
        return ((sample < angle[:, None]) + (sample == angle[:, None]) / 2).mean(axis=1)

    expected = np.sin(angle + np.pi / 4) * np.abs(mid_cdf(angle[~y]) - mid_cdf(angle[y]))
    np.testing.assert_allclose(area_weights(angle, y), expected, atol=1e-12)


def test_area_weights_at_the_true_angle_give_the_maximal_auc():
    quantiles, y = norm.ppf((np.arange(5000) + 0.5) / 5000), labels(5000, 5000)
    angle = np.arctan(np.exp(2 * np.concatenate([quantiles + 1, quantiles - 1])))
    gain = area_weights(angle, y) * np.where(y, np.sin(angle), np.cos(angle))
    assert 0.5 + 2 * gain.mean() / np.sqrt(2) == pytest.approx(ndtr(np.sqrt(2)), abs=1e-4)


def test_step_two_solves_the_weighted_problem():
    X, y = hard_case("plain", 300)
    weight = area_weights(fit_arctan(X, y, 0.01).scores(X).clip(0, np.pi / 2), y)
    problem = Problem(X, y, 0.01, weight)
    assert fit_two_step(X, y, 0.01).objective == pytest.approx(
        problem.objective(slsqp(problem)), abs=1e-7
    )


def test_step_one_is_the_answer_when_every_weight_is_zero():
    X, y = np.tile(np.arange(5.0), 2)[:, None], labels(5, 5)
    assert fit_two_step(X, y, 0.0).objective == pytest.approx(-np.sqrt(2))


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_two_step_needs_under_half_the_datas_memory(dtype):
    X, y = clipped_columns(125_000, 125_000, seed=0)
    X = X.astype(dtype)
    tracemalloc.start()
    fit_two_step(X, y, 1e-3)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 2
