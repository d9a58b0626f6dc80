"""What must happen inside the running Snakemake, also when this workflow is another's module.

Snakemake runs ``onstart`` for the main Snakefile alone, so none of this may wait for that.
"""

import fcntl
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from rocarc.errors import InputError
from rocarc.paper.preflight import host
from rocarc.paper.preflight.jobs import Jobs, PerJob, Wildcards


def adapt(workflow: Any) -> None:
    """Make Snakemake build environments under a lock, and ask Slurm only about Slurm's jobs."""
    # One Snakefile may hold several runs, and a lock that is taken twice would wait for ever.
    if "execute" in vars(workflow):
        return
    execute = workflow.execute
    prepare_dag = workflow._prepare_dag
    environments = Path(workflow.deployment_settings.conda_prefix or ".snakemake/conda")

    def execute_with_right_status(**arguments: Any) -> None:
        drop_foreign_status_command(arguments["executor_settings"])
        execute(**arguments)

    def prepare_dag_with_lock(*positional: Any, **keywords: Any) -> None:
        prepare_dag(*positional, **keywords)
        # A context manager also serves as a decorator.
        locked = build_lock(environments)
        workflow.dag.create_conda_envs = locked(workflow.dag.create_conda_envs)

    workflow.execute = execute_with_right_status
    workflow._prepare_dag = prepare_dag_with_lock


def drop_foreign_status_command(executor: Any) -> None:
    """Stop the profile from asking Slurm about jobs that another scheduler was given."""
    is_ours = getattr(executor, "status_cmd", None) == "rocarc-slurm-status"
    if is_ours and "sbatch" not in executor.submit_cmd:
        executor.status_cmd = None


@contextmanager
def build_lock(folder: Path) -> Iterator[None]:
    """Wait until no other run is building environments in this folder, and keep others waiting.

    Runs share their environments, and Snakemake deletes one that another is still building.
    """
    with ExitStack() as stack:
        # A folder that is read-only, or on a file system without locks, is used as it is.
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            fcntl.flock(stack.enter_context((folder / "build.lock").open("w")), fcntl.LOCK_EX)
        yield


def weights_for_extraction(workflow: Any, jobs: Jobs) -> PerJob:
    """Return the input function of a backbone's weights.

    Snakemake calls it while it plans. A local run that lacks its GPU therefore stops here, before
    the CUDA environment is built.
    """

    def of_job(wildcards: Wildcards) -> str:
        is_executing = workflow.executor_plugin and not workflow.dryrun
        runs_here = is_executing and workflow.local_exec and workflow.is_main_process
        if runs_here and jobs.config["device"] == "cuda" and host.detect_device() != "cuda":
            raise InputError(
                "The device is cuda, but nvidia-smi finds no GPU here that will do."
                " Use --config device=cpu."
            )
        return jobs.weights_file(wildcards.get("backbone", jobs.config["backbone"]))

    return of_job


def is_containerizing() -> bool:
    """Return whether ``--containerize`` was given. It refuses functions as environments."""
    return any(word.startswith("--containerize") for word in sys.argv)
