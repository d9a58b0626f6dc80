"""The record that each job leaves: the code that it ran, its files, and its environment.

Snakemake sees no edit to an imported module, and does not remake a missing file that no target
asks for. So the next run reads these records, and has Snakemake repeat each job whose code has
changed, or one of whose files is gone. The provenance is read from them too.
"""

import gc
import os
import platform
import re
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

from rocarc.files import written_whole
from rocarc.paper import fingerprints
from rocarc.paper.records import read_json, without_secrets, write_json

PACKAGE = Path(__file__).parents[1]
# It holds the version and the list of public names, which change no result.
_PUBLIC_NAMES = PACKAGE / "__init__.py"


class CodeWatch:
    """Keeps each source file that this process runs from outside its environment, as it was then.

    Python's audit hook also sees a file that was loaded by its path, or inside a function.
    """

    def __init__(self) -> None:
        self._started = time.time()
        self._contents: dict[Path, bytes] = {}
        self._seen: set[str] = set()
        self._keep_imported()
        sys.addaudithook(self._on_event)

    def files(self) -> dict[Path, bytes]:
        """Return the contents of all that has run so far."""
        # A compiled extension raises no event.
        self._keep_imported()
        return dict(self._contents)

    def _on_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "exec":
            self._keep(getattr(arguments[0], "co_filename", None))

    def _keep_imported(self) -> None:
        for module in list(sys.modules.values()):
            # Asking a lazy module for an attribute would make it import more.
            self._keep(getattr(module, "__dict__", {}).get("__file__"))

    def _keep(self, name: Any) -> None:
        if not isinstance(name, str) or name in self._seen:
            return
        self._seen.add(name)
        if name.startswith((sys.prefix + os.sep, sys.base_prefix + os.sep)):
            return
        path = Path(name).absolute()
        if path == _PUBLIC_NAMES or not path.is_file() or self._is_generated(path):
            return
        # A template or a style that is named after one of our modules counts as part of it.
        parts = path.parent.glob(f"{path.stem}.*") if path.is_relative_to(PACKAGE) else [path]
        self._contents |= {part: part.read_bytes() for part in parts}

    def _is_generated(self, path: Path) -> bool:
        """Say whether a library wrote this module for this process alone, as torch does."""
        return path.is_relative_to(tempfile.gettempdir()) and path.stat().st_mtime >= self._started


@contextmanager
def loading() -> Iterator[None]:
    """Keep what is imported here from Python's search for cycles, a third of a short job's time."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def write_record(job: Mapping[str, Any], code: Mapping[Path, bytes]) -> None:
    """Record a job that has succeeded. A costly step has a version in place of its code."""
    ours, users = {}, {}
    for path, content in ({} if job["version"] else code).items():
        hashes = {
            "sha256": fingerprints.of_bytes(content),
            "meaning": fingerprints.of_code(path.suffix, content),
        }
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
        "input": _flattened(job["input"]),
        "output": _flattened(job["output"]),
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


def is_current(record: Mapping[str, Any]) -> bool:
    """Say whether a job's files are all still there, and its code does what it did."""
    files = (Path(file).expanduser() for file in (*record["input"], *record["output"]))
    code = {PACKAGE / file: hashes for file, hashes in record["code"].items()}
    code |= {Path(file).expanduser(): hashes for file, hashes in record["user_code"].items()}
    return all(map(Path.exists, files)) and all(
        _is_unchanged(path, **hashes) for path, hashes in code.items()
    )


def lineage(folder: Path, results: Iterable[Path]) -> list[Any]:
    """Return the records of all the jobs from which these files descend, the latest last."""
    records = read_records(folder)
    makers = {file: key for key, record in records.items() for file in record["output"]}
    pending = [without_secrets(str(path)) for path in results]
    found = set()
    while pending:
        key = makers.get(pending.pop())
        if key and key not in found:
            found.add(key)
            pending += records[key]["input"]
    return [record for key, record in records.items() if key in found]


def outputs_of(records: Iterable[Mapping[str, Any]]) -> set[Path]:
    """Return the files that these jobs wrote."""
    return {Path(file).expanduser() for record in records for file in record["output"]}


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


@cache
def _is_unchanged(path: Path, sha256: str, meaning: str) -> bool:
    if not path.is_file():
        return False
    content = path.read_bytes()
    is_identical = fingerprints.of_bytes(content) == sha256
    return is_identical or fingerprints.of_code(path.suffix, content) == meaning


def _flattened(named: Mapping[str, str | list[str]]) -> list[str]:
    groups = ([files] if isinstance(files, str) else files for files in named.values())
    return [str(Path(file)) for files in groups for file in files]
