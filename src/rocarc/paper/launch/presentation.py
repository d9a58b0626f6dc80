"""The settings that say how results are shown, and how often a simulation is repeated."""

from collections.abc import Mapping
from typing import Any


def checked_presentation(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Return ``labels`` with each method's own label as its default, ``figures`` and ``runs``."""
    own = {name: entry["label"] for name, entry in settings["methods"].items() if "label" in entry}
    return {
        "labels": own | (settings["labels"] or {}),
        "figures": settings["figures"] or {},
        "runs": settings["runs"] or {},
    }
