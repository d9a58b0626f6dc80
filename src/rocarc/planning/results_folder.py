"""Check the settings against what a results folder already holds."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rocarc.data.class_sizes import check_class_sizes
from rocarc.errors import InputError


def check_results_folder(summary: Path, settings: Mapping[str, Any], stamp: str) -> None:
    """Refuse another data set's folder, and draws that its known classes cannot supply."""
    if not summary.exists():
        return
    known, data = json.loads(summary.read_bytes()), settings["data"]
    if Path(known["data"]).resolve() != Path(data).resolve():
        raise InputError(
            f"results/{settings['name']} holds results for {known['data']}, not {data}. Choose "
            f"another folder with --config name=NAME, or delete {summary} to overwrite this one."
        )
    # If the files have changed, the step that reads them again makes this check.
    if known["stamp"] == stamp:
        check_class_sizes(known["train"], max(settings["n_pos"]), settings["n_neg"])
