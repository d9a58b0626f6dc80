"""Run the timing sweep."""

from rocarc.experiments.timing import sweep
from rocarc.steps.files import Output
from rocarc.steps.tables import write_table


def main(
    table: Output, *, timing_sizes: list[int], timing_repeats: int, timing_budget: float, seed: int
) -> None:
    """Write each fit's wall-clock time."""
    write_table(table, sweep(timing_sizes, timing_repeats, timing_budget, seed))
