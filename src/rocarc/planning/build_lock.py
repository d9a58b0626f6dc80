"""Runs share their environments, and Snakemake deletes one that another run is still building."""

import contextlib
import fcntl
from pathlib import Path
from typing import IO


def hold_build_lock(folder: Path) -> IO[str] | None:
    """Wait until no other run is building here. Closing the file lets the next one go on."""
    # A folder that is read-only, or on a file system without locks, is used as it is.
    with contextlib.suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        lock = (folder / "build.lock").open("w")
        fcntl.flock(lock, fcntl.LOCK_EX)
        return lock
    return None
