"""The step that runs one simulation."""

from pkgutil import resolve_name

from rocarc.paper.records import Output, write_table
from rocarc.paper.simulations.distributions import Runs


def write_simulation(
    table: Output, *, function: str, seed: int, max_runs: int | None, count: int | None
) -> None:
    """Write the table that ``MODULE:FUNCTION`` in this folder gives."""
    simulate = resolve_name(f"{__package__}.{function}")
    write_table(table, simulate(Runs(seed, max_runs, count)))
