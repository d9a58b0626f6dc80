"""The record of what made a run: its configuration, its data, its code and its packages."""

import shutil
import subprocess
from pathlib import Path
from typing import Any

from rocarc import __version__
from rocarc.files import sha256_of
from rocarc.paper.records import Output, read_json, write_json

FORMAT = 1


def write_provenance(
    images: Path,
    backbone: Path,
    head: Path,
    environments: list[Path],
    provenance: Output,
    *,
    configuration: dict[str, Any],
    files: list[str],
) -> None:
    """Join the steps' summaries, and hash the user's ``files``.

    Each environment's record lies in a folder that is named after its step.
    """
    seen = {path.parent.name: read_json(path) for path in environments}
    record = {
        "format": FORMAT,
        "version": __version__,
        "commit": _commit(Path(__file__).parents[3]),
        "configuration": configuration,
        "files": {file: sha256_of(Path(file)) for file in files},
        "data": read_json(images),
        "backbone": read_json(backbone),
        "head": read_json(head),
        "hardware": seen["timing"]["hardware"],
        "environments": seen,
    }
    write_json(provenance, record)


def _commit(checkout: Path) -> str | None:
    """Return the commit, or None for an installed package, which may lie in another repository."""
    if not (checkout / ".git").exists() or not shutil.which("git"):
        return None
    command = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
    described = subprocess.run(command, cwd=checkout, capture_output=True, text=True, check=False)
    return described.stdout.strip() or None
