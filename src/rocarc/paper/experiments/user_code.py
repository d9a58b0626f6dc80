"""Loading the user's own code, and saying in one line where it went wrong."""

import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module  # noqa: TID251 - the rule hashes the user's code itself
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any

from rocarc.errors import InputError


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
    if not home.endswith(".py"):
        return import_module(home)
    # Under a name of its own, since the file may be called like a module that is already loaded.
    spec: Any = spec_from_file_location("user_code", home)
    sys.modules[spec.name] = module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@contextmanager
def blaming(culprit: str) -> Iterator[None]:
    """Turn any error into one line, which names the last line of the user's code that ran."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{culprit}: {error}") from error
    except Exception as error:
        ours = (sys.prefix, str(Path(__file__).parents[2]), "<")
        frames = traceback.extract_tb(error.__traceback__)
        locations = [
            f" at {f.filename}:{f.lineno}" for f in frames if not f.filename.startswith(ours)
        ]
        cause = " ".join(str(error).split())
        raise InputError(
            f"{culprit} raised {type(error).__name__}{''.join(locations[-1:])}: {cause}"
        ) from error
