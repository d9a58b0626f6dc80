"""What the submitting host has: a GPU, and a Slurm."""

import os
import platform
import re
import shutil
import subprocess
import sys
from pathlib import Path

# What CUDA 13, and so the pinned PyTorch, needs.
_LEAST_CAPABILITY, _LEAST_DRIVER = 7.5, 580


def detect_device() -> str:
    """Return ``cuda`` if PyTorch would get a GPU that will do. Its environment depends on that.

    On Apple's CPUs the answer stays ``auto``, since only PyTorch knows.
    """
    if (sys.platform, platform.machine()) == ("darwin", "arm64"):
        return "auto"
    # nvidia-smi also lists the GPUs that this variable hides. PyTorch takes the first one named.
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    chosen = None if visible is None else visible.partition(",")[0].strip()
    if chosen in ("", "-1") or not shutil.which("nvidia-smi"):
        return "cpu"
    listing = _ask_nvidia("--list-gpus")
    if not listing.startswith("GPU"):
        return "cpu"
    # Old drivers do not know the first of these fields, and so give no answer.
    answers = _ask_nvidia("--query-gpu=compute_cap,driver_version", "--format=csv,noheader")
    are_usable = [not _is_too_old(answer) for answer in answers.splitlines()]
    if chosen:
        position = _position_of(chosen, listing)
        # CUDA then sees no GPU. Slurm says NoDevFiles to a job that has asked for none.
        if position is None:
            return "cpu"
        are_usable = are_usable[position : position + 1]
    # Where the user has chosen none, CUDA puts the fastest first.
    if any(are_usable):
        return "cuda"
    print(
        f"rocarc: note: the GPU needs compute capability {_LEAST_CAPABILITY} and driver "
        f"{_LEAST_DRIVER}, or later. This one is older, so only the CPU can be used.",
        file=sys.stderr,
    )
    return "cpu"


def number_gpus_like_nvidia_smi() -> None:
    """Make ``CUDA_VISIBLE_DEVICES`` count GPUs as ``nvidia-smi`` does, and not fastest first."""
    if "CUDA_VISIBLE_DEVICES" in os.environ:
        os.environ.setdefault("CUDA_DEVICE_ORDER", "PCI_BUS_ID")


def _is_too_old(answer: str) -> bool:
    found = re.match(r"(\d+\.\d+), (\d+)", answer)
    return bool(found and (float(found[1]) < _LEAST_CAPABILITY or int(found[2]) < _LEAST_DRIVER))


def _position_of(chosen: str, listing: str) -> int | None:
    """Return where a GPU stands in nvidia-smi's list, given its number or the start of its UUID."""
    gpus = re.split(r"\n(?=GPU)", listing)
    if chosen.isdigit():
        return int(chosen) if int(chosen) < len(gpus) else None
    return next((position for position, gpu in enumerate(gpus) if f"UUID: {chosen}" in gpu), None)


def _ask_nvidia(*flags: str) -> str:
    done = subprocess.run(["nvidia-smi", *flags], capture_output=True, text=True, check=False)
    return "" if done.returncode else done.stdout


def offer_slurm_helpers(profiles: Path) -> None:
    """Put the profiles' commands on PATH, and an srun that is given back the site's SLURM_CONF."""
    os.environ["PATH"] += f"{os.pathsep}{profiles / 'cluster-generic/bin'}"
    srun = shutil.which("srun")
    if srun and "SLURM_CONF" in os.environ and "ROCARC_SRUN" not in os.environ:
        os.environ.update(ROCARC_SRUN=srun, ROCARC_SLURM_CONF=os.environ["SLURM_CONF"])
        os.environ["PATH"] = f"{profiles / 'slurm/bin'}{os.pathsep}{os.environ['PATH']}"
