"""Figure 7's built-in methods."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any

from rocarc.paper.records import Output, write_table
from rocarc.paper.simulations.sweep import sweep


def write_timing(table: Output, *, methods: Mapping[str, Any], **protocol: Any) -> None:
    """Time each method, which is a class's address, its parameters and its power of n."""
    fits = {
        name: (resolve_name(address)(**parameters).fit, power)
        for name, (address, parameters, power) in methods.items()
    }
    write_table(table, sweep(fits, **protocol))
