"""The format of the tables: plain CSV that reads back exactly."""

from pathlib import Path

import pandas as pd


def read_table(path: Path) -> pd.DataFrame:
    """Read a table. A class called ``007`` or ``NA`` keeps its name."""
    return pd.read_csv(path, converters={"class": str}, float_precision="round_trip")


def write_table(path: Path, table: pd.DataFrame) -> None:
    """Write a table."""
    table.to_csv(path, index=False, lineterminator="\n")
