"""The simulations. Each is a function in this folder, from ``Runs`` to ``tables/NAME.csv``.

A declaration is plain data, which the Snakefile reads without importing the function. No
simulation imports this file, so a new one reruns no other.
"""

from typing import NamedTuple


class Simulation(NamedTuple):
    """A simulation's ``MODULE:FUNCTION``, and its default number of runs if it is repeated.

    With fewer runs than that, a verdict is inconclusive.
    """

    function: str
    runs: int = 0


SIMULATIONS = {
    "divergence": Simulation("propositions:divergence"),
    "estimates": Simulation("estimates:estimates", runs=50),
    "tv_bounds": Simulation("propositions:tv_bounds"),
    "stationarity": Simulation("propositions:stationarity"),
    "roc_area": Simulation("propositions:roc_area"),
    "roc_hull": Simulation("propositions:roc_hull"),
    "convergence": Simulation("statements:convergence", runs=100),
    "log_ratio": Simulation("statements:log_ratio", runs=20),
    "arctan_ratio": Simulation("statements:arctan_ratio", runs=72),
    "averaged_ratio": Simulation("statements:averaged_ratio", runs=72),
    "coverage": Simulation("coverage:coverage", runs=400),
}
FULL_RUNS = {name: declared.runs for name, declared in SIMULATIONS.items() if declared.runs}
