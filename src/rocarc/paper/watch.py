"""The files that a job uses without naming them: its code, and the data of a user's code."""

import os
import sys
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from rocarc.files import is_clutter
from rocarc.paper import fingerprints

PACKAGE = Path(__file__).parents[1]
# It holds the version and the list of public names, which change no result.
_PUBLIC_NAMES = PACKAGE / "__init__.py"
_ENVIRONMENT = (sys.prefix + os.sep, sys.base_prefix + os.sep)
# What libraries read there describes the machine, and may change by the second.
_SYSTEM = ("/dev/", "/etc/", "/proc/", "/run/", "/sys/", "/usr/")


class Watch:
    """Hashes each such file that lies outside the environment, as it is when it is first used.

    Python's audit hook also sees a module that was loaded by its path, or inside a function. It
    does not see what compiled code, or another process, opens by itself.
    """

    def __init__(self, inputs: Iterable[str]) -> None:
        self._started = time.time()
        self._code: dict[Path, dict[str, str]] = {}
        self._read: dict[Path, dict[str, str]] = {}
        self._seen_code: set[str] = set()
        # Snakemake watches the inputs itself.
        self._opened = {Path(file).absolute() for file in inputs}
        self._has_run_user_code = False
        self._on_imported()
        sys.addaudithook(self._on_event)

    def hashes(self) -> dict[Path, dict[str, str]]:
        """Return the hashes of all that has been used so far."""
        # A compiled extension raises no event.
        self._on_imported()
        return self._read | self._code

    def _on_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "exec":
            self._on_code(getattr(arguments[0], "co_filename", None))
        elif event == "open" and self._has_run_user_code and not isinstance(arguments[0], int):
            name, _, flags = arguments
            self._on_open(Path(os.fsdecode(name)).absolute(), flags)

    def _on_imported(self) -> None:
        for module in list(sys.modules.values()):
            # Asking a lazy module for an attribute would make it import more.
            self._on_code(getattr(module, "__dict__", {}).get("__file__"))

    def _on_code(self, name: Any) -> None:
        if not isinstance(name, str) or name in self._seen_code:
            return
        self._seen_code.add(name)
        if not self._lasts(name) or (path := Path(name).absolute()) == _PUBLIC_NAMES:
            return
        is_ours = path.is_relative_to(PACKAGE)
        self._has_run_user_code |= not is_ours
        # A template or a style that is named after one of our modules counts as part of it.
        parts = path.parent.glob(f"{path.stem}.*") if is_ours else [path]
        self._code |= {part: fingerprints.of_source(part) for part in parts}

    def _on_open(self, path: Path, flags: int) -> None:
        is_first = path not in self._opened
        self._opened.add(path)
        if flags & (os.O_WRONLY | os.O_RDWR):
            # What a job writes is its own log or cache, and no input.
            self._read.pop(path, None)
        elif is_first and self._lasts(str(path)) and _is_users(path):
            self._read[path] = {"sha256": fingerprints.of_contents(path)}

    def _lasts(self, name: str) -> bool:
        """Say whether a file is no part of the environment, nor made for this process alone."""
        if name.startswith(_ENVIRONMENT) or not os.path.isfile(name):  # noqa: PTH113
            return False
        path = Path(name).absolute()
        is_temporary = path.is_relative_to(tempfile.gettempdir())
        return not (is_temporary and path.stat().st_mtime >= self._started)


def _is_users(path: Path) -> bool:
    """Say whether a file is neither ours, nor the system's, nor in a cache or a hidden folder."""
    if path.is_relative_to(PACKAGE) or "__pycache__" in path.parts:
        return False
    if path.is_relative_to(Path.cwd()):
        return not is_clutter(path.relative_to(Path.cwd()))
    return not (is_clutter(path) or str(path).startswith(_SYSTEM))
