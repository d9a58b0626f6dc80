"""What the submitting host has: a GPU, a Slurm, and other runs that are building environments."""

import contextlib
import fcntl
import os
import platform
import re
import shutil
import subprocess
import sys
import zlib
from functools import cache
from pathlib import Path
from typing import IO, Any

# What CUDA 13, and so the pinned PyTorch, needs.
_LEAST_CAPABILITY, _LEAST_DRIVER = 7.5, 580


def detect_device() -> str:
    """``cuda`` if NVIDIA's driver lists a GPU that will do. PyTorch's environment depends on it.

    On Apple's processors the answer stays ``auto``, since only PyTorch knows.
    """
    if (sys.platform, platform.machine()) == ("darwin", "arm64"):
        return "auto"
    # nvidia-smi lists the GPUs that this hides from PyTorch.
    if os.environ.get("CUDA_VISIBLE_DEVICES", "0").strip().partition(",")[0] in ("", "-1"):
        return "cpu"
    if not shutil.which("nvidia-smi") or not _ask_nvidia("--list-gpus").startswith("GPU"):
        return "cpu"
    # Old drivers do not know the first of these fields.
    answer = _ask_nvidia("--query-gpu=compute_cap,driver_version", "--format=csv,noheader")
    found = re.match(r"(\d+\.\d+), (\d+)", answer)
    too_old = found and (float(found[1]) < _LEAST_CAPABILITY or int(found[2]) < _LEAST_DRIVER)
    if answer and not too_old:
        return "cuda"
    print(
        f"rocarc: note: the GPU needs compute capability {_LEAST_CAPABILITY} and driver "
        f"{_LEAST_DRIVER}, or later. This one is older, so only the processor can be used.",
        file=sys.stderr,
    )
    return "cpu"


def _ask_nvidia(*flags: str) -> str:
    done = subprocess.run(["nvidia-smi", *flags], capture_output=True, text=True, check=False)
    return "" if done.returncode else done.stdout


def offer_slurm_helpers(profiles: Path) -> None:
    """Put the status command on PATH; and an srun that is given back the site's SLURM_CONF."""
    os.environ["PATH"] += f"{os.pathsep}{profiles / 'cluster-generic/bin'}"
    srun = shutil.which("srun")
    if srun and "SLURM_CONF" in os.environ and "ROCARC_SRUN" not in os.environ:
        os.environ.update(ROCARC_SRUN=srun, ROCARC_SLURM_CONF=os.environ["SLURM_CONF"])
        os.environ["PATH"] = f"{profiles / 'slurm/bin'}{os.pathsep}{os.environ['PATH']}"


def drop_foreign_status_command(executor: Any) -> None:
    """The profile asks Slurm about its jobs, which is wrong once another scheduler submits them."""
    is_ours = getattr(executor, "status_cmd", None) == "rocarc-slurm-status"
    if is_ours and "sbatch" not in executor.submit_cmd:
        executor.status_cmd = None


def variable_for(run: str) -> str:
    """The environment variable with this host's answers. One Snakefile may hold several runs."""
    return f"ROCARC_HOST_{zlib.crc32(run.encode())}"


@cache
def hold_build_lock(folder: Path) -> IO[str] | None:
    """Wait until no other run is building here. Closing the file lets the next one go on.

    Runs share their environments, and Snakemake deletes one that another is still building.
    """
    # A folder that is read-only, or on a file system without locks, is used as it is.
    with contextlib.suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        lock = (folder / "build.lock").open("w")
        fcntl.flock(lock, fcntl.LOCK_EX)
        return lock
    return None
