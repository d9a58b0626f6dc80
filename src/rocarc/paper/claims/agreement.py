"""Whether a run agrees with the reference run on the same data and settings."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rocarc.paper.claims.catalogue import CLAIMS
from rocarc.paper.claims.judges import INCONCLUSIVE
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
_TIMING_CLAIM = "fig7"
_TIMING = ("timing_sizes", "timing_repeats", "timing_budget")
_COLUMNS = ["id", "measured", "reference", "tolerance", "verdict"]


def write_agreement(
    numbers: Path, provenance: Path, table: Output, *, references: str, sha256: str
) -> None:
    """Write a row for each value. Where it has no counterpart, ``reference`` gives the reason.

    ``sha256`` is the hash of the folder of ``references``, so that a new one reruns this step.
    """
    run = read_json(provenance)
    reason, expected = _expectations(run, Path(references))
    rows = []
    for name, row in read_table(numbers).set_index("id").iterrows():
        is_users = row["method"] in run["configuration"].get("methods", ())
        counterpart = "none for a method of your own" if is_users else expected.get(name, reason)
        rows.append((name, *judge(row, counterpart)))
    write_table(table, pd.DataFrame(rows, columns=_COLUMNS))


def obstacle(run: Any, reference: Any, keys: tuple[str, ...]) -> str:
    """Return why two runs on the same images cannot be compared, or an empty text."""
    for key in keys:
        ours, theirs = (record["configuration"].get(key) for record in (run, reference))
        is_same = sorted(ours) == sorted(theirs) if isinstance(ours, list) else ours == theirs
        if not is_same:
            return f"none with {key} = {ours}; the reference has {theirs}"
    if run["backbone"]["weights_sha256"] != reference["backbone"]["weights_sha256"]:
        return "none for these weights"
    return ""


def judge(row: pd.Series, expected: pd.Series | str) -> tuple[Any, Any, float, str]:
    """Compare a row by its value if it has a tolerance, and otherwise by its verdict."""
    if isinstance(expected, str):
        return row["value"], expected, np.nan, NOT_COMPARABLE
    if np.isnan(tolerance := expected["tolerance"]):
        verdicts = (row["verdict"], expected["verdict"])
        # A busy machine widens the timing claim's interval, which contradicts nothing.
        is_undecided = row.name == _TIMING_CLAIM and INCONCLUSIVE in verdicts
        is_same = verdicts[0] == verdicts[1] or is_undecided
        return *verdicts, tolerance, AGREES if is_same else DIFFERS
    is_close = abs(row["value"] - expected["value"]) <= tolerance
    return row["value"], expected["value"], tolerance, AGREES if is_close else DIFFERS


def _expectations(run: Any, references: Path) -> tuple[str, dict[str, pd.Series | str]]:
    """Return the reason to give for a row without a counterpart, and the reference's rows."""
    recorded_runs = {
        path.parent: read_json(path) for path in sorted(references.glob("*/provenance.json"))
    }
    folders = [
        f for f, other in recorded_runs.items() if other["data"]["sha256"] == run["data"]["sha256"]
    ]
    if not folders:
        return "none for these images or features", {}
    backbone = run["backbone"]["name"]
    folder = max(folders, key=lambda f: recorded_runs[f]["backbone"]["name"] == backbone)
    if reason := obstacle(run, recorded_runs[folder], _DECISIVE):
        return reason, {}
    expected = dict(read_table(folder / "values.csv").set_index("id").iterrows())
    if reason := obstacle(run, recorded_runs[folder], _TIMING):
        expected[_TIMING_CLAIM] = reason
    for claim in CLAIMS:
        if count := run["configuration"].get("runs", {}).get(claim.table):
            expected[claim.id] = f"none with {count} runs of {claim.table}"
    return "none for this row", expected
