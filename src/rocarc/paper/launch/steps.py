"""How every rule calls Python: with ``environment(…)``, ``step(…)`` and ``STEP``."""

import json
import os
import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

from rocarc.paper import fingerprints
from rocarc.paper.launch.comparisons import environment_files
from rocarc.paper.launch.start import Run
from rocarc.paper.records import read_json

# A job's values for the {wildcards} in its paths. Snakemake's own class has these as attributes.
Wildcards: TypeAlias = Any

STEP = "{params.command} {log:q} <<< {params.job:q}"
# On a cluster, two Snakemake processes share each job's memory with its step.
_SNAKEMAKE_MB = 400


@dataclass(frozen=True)
class untracked:
    """Marks a setting that decides no result, so that changing it reruns nothing."""

    value: Any


class Steps:
    """The ``environment`` and the ``step`` of one run's rules."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._environment: tuple[str, str | None] | None = None

    def environment(self, name: str | Path, *, label: str = "", pinned: bool = True) -> str:
        """Return the path of ``envs/NAME.yaml`` or of a user's file, for a rule's ``conda``.

        The rule's ``step`` then reruns when the file's pins change, unless ``pinned`` is false.
        ``label`` is the environment's name in the provenance, and may hold wildcards.
        """
        if isinstance(name, Path):
            file = name.absolute()
            tracked = environment_files(file)
        elif name == "features":
            # Features stay current on a machine with another device.
            cpu, cuda = map(self._file_of, ("features-cpu", "features-cuda"))
            file = cuda if self._run.settings.device == "cuda" else cpu
            tracked = [cpu, cuda]
        else:
            file = self._file_of(name)
            tracked = [file]
        hashes = [fingerprints.of_code(part.suffix, part.read_bytes())[:16] for part in tracked]
        self._environment = (label or str(name), " ".join(hashes) if pinned else None)
        return str(file)

    def step(
        self,
        function: str,
        /,
        *,
        version: str | None = None,
        is_shared: bool = False,
        title: Any = None,
        **settings: Any,
    ) -> dict[str, Any]:
        """Return the ``params`` with which ``STEP`` calls ``MODULE:FUNCTION`` of ``rocarc.paper``.

        The function gets the rule's named inputs and outputs and these settings, as keywords. The
        inputs ``after`` and ``checks`` only order jobs, and are left out. A setting may be a
        function of the wildcards. A job reruns when a setting changes, or code that it ran. A
        costly step gives a ``version``, which counts in place of its code. If the output
        ``is_shared`` with other runs, neither counts. ``title`` names a job that is killed.
        """
        if self._environment is None:
            raise ValueError(f"The rule of {function} needs conda: environment(…) above params.")
        (label, pins), self._environment = self._environment, None
        run = self._run
        decisive = {n: value for n, value in settings.items() if not isinstance(value, untracked)}
        others = {n: value.value for n, value in settings.items() if isinstance(value, untracked)}

        def key_of(wildcards: Wildcards) -> str:
            identity = repr((function, sorted(wildcards.items())))
            return fingerprints.of_bytes(identity.encode())[:10]

        # A setting may hash a large file, so the caller works out the values, and only once.
        def recipe_of(values: Mapping[str, Any]) -> str:
            made_by = [] if is_shared else [version, run.settings.container]
            return _canonical([function, pins, values, *made_by])

        # All that is tracked is one text, since Snakemake compares parameters as an unnamed set.
        def tracked(wildcards: Wildcards) -> str:
            recipe = recipe_of(_for_job(decisive, wildcards))
            return recipe if is_shared else f"{recipe} {self._stamp(key_of(wildcards), recipe)}"

        # Snakemake does not track a parameter whose function takes `input`.
        def job(wildcards: Wildcards, input: Any, output: Any, threads: Any) -> str:
            key, values = key_of(wildcards), _for_job(decisive, wildcards)
            description = {
                "function": function,
                "settings": values | _for_job(others, wildcards),
                "input": {name: files for name, files in input.items() if name != "checks"},
                "output": dict(output.items()),
                "public": [file for file in output if run.is_public(Path(file))],
                "threads": threads,
                "version": version,
                "environment": label.format(**dict(wildcards.items())),
                "in_container": bool(run.settings.container),
                "record": str(run.records / f"{key}.json"),
                "run": self._stamp(key, recipe_of(values)),
            }
            return _as_json(description)

        def command(wildcards: Wildcards, input: Any) -> str:
            script = str(run.root / "workflow/scripts/step")
            name = title(wildcards) if title else f"the step {function}"
            return shlex.join(["env", f"ROCARC_HOME={Path.home()}", "bash", script, name])

        return {"tracked": tracked, "job": job, "command": command}

    def _stamp(self, key: str, recipe: str) -> str:
        """Name the recipe, and the run whose results a job may keep. Otherwise that is this run.

        The job writes the stamp into its record, so it is the same when the next run asks.
        """
        record = self._run.records / f"{key}.json"
        digest = fingerprints.of_bytes(recipe.encode())[:16]
        is_current = key not in self._run.outdated and record.exists()
        if is_current and (stamp := read_json(record)["run"]).startswith(digest):
            return stamp
        return f"{digest}-{self._run.id}"

    def _file_of(self, name: str) -> Path:
        """Return an environment's file, or its locked form if that is asked for and exists."""
        locked = self._run.root / f"envs/locked/{name}.yaml"
        is_locked = self._run.settings.locked and locked.exists()
        return locked if is_locked else self._run.root / f"envs/{name}.yaml"


def doubled_on_retry(mem_mb: Any, runtime: Any, *, gpu: bool = False) -> dict[str, Any]:
    """Return a job's resources. Its memory, and its runtime in minutes, double with each retry.

    Each may be a function of the wildcards and of the megabytes in the input ``data``.
    """

    def doubling(first: Any, extra: int = 0) -> Callable[..., int]:
        def of_attempt(wildcards: Wildcards, input: Any, attempt: int) -> int:
            amount = first(wildcards, _megabytes(input.data)) if callable(first) else first
            return int(amount + extra) * 2 ** (attempt - 1)

        return of_attempt

    memory = doubling(mem_mb, _SNAKEMAKE_MB)
    return {"mem_mb": memory, "runtime": doubling(runtime), "gpu": int(gpu)}


def _megabytes(file: str) -> float:
    """Return a file's size. Snakemake asks again once the job that writes it has finished."""
    return os.path.getsize(file) / 1e6 if os.path.exists(file) else 0  # noqa: PTH110, PTH202


def _for_job(settings: Mapping[str, Any], wildcards: Wildcards) -> dict[str, Any]:
    return {
        name: value(wildcards) if callable(value) else value for name, value in settings.items()
    }


def _as_json(value: Any) -> str:
    """Write JSON. What YAML has read as a date goes back to text, as ``--config`` would give it."""
    return json.dumps(value, default=str)


def _canonical(value: Any) -> str:
    """Write JSON that does not depend on the order of keys, which need not all be texts."""
    return json.dumps(json.loads(_as_json(value)), sort_keys=True)
