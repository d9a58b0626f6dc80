"""Record what made the results."""

import shutil
import subprocess
from pathlib import Path
from typing import Any

import rocarc
from rocarc.steps.files import Output, read_json, write_json

FORMAT = 1


def main(
    images: Path,
    backbone: Path,
    head: Path,
    environments: list[Path],
    provenance: Output,
    *,
    configuration: dict[str, Any],
) -> None:
    """Each environment's record lies in a folder named after its step."""
    seen = {path.parent.name: read_json(path) for path in environments}
    record = {
        "format": FORMAT,
        "version": rocarc.__version__,
        "commit": _commit(Path(__file__).parents[3]),
        "configuration": configuration,
        "data": read_json(images),
        "backbone": read_json(backbone),
        "head": read_json(head),
        "hardware": seen["timing"]["hardware"],
        "environments": seen,
    }
    write_json(provenance, record)


def _commit(checkout: Path) -> str | None:
    """None in an installed package, which may lie inside someone else's repository."""
    if not (checkout / ".git").exists() or not shutil.which("git"):
        return None
    command = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
    described = subprocess.run(command, cwd=checkout, capture_output=True, text=True, check=False)
    return described.stdout.strip() or None
