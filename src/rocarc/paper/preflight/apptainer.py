"""One Apptainer image with each step's environment, where Snakemake's ``containerized`` looks.

All of it comes from conda-forge, down to the C library, so that building needs no image registry.
"""

import hashlib
import os
import subprocess
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from rocarc.errors import InputError
from rocarc.paper.records import Output

_BASE = "usr/local"
# Where programs expect the C library and the shell.
_LINKS = {
    "lib64": f"{_BASE}/x86_64-conda-linux-gnu/sysroot/lib64",
    "usr/lib64": "../lib64",
    "bin": f"{_BASE}/bin",
    "usr/bin": "local/bin",
    f"{_BASE}/bin/sh": "bash",
}


def write_image(base: Path, environments: list[Path], image: Output) -> None:
    """Lay the files out in a folder beside the image, and pack that."""
    with TemporaryDirectory(prefix=".root-", dir=image.parent) as folder:
        root = Path(folder).absolute()
        _install(base, root, _BASE)
        for file in environments:
            name = hashlib.md5(file.read_bytes(), usedforsecurity=False).hexdigest()
            _install(file, root, f"conda-envs/{name}")
        for link, target in _LINKS.items():
            (root / link).symlink_to(target)
        # Apptainer adds the user to these, if they are there.
        (root / "etc").mkdir()
        for name in ("passwd", "group"):
            (root / "etc" / name).touch()
        root.chmod(0o755)
        quickly = "--mksquashfs-args=-Xcompression-level 1"
        _call("apptainer", "build", "--force", quickly, image, root)


def variables(paths: Iterable[str | Path | None]) -> dict[str, str]:
    """What lets a step in the image see these paths and the user's caches.

    Snakemake shows it the working folder alone, and makes that its home.
    """
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    named = map(os.environ.get, ("ROCARC_CACHE", "HF_HOME", "SSL_CERT_FILE"))
    there = [Path(path) for path in (cache, *named, *paths) if path and Path(path).exists()]
    # A link is followed inside the image, so both of its ends must be there.
    ends = {
        end for path in there for end in (Path(os.path.normpath(path.absolute())), path.resolve())
    }
    outer = sorted(str(end) for end in ends if not {Path.cwd(), *ends} & set(end.parents))
    for path in outer:
        if {",", ":"} & set(path):
            raise InputError(f"Apptainer cannot mount {path}, which holds a comma or a colon.")
    binds = dict.fromkeys([*os.environ.get("APPTAINER_BIND", "").split(","), *outer])
    return {
        "APPTAINER_BIND": ",".join(filter(None, binds)),
        "APPTAINERENV_XDG_CACHE_HOME": str(cache),
        # No step needs root's rights, and inside another container root cannot get them.
        "APPTAINER_NO_PRIVS": "1",
    }


def _install(file: Path, root: Path, prefix: str) -> None:
    """Under ``root``, with the paths that hold once it is ``/``."""
    channels = ("--override-channels", "--channel", "conda-forge")
    places = ("--prefix", root / prefix, "--relocate-prefix", f"/{prefix}")
    _call("micromamba", "create", "--yes", *channels, *places, "--file", file)


def _call(*command: str | Path) -> None:
    if subprocess.run(command, check=False).returncode:
        raise InputError(f"The image was not built: {command[0]} failed, and says why above.")
