"""``rocarc reproduce``: hand over to the workflow's ``run`` script."""

import os
from pathlib import Path
from typing import NoReturn


def reproduce(snakemake_arguments: list[str], *, demo: bool) -> NoReturn:
    """A wheel carries the workflow inside the package, and a checkout has it at its root."""
    package = Path(__file__).parents[1]
    root = package / "_workflow" if (package / "_workflow").exists() else package.parents[1]
    command = "demo" if demo else "snakemake"
    os.execvp("bash", ["bash", str(root / "run"), command, *snakemake_arguments])
