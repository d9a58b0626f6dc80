"""The names that earlier releases wrote into pickles, so that stored results still open.

A pickle names each class by its module. What has moved or been renamed since is listed here, and
nowhere else.
"""

import sys
from collections.abc import Callable
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

# For each module of a release, where its classes are now.
_MOVED = {
    "rocarc.comparison.result": {
        name: f"rocarc.reporting.records:{name}"
        for name in ("Breakdown", "ColumnRole", "Examples", "Finding")
    },
    "rocarc.comparison.scoring.leans": {
        name: f"rocarc.comparison.scoring.target_encoding:{name}" for name in ("Bins", "_looked_up")
    },
    "rocarc.reading.hints": {
        "Hints": "rocarc.reading.options:ReadOptions",
        "Subsample": "rocarc.reading.options:Subsample",
    },
    "rocarc.reporting.audit": {
        name: f"rocarc.auditing.result:{name}" for name in ("Audit", "Evidence")
    },
    "rocarc.reporting.periods": {
        name: f"rocarc.monitoring.result:{name}" for name in ("Departure", "Period", "Periods")
    },
}
_RENAMED_FIELDS = {
    "gaps": "missing_shares",
    "hints": "options",
    "is_place": "is_dimension",
    "places": "dimensions",
}
# The key under which a frame from ``read_samples`` lists its embedding dimensions.
DIMENSIONS_KEY = "places"


def moved_names(module: str) -> Callable[[str], Any]:
    """Return a ``__getattr__`` that finds what a module once held."""

    def find(name: str) -> Any:
        if name not in _MOVED[module]:
            raise AttributeError(f"module {module!r} has no attribute {name!r}")
        return resolve_name(_MOVED[module][name])

    return find


def stand_in_for(*modules: str) -> None:
    """Make modules that are gone importable. Their package calls this, since it loads first."""
    for name in modules:
        stand_in = ModuleType(name)
        vars(stand_in)["__getattr__"] = moved_names(name)
        sys.modules[name] = stand_in


class Renamed:
    """The base of a class with a field that had another name in some release."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        for name, value in state.items():
            vars(self)[_RENAMED_FIELDS.get(name, name)] = value
