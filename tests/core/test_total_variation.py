import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from rocarc import tv_bounds
from rocarc.paper.simulations.distributions import Scenario, exact, random_discrete, shifted_normals

# Shift; arc length, maximal AUC, total variation; the paper's lower bound and the sharp bounds.
REFERENCE = [
    (0, 1.41421356, 0.5, 0, 0, 0, 0),
    (0.5, 1.45444703, 0.63816320, 0.19741265, 0.03675853, 0.06868283, 0.24022507),
    (1, 1.54646934, 0.76024994, 0.38292492, 0.12545010, 0.22577473, 0.44247452),
    (2, 1.74982296, 0.92135040, 0.68268949, 0.35632224, 0.57292107, 0.72865643),
    (3, 1.89154467, 0.98305257, 0.86638560, 0.57877132, 0.81485518, 0.88824019),
]


@pytest.mark.parametrize("row", REFERENCE)
def test_reference_values_for_shifted_normals(row):
    truth = exact(*shifted_normals(row[0])[1:])
    found = [*truth, tv_bounds(truth.arc_length, "paper")[0], *tv_bounds(truth.arc_length)]
    np.testing.assert_allclose(found, row[1:], rtol=0, atol=1e-7)


def test_reference_values_for_a_change_of_scale():
    truth = Scenario(stats.norm(), stats.norm(0, 2)).truth()
    np.testing.assert_allclose(truth, [1.51616653, 0.70483276, 0.32267457], rtol=0, atol=1e-7)


@given(st.floats(np.sqrt(2), 2))
def test_the_papers_lower_bound_is_the_maximum_over_a(length):
    a = np.linspace(1e-6, 1, 200_001)
    candidates = 2 / np.pi * ((length - 2 * np.sqrt(1 - a**2)) / a + np.arccos(a) - np.arcsin(a))
    assert tv_bounds(length, "paper")[0] == pytest.approx(candidates.max(), abs=1e-5)


@given(st.integers(0, 10**6))
def test_the_sharp_bounds_hold_inside_the_papers(seed):
    truth = exact(*random_discrete(np.random.default_rng(seed)))
    sharp, paper = tv_bounds(truth.arc_length), tv_bounds(truth.arc_length, "paper")
    assert np.diff([paper[0], sharp[0], truth.tv, sharp[1], paper[1]]).min() > -1e-7


def test_round_off_is_clipped_and_nonsense_refused():
    assert tv_bounds(np.sqrt(2) - 1e-12) == (0, 0)
    assert tv_bounds(2 + 1e-12) == pytest.approx((1, 1))
    for length in (1.0, 2.1, np.nan):
        with pytest.raises(ValueError, match="arc length lies in"):
            tv_bounds(length)
    with pytest.raises(ValueError, match="'sharp' or 'paper'"):
        tv_bounds(1.5, "best")
