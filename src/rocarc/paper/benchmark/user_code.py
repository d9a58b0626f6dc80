"""Loading the user's own code, and saying in one line where it went wrong."""

import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.machinery import PathFinder
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any

from rocarc.errors import InputError
from rocarc.paper.privacy import without_secrets, without_secrets_of

# How libraries that raise no MemoryError say that memory ran out, or that a worker was killed.
_OUT_OF_MEMORY = re.compile(
    r"out ?of ?memory|(can't|cannot|unable to|failed to) allocate|bad_alloc|resource_?exhausted"
    r"|TerminatedWorkerError|BrokenProcessPool",
    re.IGNORECASE,
)
# The errors that say nothing about a method, since it may succeed on another day or machine.
_LACKS: dict[type, str] = {
    MemoryError: "ran out of memory",
    ImportError: "lacks a module",
    OSError: "could not use a file, the disk or the network",
}


def load(address: str, kind: str) -> Any:
    """Load the class or function at ``FILE.py:name`` or ``package.module:name``."""
    home, _, name = address.rpartition(":")
    module = _module(home)
    if not hasattr(module, name):
        raise InputError(f"{home} has no {kind} {name}.")
    return getattr(module, name)


def _module(home: str) -> Any:
    """Import a file, which may import its neighbours, or a package from the working folder."""
    sys.path.append(str(Path(home).parent if home.endswith(".py") else Path.cwd()))
    # Python would reuse compiled code after an edit of the same length within the same second.
    sys.dont_write_bytecode = True
    if not home.endswith(".py"):
        return import_module(home)
    spec: Any = spec_from_file_location(_module_name(Path(home)), home)
    sys.modules[spec.name] = module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _module_name(file: Path) -> str:
    """Return the name by which a method's workers can import its file, unless that is taken."""
    found = PathFinder.find_spec(file.stem)
    is_this_file = found and found.origin and Path(found.origin).resolve() == file.resolve()
    return file.stem if is_this_file and file.stem not in sys.stdlib_module_names else "user_code"


@contextmanager
def blaming(culprit: str, parameters: Any = None) -> Iterator[None]:
    """Turn any error into one line, which repeats no secret among the culprit's ``parameters``.

    An error that the machine caused is no ``InputError``, so that it is never stored as a result.
    """
    try:
        yield
    except Exception as error:
        cause = without_secrets(without_secrets_of(parameters, _described(error)))
        if lack := _lack_behind(error):
            raise SystemExit(f"rocarc: error: {culprit} {lack}. It{cause}") from error
        raise InputError(culprit + cause) from error


def _described(error: Exception) -> str:
    """Give the error, and the last line of the user's code that ran."""
    if isinstance(error, InputError):
        return f": {error}"
    ours = (sys.prefix, str(Path(__file__).parents[2]), "<")
    frames = traceback.extract_tb(error.__traceback__)
    locations = [f" at {f.filename}:{f.lineno}" for f in frames if not f.filename.startswith(ours)]
    cause = " ".join(str(error).split())
    return f" raised {type(error).__name__}{''.join(locations[-1:])}: {cause}"


def _lack_behind(error: BaseException | None) -> str | None:
    """Say what the machine lacked, if this error or one that led to it comes from that."""
    if error is None:
        return None
    if _OUT_OF_MEMORY.search(repr(error)):
        return _LACKS[MemoryError]
    lack = next((lack for kind, lack in _LACKS.items() if isinstance(error, kind)), None)
    return lack or _lack_behind(error.__cause__ or error.__context__)
