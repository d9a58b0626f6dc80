"""What the Snakefile settles before it defines any rule."""

import fcntl
import json
import os
import secrets
import site
import time
import zlib
from dataclasses import dataclass, field, replace
from pathlib import Path

from rocarc.errors import InputError
from rocarc.paper import fingerprints, jobs
from rocarc.paper.data import trees
from rocarc.paper.launch import apptainer, host, results_folder
from rocarc.paper.launch.settings import BUILT_IN_DATA, PUBLISHED, Settings

# The variables that this process has set itself, as against those that it was handed.
_SET_HERE: set[str] = set()


@dataclass(frozen=True)
class Run:
    """One call of Snakemake: its settings with nothing left to ``auto``, and what it found.

    ``stamp`` is the hash of the images or features, and ``outdated`` holds the keys of the jobs
    whose records are no longer current.
    """

    settings: Settings
    root: Path
    folder: Path
    work: Path
    variable: str
    id: str
    stamp: str
    outdated: frozenset[str]
    started: float = field(default_factory=time.time)

    @property
    def records(self) -> Path:
        """Return the folder of the jobs' records."""
        return self.work / "jobs"

    @property
    def first_seen(self) -> Path:
        """Return a file that is as old as Snakemake's own records of this results folder.

        Without those, Snakemake would see no changed setting. So each rule that starts a chain has
        this file as an input, and a folder that was copied without them is made again.
        """
        return Path(".snakemake/rocarc", f"{self.variable}.first-seen")

    @property
    def sources_variable(self) -> str:
        """Name the variable that holds ``sources``. In a command, a password would be recorded."""
        return f"{self.variable}_SOURCES"

    def is_public(self, file: Path) -> bool:
        """Say whether an output is one that users read, and so may also edit or replace."""
        return file.is_relative_to(self.folder) and not file.is_relative_to(self.work)


def start_run(settings: Settings, root: Path, folder: Path, work: Path) -> Run:
    """Check the results folder, and settle what the configuration leaves to ``auto``.

    Compute nodes parse the workflow again, and must come to the same jobs. So the submitting host
    hands on what it found, in the environment variable ``Run.variable``.
    """
    variable = f"ROCARC_RUN_{zlib.crc32(bytes(work))}"
    is_submitting_host = variable in _SET_HERE or variable not in os.environ
    if is_submitting_host:
        os.environ[variable] = ",".join(_inspect(settings, root, folder, work))
        _SET_HERE.add(variable)
    run_id, stamp, device, backbone, *outdated = os.environ[variable].split(",")
    settings = replace(results_folder.with_backbone(settings, backbone), device=device)
    run = Run(settings, root, folder, work, variable, run_id, stamp, frozenset(outdated))
    if is_submitting_host:
        _prepare_host(run)
    if settings.container:
        shown = [root, folder.parent, folder, work, settings.cache, *settings.user_paths]
        os.environ.update(apptainer.variables(shown))
    return run


def hide_user_packages(*, until_start: bool) -> None:
    """Keep pip from skipping a step's package that it finds in the user's own ``~/.local``.

    A Snakemake that lies there itself must be found by compute nodes. It may be hidden only
    ``until_start``, that is, if ``environments_are_built`` will be called.
    """
    if until_start or not _has_user_snakemake():
        os.environ["PYTHONNOUSERSITE"] = "1"


def environments_are_built() -> None:
    """Undo ``hide_user_packages`` where Snakemake needs that, and free the lock of ``run``."""
    if _has_user_snakemake():
        del os.environ["PYTHONNOUSERSITE"]
    if descriptor := os.environ.pop("ROCARC_BUILD_LOCK", None):
        fcntl.flock(int(descriptor), fcntl.LOCK_UN)


def _has_user_snakemake() -> bool:
    return bool(site.ENABLE_USER_SITE) and Path(site.getusersitepackages(), "snakemake").is_dir()


def _inspect(settings: Settings, root: Path, folder: Path, work: Path) -> list[str]:
    """Return an identifier for the run, the data's stamp, the device, the backbone, and keys."""
    stamp = _stamp_of(settings, root, folder)
    results_folder.check_data(work, settings, stamp)
    backbone = results_folder.choose_backbone(work, settings)
    if not settings.is_named:
        results_folder.check_backbone(work, settings, backbone)
        results_folder.check_tables(folder, work, settings)
    device = host.detect_device() if settings.device == "auto" else settings.device
    records = jobs.read_records(work / "jobs")
    outdated = jobs.outdated(records)
    # Only reading the images shows whether the seed splits them.
    if results_folder.was_split_by_another_seed(work, settings):
        outdated += [
            key for key, job in records.items() if job["function"].endswith(":write_images")
        ]
    return [secrets.token_hex(6), stamp, device, backbone, *outdated]


def _stamp_of(settings: Settings, root: Path, folder: Path) -> str:
    if settings.features == PUBLISHED:
        return fingerprints.of_contents(root / "reference/paper-cpu/origin.json")
    if not settings.features and settings.data in BUILT_IN_DATA:
        return settings.data
    return trees.stamp_of(Path(settings.features or settings.data), skipped=folder.parent)


def _prepare_host(run: Run) -> None:
    host.number_gpus_like_nvidia_smi()
    host.offer_slurm_helpers(run.root / "profiles")
    os.environ[run.sources_variable] = json.dumps(run.settings.sources)
    try:
        run.first_seen.parent.mkdir(parents=True, exist_ok=True)
        if not run.first_seen.exists():
            run.first_seen.touch()
    except OSError as error:
        raise InputError(
            f"The working folder {Path.cwd()} cannot be written. Name another with --directory."
        ) from error
