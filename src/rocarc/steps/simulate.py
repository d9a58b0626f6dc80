"""Run one simulation."""

from importlib import import_module

from rocarc.experiments.runs import Runs
from rocarc.steps.files import Output
from rocarc.steps.tables import write_table


def main(simulation: str, table: Output, *, seed: int, max_runs: int | None) -> None:
    """The simulation is a module of ``experiments.simulations``."""
    module = import_module(f"rocarc.experiments.simulations.{simulation}")
    write_table(table, module.simulate(Runs(seed, max_runs)))
