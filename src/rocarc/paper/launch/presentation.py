"""The settings that say how results are shown, and how often a simulation is repeated."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rocarc.errors import InputError
from rocarc.paper.benchmark.methods import BUILT_IN, TIMED
from rocarc.paper.launch.comparisons import check_known
from rocarc.paper.simulations.catalogue import FULL_RUNS

# Snakemake replaces a module's whole entry `figures`, so a part of it is completed here.
_FIGURES: dict[str, Any] = {"width": 5.5, "style": None, "formats": ["pdf"], "colours": {}}


def checked_presentation(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Return ``labels`` with each method's own label as its default, ``figures`` and ``runs``."""
    labels, runs = settings["labels"] or {}, settings["runs"] or {}
    given = {key: value for key, value in (settings["figures"] or {}).items() if value}
    figures = _FIGURES | given
    methods = list(dict.fromkeys([*BUILT_IN, *TIMED, *settings["methods"]]))
    check_known("labels", labels, "method", methods)
    check_known("figures.colours", figures["colours"], "method", methods)
    check_known("runs", runs, "repeated simulation", FULL_RUNS)
    if figures["style"]:
        figures["style"] = os.path.expanduser(figures["style"])  # noqa: PTH111
        if not (style := Path(figures["style"])).is_file():
            raise InputError(f"Configuration key figures.style: {style.absolute()} is not a file.")
    own = {name: entry["label"] for name, entry in settings["methods"].items() if "label" in entry}
    return {"labels": own | labels, "figures": figures, "runs": runs}
