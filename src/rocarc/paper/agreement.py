"""Whether a run agrees with the reference run on the same data and settings."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rocarc.paper.records import Output, read_json, read_table, write_table

AGREES, DIFFERS, NOT_COMPARABLE = "agrees", "differs", "not comparable"
# The keys that change what is measured. The seed, device, precision and shards are not among them.
_DECISIVE = (
    "backbone",
    "image_size",
    "head",
    "head_epochs",
    "n_pos",
    "n_neg",
    "trials",
    "folds",
    "alphas",
    "max_runs",
)
# What a record means by lacking a key that came after it.
_IMPLIED = {"head": "paper"}
_TIMING = ("timing_sizes", "timing_repeats", "timing_budget")
_COLUMNS = ["id", "measured", "reference", "tolerance", "verdict"]


def write_agreement(values: Path, provenance: Path, references: Path, table: Output) -> None:
    """Where there is nothing to compare with, ``reference`` gives the reason."""
    run, ours = read_json(provenance), read_table(values).set_index("id")
    known = {path.parent: read_json(path) for path in sorted(references.glob("*/provenance.json"))}
    reason, expected = "none for these images or features", {}
    for folder, reference in known.items():
        if reference["data"]["sha256"] == run["data"]["sha256"]:
            reason = obstacle(run, reference, _DECISIVE)
            expected = {} if reason else _expectations(folder, run, reference)
    rows = [
        (name, *judge(row, expected.get(name, reason or "none for a method of your own")))
        for name, row in ours.iterrows()
    ]
    write_table(table, pd.DataFrame(rows, columns=_COLUMNS))


def obstacle(run: Any, reference: Any, keys: tuple[str, ...]) -> str:
    """Why two runs on the same images cannot be compared; or nothing."""
    for key in keys:
        own, theirs = ((_IMPLIED | record["configuration"])[key] for record in (run, reference))
        if sorted(own) != sorted(theirs) if isinstance(own, list) else own != theirs:
            return f"none with {key} = {own}; the reference has {theirs}"
    if run["backbone"]["weights_sha256"] != reference["backbone"]["weights_sha256"]:
        return "none for these weights"
    return ""


def judge(row: pd.Series, expected: pd.Series | str) -> tuple[Any, Any, float, str]:
    """What has a tolerance is compared by its value, and the rest by its verdict."""
    if isinstance(expected, str):
        return row["value"], expected, np.nan, NOT_COMPARABLE
    if np.isnan(tolerance := expected["tolerance"]):
        own, theirs = row["verdict"], expected["verdict"]
        return own, theirs, tolerance, AGREES if own == theirs else DIFFERS
    is_close = abs(row["value"] - expected["value"]) <= tolerance
    return row["value"], expected["value"], tolerance, AGREES if is_close else DIFFERS


def _expectations(folder: Path, run: Any, reference: Any) -> dict[str, pd.Series | str]:
    expected = dict(read_table(folder / "values.csv").set_index("id").iterrows())
    return expected | {"fig7": obstacle(run, reference, _TIMING) or expected["fig7"]}
