"""The files in which steps hand on their results, and a record of their environment."""

import json
import os
import platform
import re
import sys
from importlib.metadata import distributions
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias

if TYPE_CHECKING:
    import pandas as pd


# Marks a parameter of a step as a file to write. It gets its real name only on success.
Output: TypeAlias = Annotated[Path, "output"]
# The columns of tables that hold names.
_NAMES = ("class", "method", "baseline", "metric", "dataset")


def read_json(path: Path) -> Any:
    """Read a record."""
    return json.loads(path.read_bytes())


def write_json(path: Path, record: Any) -> None:
    """Write a record."""
    path.write_text(json.dumps(record, indent=2, ensure_ascii=False) + "\n", "utf-8")


def read_table(path: Path) -> "pd.DataFrame":
    """Read plain CSV back exactly. Whatever a user has called ``007`` or ``NA`` keeps its name."""
    # The steps that handle images have no pandas.
    import pandas as pd

    return pd.read_csv(path, converters=dict.fromkeys(_NAMES, str), float_precision="round_trip")


def write_table(path: Path, table: "pd.DataFrame") -> None:
    """Write a table."""
    table.to_csv(path, index=False, lineterminator="\n")


def describe_environment() -> dict[str, Any]:
    """Return the prefix, Python's and conda's packages in it, conda's builds and the machine."""
    records = Path(sys.prefix).glob("conda-meta/*-*-*.json")
    conda = sorted(path.stem.rsplit("-", 2) for path in records)
    packages = {name: version for name, version, _ in conda}
    packages |= {package.name.lower(): package.version for package in distributions()}
    return {
        "prefix": sys.prefix,
        "packages": dict(sorted(packages.items())),
        "builds": ["=".join(package) for package in conda],
        "hardware": describe_hardware(),
    }


def describe_hardware() -> dict[str, Any]:
    """Return the CPU, the cores, the memory and the operating system."""
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    return {
        "processor": model[1] if model else platform.processor(),
        "cores": os.cpu_count(),
        "memory_gib": round(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30, 1),
        "system": f"{platform.system()} {platform.machine()}",
    }
