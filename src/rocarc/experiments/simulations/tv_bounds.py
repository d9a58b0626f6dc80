"""Propositions 1 and 2, and the sharp bounds, on discrete laws where all is exact."""

import numpy as np
import pandas as pd

from rocarc.core.total_variation import tv_bounds
from rocarc.experiments.laws import exact, random_discrete
from rocarc.experiments.runs import Runs

_RANDOM_LAWS = 3000


def simulate(runs: Runs) -> pd.DataFrame:
    """Random laws, and the two families that should reach the sharp bounds."""
    rng = np.random.default_rng(runs.seed)
    laws = [("random", *random_discrete(rng)) for _ in range(_RANDOM_LAWS)]
    for tv in np.linspace(0, 1, 101):
        common, coin = np.array([tv, 1 - tv, 0]), np.array([1 + tv, 1 - tv]) / 2
        laws += [("common_part", common, common[::-1]), ("mirrored_coins", coin, coin[::-1])]
    table = pd.DataFrame([{"family": family, **exact(p, q)._asdict()} for family, p, q in laws])
    # Clipped here, so that a length out of range reaches its judge and does not stop the run.
    length = table["arc_length"].clip(np.sqrt(2), 2)
    table["paper_lower"], table["paper_upper"] = tv_bounds(length, "paper")
    table["sharp_lower"], table["sharp_upper"] = tv_bounds(length, "sharp")
    return table
