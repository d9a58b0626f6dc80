"""Users' files and folders. The Snakefile uses this, so it imports no package."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath


def files_under(folder: Path) -> list[Path]:
    """List every file below a folder but the clutter, also through links, in order of name."""
    walk = os.walk(folder, followlinks=True)
    files = (Path(parent, name) for parent, _, names in walk for name in names)
    return sorted(file for file in files if not is_clutter(file.relative_to(folder)))


def is_clutter(path: PurePath) -> bool:
    """Say whether an operating system, and not the user, put this path in a folder."""
    return any(
        (part.startswith(".") and part != "..") or part in ("__MACOSX", "Thumbs.db", "desktop.ini")
        for part in path.parts
    )


def sha256_of(path: Path) -> str:
    """Return the file's SHA-256, in hexadecimal."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def written_whole(path: Path) -> Iterator[Path]:
    """Yield a hidden path to write to, which gets the name ``path`` only if nothing is raised."""
    draft = path.with_name(f".draft.{path.name}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
