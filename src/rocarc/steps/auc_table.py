"""Join the shards of Figure 6."""

from pathlib import Path

import pandas as pd

from rocarc.steps.files import Output
from rocarc.steps.tables import read_table, write_table


def main(parts: list[Path], table: Output) -> None:
    """Sort the rows, so that the table does not depend on the number of shards."""
    joined = pd.concat(part for part in map(read_table, parts) if len(part))
    write_table(table, joined.sort_values(["class", "n_pos", "trial", "method"]))
