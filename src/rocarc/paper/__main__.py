"""``python -m rocarc.paper`` runs one step. It reads the job, as JSON, from its standard input.

``launch/steps.py`` writes that job. The step's function gets the rule's named inputs, outputs and
settings as keywords.
"""

import inspect
import json
import os
import sys
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from rocarc.errors import InputError
from rocarc.files import written_whole
from rocarc.paper import jobs
from rocarc.paper.privacy import guard_log
from rocarc.paper.watch import Watch


def run_step(job: Mapping[str, Any]) -> None:
    """Run one step, so that each output is either whole or absent, and record what made it."""
    if job["in_container"] and "APPTAINER_CONTAINER" not in os.environ:
        raise InputError("The key container needs --software-deployment-method conda apptainer.")
    # A costly step has a version in place of its code.
    watch = None if job["version"] else Watch(jobs.flattened(job["input"]))
    with jobs.loading():
        function = resolve_name(f"rocarc.paper.{job['function']}")
    inputs = {name: _as_paths(files) for name, files in job["input"].items() if name != "after"}
    arguments = job["settings"] | inputs
    if "threads" in inspect.signature(function).parameters:
        arguments["threads"] = job["threads"]
    with ExitStack() as drafts:
        for name, file in job["output"].items():
            arguments[name] = drafts.enter_context(written_whole(Path(file)))
        function(**arguments)
    jobs.write_record(job, watch.hashes() if watch else {})


def _as_paths(files: str | list[str]) -> Path | list[Path]:
    return Path(files) if isinstance(files, str) else list(map(Path, files))


if __name__ == "__main__":
    guard_log()
    try:
        run_step(json.load(sys.stdin))
    except InputError as error:
        sys.exit(f"rocarc: error: {error}")
