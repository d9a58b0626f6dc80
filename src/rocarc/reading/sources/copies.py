"""A temporary copy of a pipe or of a compressed file, which readers can go over many times."""

import io
import os
from pathlib import Path
from tempfile import TemporaryFile
from threading import Lock
from typing import IO, Any, TypeAlias


class Copy:
    """A file that has no name in any folder, so that it goes with the process, however that ends.

    It has the few members of a ``Path`` that the readers use.
    """

    def __init__(self, name: str) -> None:
        self.name, self.suffix = name, Path(name).suffix
        self.file = TemporaryFile()  # noqa: SIM115
        self._lock = Lock()

    def __str__(self) -> str:
        return self.name

    def open(self, mode: str = "r", *, encoding: str | None = None) -> IO[Any]:
        """Return a reader that has a position of its own."""
        reader = io.BufferedReader(_Reader(self))
        return reader if mode == "rb" else io.TextIOWrapper(reader, encoding)

    def stat(self) -> os.stat_result:
        """Return the status of the file, which has its size."""
        return os.fstat(self.file.fileno())

    def read_at(self, position: int, buffer: Any) -> int:
        """Fill a buffer with the bytes from this position on, and return their number."""
        with self._lock:
            self.file.seek(position)
            return self.file.readinto(buffer)

    def close(self) -> None:
        """Give the space back."""
        self.file.close()


File: TypeAlias = Path | Copy


def name_or_reader(file: File) -> Any:
    """Return what a library should open. With a name, it reads without Python in between."""
    return str(file) if isinstance(file, Path) else file.open("rb")


class _Reader(io.RawIOBase):
    def __init__(self, copy: Copy) -> None:
        self._copy, self._position = copy, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        origins = {os.SEEK_CUR: self._position, os.SEEK_END: self._copy.stat().st_size}
        self._position = max(0, origins.get(whence, 0) + offset)
        return self._position

    def readinto(self, buffer: Any) -> int:
        n_bytes = self._copy.read_at(self._position, buffer)
        self._position += n_bytes
        return n_bytes
