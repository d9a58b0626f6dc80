"""Measurements as Markdown tables."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from benchmarks.race import Timed
from maintenance.markdown import markdown_table

Row: TypeAlias = dict[str, Any]


def row_of(name: str, timed: Timed, reference: float, quality: Callable[[Any], Row]) -> Row:
    """Return a method's time, that time relative to a reference, and its result's quality."""
    if np.isnan(timed.seconds):
        return {"method": name, "ms": timed.result}
    speed = {"ms": f"{1000 * timed.seconds:,.1f}", "relative": f"{timed.seconds / reference:.2f}"}
    return {"method": name, **speed, **quality(timed.result)}


def markdown(rows: list[Row]) -> str:
    """Return a table with every key that some row has."""
    keys = list(dict.fromkeys(key for row in rows for key in row))
    return markdown_table(keys, ([row.get(key, "") for key in keys] for row in rows))
