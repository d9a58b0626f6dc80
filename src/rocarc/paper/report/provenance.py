"""The record of what made a run: its configuration, its data, its code and its packages."""

import shutil
import subprocess
from pathlib import Path
from typing import Any

from rocarc import __version__
from rocarc.files import sha256_of
from rocarc.paper import jobs
from rocarc.paper.records import Output, read_json, write_json
from rocarc.paper.watch import PACKAGE

FORMAT = 1


def write_paper(
    images: Path, backbone: Path, head: Path, results: list[Path], provenance: Output, **run: Any
) -> None:
    """Record the run of the paper's experiments that gave these ``results``."""
    record = _of_jobs(results, **run)
    record |= {"data": read_json(images), "backbone": read_json(backbone), "head": read_json(head)}
    record["hardware"] = record["environments"]["timing"]["hardware"]
    write_json(provenance, record)


def write_leaderboard(overview: Path, provenance: Output, **run: Any) -> None:
    """Record the run of a leaderboard, with the hash of each table as it was read."""
    record = _of_jobs([overview], **run)
    record["datasets"] = read_json(overview)["datasets"]
    for dataset in record["datasets"]:
        record["files"] |= dataset["sha256"]
    write_json(provenance, record)


def _of_jobs(
    results: list[Path], *, configuration: dict[str, Any], files: list[str], records: str
) -> dict[str, Any]:
    """Describe the jobs from which the results descend, and hash the user's ``files``."""
    hashes = {file: sha256_of(Path(file)) for file in files}
    environments = {}
    for job in jobs.lineage(jobs.read_records(Path(records)), results):
        hashes |= {file: code["sha256"] for file, code in job["user_code"].items()}
        environments[job["environment_name"]] = job["environment"]
    return {
        "format": FORMAT,
        "version": __version__,
        "commit": _commit(PACKAGE.parents[1]),
        "configuration": configuration,
        "files": dict(sorted(hashes.items())),
        "environments": dict(sorted(environments.items())),
    }


def _commit(checkout: Path) -> str | None:
    """Return the commit, or None for an installed package, which may lie in another repository."""
    if not (checkout / ".git").exists() or not shutil.which("git"):
        return None
    command = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
    described = subprocess.run(command, cwd=checkout, capture_output=True, text=True, check=False)
    return described.stdout.strip() or None
