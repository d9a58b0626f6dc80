"""The step that runs one simulation."""

from pkgutil import resolve_name
from typing import Any

from rocarc.paper.jobs import loading
from rocarc.paper.records import Output, write_table
from rocarc.paper.simulations.distributions import Runs


def write_simulation(table: Output, *, function: str, **runs: Any) -> None:
    """Write the table that ``MODULE:FUNCTION`` in this folder gives for these ``Runs``."""
    with loading():
        simulate = resolve_name(f"{__package__}.{function}")
    write_table(table, simulate(Runs(**runs)))
