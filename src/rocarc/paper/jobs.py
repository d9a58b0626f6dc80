"""The record that each job leaves: its settings, its files, its code and its environment.

Snakemake sees no edit to an imported module, does not remake a missing file that no target asks
for, and trusts a file that came from another copy of the results. So the next run reads these
records, and has Snakemake repeat each job of which one is no longer true. The provenance is read
from them too.
"""

import gc
import os
import platform
import re
import sys
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

from rocarc.files import sha256_of, written_whole
from rocarc.paper import fingerprints
from rocarc.paper.privacy import without_secrets
from rocarc.paper.records import read_json, write_json
from rocarc.paper.watch import PACKAGE


@contextmanager
def loading() -> Iterator[None]:
    """Keep what is imported here from Python's search for cycles, a third of a short job's time."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def write_record(job: Mapping[str, Any], used: Mapping[Path, Mapping[str, str]]) -> None:
    """Record a job that has succeeded, with the hashes of the files that it ``used`` unnamed."""
    ours, users = {}, {}
    for path, hashes in used.items():
        # Relative paths still hold after the checkout or the working folder has moved.
        if path.is_relative_to(PACKAGE):
            ours[str(path.relative_to(PACKAGE))] = hashes
        else:
            is_inside = path.is_relative_to(Path.cwd())
            users[str(path.relative_to(Path.cwd()) if is_inside else path)] = hashes
    record = {
        "function": job["function"],
        "run": job["run"],
        "finished": time.time(),
        "input": flattened(job["input"]),
        "output": flattened(job["output"]),
        "public": {str(Path(file)): sha256_of(Path(file)) for file in job["public"]},
        "code": ours,
        "user_code": users,
        "environment_name": job["environment"],
        "environment": _describe_environment(),
    }
    Path(job["record"]).parent.mkdir(parents=True, exist_ok=True)
    with written_whole(Path(job["record"])) as draft:
        write_json(draft, record)


def read_records(folder: Path) -> dict[str, Any]:
    """Return the records of a run's jobs by their keys, the latest last."""
    records = {path.stem: read_json(path) for path in folder.glob("[!.]*.json")}
    return dict(sorted(records.items(), key=lambda item: item[1]["finished"]))


def outdated(records: Mapping[str, Any]) -> list[str]:
    """Return the keys of the jobs that are not current, or one of whose files a later job wrote.

    Snakemake would excuse a newer input by its checksum, which may be of another copy's file.
    """
    written = {file: records[key]["finished"] for file, key in _makers(records).items()}
    return [
        key
        for key, job in records.items()
        if any(written.get(file, 0) > job["finished"] for file in (*job["input"], *job["output"]))
        or not _is_current(job)
    ]


def lineage(records: Mapping[str, Any], results: Iterable[Path]) -> list[Any]:
    """Return the records of all the jobs from which these files descend, the latest last."""
    makers = _makers(records)
    pending = [without_secrets(str(path)) for path in results]
    found = set()
    while pending:
        key = makers.get(pending.pop())
        if key and key not in found:
            found.add(key)
            pending += records[key]["input"]
    return [record for key, record in records.items() if key in found]


def public_files(records: Iterable[Mapping[str, Any]]) -> set[Path]:
    """Return the public files that are still as these jobs wrote them."""
    hashes = (pair for record in records for pair in _public_hashes(record).items())
    return {path for path, known in hashes if _is_unchanged(path, **known)}


def flattened(named: Mapping[str, str | list[str]]) -> list[str]:
    """Return all the files of a job's named inputs or outputs."""
    groups = ([files] if isinstance(files, str) else files for files in named.values())
    return [str(Path(file)) for files in groups for file in files]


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


def _describe_environment() -> dict[str, Any]:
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


def _makers(records: Mapping[str, Any]) -> dict[str, str]:
    """Map each output to the key of the last job that wrote it."""
    return {file: key for key, record in records.items() for file in record["output"]}


def _is_current(record: Mapping[str, Any]) -> bool:
    """Say whether a job's files are all there, and those with a hash are what they were."""
    files = (Path(file).expanduser() for file in (*record["input"], *record["output"]))
    hashed = {PACKAGE / file: hashes for file, hashes in record["code"].items()}
    hashed |= {Path(file).expanduser(): hashes for file, hashes in record["user_code"].items()}
    hashed |= _public_hashes(record)
    return all(map(Path.exists, files)) and all(
        _is_unchanged(path, **hashes) for path, hashes in hashed.items()
    )


def _public_hashes(record: Mapping[str, Any]) -> dict[Path, dict[str, str]]:
    public = record.get("public", {})
    return {Path(file).expanduser(): {"sha256": sha256} for file, sha256 in public.items()}


@cache
def _is_unchanged(path: Path, sha256: str, meaning: str | None = None) -> bool:
    """Say whether a file has the same bytes or, if it is code, the same meaning."""
    if not path.is_file():
        return False
    if sha256_of(path) == sha256:
        return True
    return meaning is not None and fingerprints.of_source(path)["meaning"] == meaning
