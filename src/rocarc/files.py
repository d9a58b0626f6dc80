"""Users' files and folders. The Snakefile uses this, so it imports no package."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath


def files_under(folder: Path) -> list[Path]:
    """List every file below a folder but the clutter, also through links, in order of name."""
    return sorted(file for _, files in walk_once(folder) for file in files)


def walk_once(top: Path, skipped: Path | None = None) -> Iterator[tuple[Path, list[Path]]]:
    """Yield each folder with its files, without the clutter and without the folder ``skipped``.

    A link is followed unless it leads to a folder on the way to it, or above one.
    """
    unwanted = skipped.resolve() if skipped else None
    for parent, folders, names in os.walk(top, followlinks=True):
        here = Path(parent)
        way = [step.resolve() for step in (here, *here.parents) if step.is_relative_to(top)]
        targets = {name: (here / name).resolve() for name in sorted(folders)}
        folders[:] = [
            name
            for name, target in targets.items()
            if not is_clutter(PurePath(name))
            and target != unwanted
            and not any(step.is_relative_to(target) for step in way)
        ]
        yield here, [here / name for name in names if not is_clutter(PurePath(name))]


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
