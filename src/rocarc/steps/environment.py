"""What a process can see of its software and hardware."""

import os
import platform
import re
import sys
from importlib.metadata import distributions
from pathlib import Path
from typing import Any


def describe_environment() -> dict[str, Any]:
    """The prefix, the packages in it (Python's and conda's), and the machine."""
    conda = (path.stem.rsplit("-", 2) for path in Path(sys.prefix).glob("conda-meta/*-*-*.json"))
    packages = {name: version for name, version, _ in conda}
    packages |= {package.name.lower(): package.version for package in distributions()}
    return {
        "prefix": sys.prefix,
        "packages": dict(sorted(packages.items())),
        "hardware": describe_hardware(),
    }


def describe_hardware() -> dict[str, Any]:
    """The processor, the cores, the memory and the operating system."""
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    return {
        "processor": model[1] if model else platform.processor(),
        "cores": os.cpu_count(),
        "memory_gib": round(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30, 1),
        "system": f"{platform.system()} {platform.machine()}",
    }
