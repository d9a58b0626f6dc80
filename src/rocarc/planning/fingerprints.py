"""Short hashes that tell Snakemake when a rule's code or a user's files have changed."""

import ast
import hashlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from rocarc.data.listing import files_under
from rocarc.planning.settings import BUILT_IN_DATA


def of_source(package: Path, modules: Iterable[str]) -> str:
    """Hash these modules and all that they import from the package, wherever it is checked out."""
    digest = hashlib.sha256()
    for path in sorted(_source_files(package, modules)):
        digest.update(path.relative_to(package).as_posix().encode() + path.read_bytes())
    return digest.hexdigest()[:16]


def of_files(data: str) -> str:
    """Hash the names, sizes and times of a file, or of the user's files in a folder."""
    if data in BUILT_IN_DATA:
        return data
    digest = hashlib.sha256()
    for path in filter(Path.exists, files_under(Path(data)) or [Path(data)]):
        status = path.stat()
        digest.update(repr((str(path), status.st_size, status.st_mtime_ns)).encode())
    return digest.hexdigest()[:16]


def _source_files(package: Path, modules: Iterable[str]) -> set[Path]:
    """The import closure. A module owns the files of its name beside it, such as a template."""
    pending = {package.joinpath(*name.split(".")).with_suffix(".py") for name in modules}
    found: set[Path] = set()
    while pending:
        path = pending.pop()
        found.update(path.parent.glob(f"{path.stem}.*"), [path])
        # Our __init__ files import nothing when they run.
        found.update(package / up / "__init__.py" for up in path.relative_to(package).parents)
        pending |= _imports(package, path.read_bytes()) - found
    return found


@cache
def _imports(package: Path, code: bytes) -> frozenset[Path]:
    names = []
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            names += [f"{node.module}", *(f"{node.module}.{alias.name}" for alias in node.names)]
    paths = (package.parent.joinpath(*name.split(".")).with_suffix(".py") for name in names)
    return frozenset(path for path in paths if path.is_relative_to(package) and path.exists())
