"""Equation (28): the angle is atan exp(g), so that g estimates log p₊/p₋."""

from dataclasses import replace

import numpy as np
from scipy.special import expit, log_expit

from rocarc.core.arrays import Bools, Floats, class_masses
from rocarc.core.design import Basis
from rocarc.core.solution import Solution
from rocarc.core.unconstrained import minimise


def fit_log_ratio(basis: Basis) -> Solution:
    """The loss is not convex, so start from a consistent estimate that is."""
    start = minimise(basis, balanced_logistic)
    solution = minimise(basis, arc_loss, start)
    return replace(solution, n_iter=start.n_iter + solution.n_iter)


def arc_loss(scores: Floats, positive: Bools) -> tuple[float, Floats]:
    """-mean₊ sin v - mean₋ cos v, through sin v = √sigmoid(2g) and cos v = √sigmoid(-2g)."""
    sign = np.where(positive, 1.0, -1.0)
    gain = class_masses(positive) * np.exp(log_expit(2 * sign * scores) / 2)
    return -float(gain.sum()), -sign * gain * expit(-2 * sign * scores)


def balanced_logistic(scores: Floats, positive: Bools) -> tuple[float, Floats]:
    """The logistic loss, as the sum of its two class means."""
    sign, mass = np.where(positive, 1.0, -1.0), class_masses(positive)
    return -float(mass @ log_expit(sign * scores)), -sign * mass * expit(-sign * scores)
