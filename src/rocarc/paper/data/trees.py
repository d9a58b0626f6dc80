"""The files of a folder, or of a tar archive that is whole. The Snakefile uses this too."""

import io
import lzma
import tarfile
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path, PurePath
from typing import NamedTuple

from rocarc.errors import InputError
from rocarc.files import is_clutter, walk_once
from rocarc.paper import fingerprints

# Files that lie beside images in a working folder, and whose edits change none.
_NO_IMAGES = {".py", ".pyc", ".smk", ".sh", ".yaml", ".yml", ".json", ".csv", ".txt", ".md"}
_NO_IMAGES |= {".log", ".out", ".html", ".tex", ".aux", ".pdf"}


class Tree(NamedTuple):
    """A function that reads each file, and the folders, all by their paths within the tree."""

    files: dict[PurePath, Callable[[], bytes]]
    folders: list[PurePath]


def open_tree(path: Path, skipped: Path | None = None) -> Tree:
    """List a folder without the folder ``skipped``, or read an archive."""
    if not path.is_dir():
        return _read_archive(path)
    tree = Tree({}, [])
    for folder, files in walk_once(path, skipped):
        tree.folders.append(folder.relative_to(path))
        tree.files.update({file.relative_to(path): partial(_read, file) for file in files})
    return tree


def stamp_of(path: Path, skipped: Path) -> str:
    """Hash the contents of an archive, or of what may be images in a folder."""
    if not path.is_dir():
        return fingerprints.of_contents(path)
    files = (file for _, files in walk_once(path, skipped) for file in files)
    return fingerprints.of_files(path, sorted(f for f in files if f.suffix not in _NO_IMAGES))


def _read(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except OSError as error:
        cause = "it is a link to nothing" if not file.exists() else error.strerror
        raise InputError(f"{file} cannot be read: {cause}.") from error


def _read_archive(path: Path) -> Tree:
    """Read every member. Of two with one name the later counts, as when they are unpacked."""
    tree = Tree({}, [])
    try:
        with tarfile.open(path) as archive:
            for member in archive:
                name = PurePath(member.name)
                if is_clutter(name):
                    continue
                if member.isdir():
                    tree.folders.append(name)
                elif stream := archive.extractfile(member):
                    tree.files[name] = io.BytesIO(stream.read()).getvalue
            # tarfile takes any bad header for the end, and checks no checksum before the last byte.
            archive.fileobj.seek(archive.offset)
            ending = archive.fileobj.read(-1)
            if len(ending) < tarfile.BLOCKSIZE or any(ending):
                raise tarfile.ReadError("it is cut off or damaged")
    except (tarfile.TarError, EOFError, OSError, KeyError, lzma.LZMAError, zlib.error) as error:
        cause = str(error).partition("\n")[0].rstrip(":")
        raise InputError(f"{path} is not a whole tar archive: {cause}.") from error
    return tree
