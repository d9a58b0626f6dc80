"""Look for a GPU without PyTorch, whose environment depends on the answer."""

import shutil
import subprocess


def detect() -> str:
    """``cuda`` if NVIDIA's driver lists a GPU, and ``cpu`` otherwise."""
    if not shutil.which("nvidia-smi"):
        return "cpu"
    listing = subprocess.run(["nvidia-smi", "--list-gpus"], capture_output=True, check=False)
    return "cuda" if listing.stdout.startswith(b"GPU") else "cpu"
