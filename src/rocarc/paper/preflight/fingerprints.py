"""Short hashes that tell Snakemake when a rule's code or a user's files have changed."""

import ast
import hashlib
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from importlib.util import resolve_name
from pathlib import Path

from rocarc.files import files_under
from rocarc.paper.preflight.settings import BUILT_IN_DATA

# A checkpoint's name holds this. Change it when the same settings would train other weights, and
# only then, since every user's training starts again. The first is the hash of format 1's code.
TRAINING_VERSION = "328c8b28cddbd65a"
# Code that was mended for input on which it had failed, and the released code whose hash it keeps,
# so that nobody's features are extracted again. Any further edit reruns the rule as usual.
_RELEASED_AS = {"e021902486c9966f": "568368727dbe569d", "edcdb9254d2688d6": "9f15490b4c75f0f6"}
# A comparison imports these to show itself, which no step asks it to.
_UNUSED = ("rocarc.reporting.pages", "rocarc.reporting.text")


def of_source(package: Path, modules: Iterable[str]) -> str:
    """Hash these modules and all that they import from the package, wherever it is checked out."""
    digest = hashlib.sha256()
    for path in sorted(source_files(package, modules)):
        digest.update(path.relative_to(package).as_posix().encode() + path.read_bytes())
    short = digest.hexdigest()[:16]
    return _RELEASED_AS.get(short, short)


def of_contents(files: Iterable[Path]) -> str:
    """Hash what these files hold, wherever they lie."""
    return hashlib.sha256(b"\0".join(path.read_bytes() for path in files)).hexdigest()[:16]


def of_values(values: object) -> str:
    """Hash strings, numbers and lists of them."""
    return hashlib.sha256(repr(values).encode()).hexdigest()[:16]


def path_word(name: str) -> str:
    """For a name that may hold anything. Names that differ in case alone get different words."""
    if re.fullmatch(r"[a-z0-9_]{1,40}", name):
        return name
    digest = hashlib.sha256(name.encode()).hexdigest()[:8]
    return f"{re.sub(r'[^a-z0-9]+', '_', name.lower())[:40]}-{digest}"


def own_source_files(home: str) -> list[Path]:
    """A user's file or local package, and all that it imports from its own folder."""
    folder = Path(home).parent if home.endswith(".py") else Path()
    pending, found = [home], set()
    if home.endswith(".py"):
        found.add(Path(home))
        pending = list(_own_imports(Path(home), folder))
    while pending:
        for path in set(_files_below(folder, pending.pop().split("."))) - found:
            found.add(path)
            pending += _own_imports(path, folder)
    return sorted(found)


def of_files(data: str) -> str:
    """Hash the names, sizes and times of a file, or of the user's files in a folder."""
    if data in BUILT_IN_DATA:
        return data
    digest = hashlib.sha256()
    for path in filter(Path.exists, files_under(Path(data)) or [Path(data)]):
        status = path.stat()
        digest.update(repr((str(path), status.st_size, status.st_mtime_ns)).encode())
    return digest.hexdigest()[:16]


def source_files(package: Path, modules: Iterable[str]) -> set[Path]:
    """The import closure. A module owns the files of its name beside it, such as a template.

    The package's own ``__init__.py`` is followed but left out: it holds the version and the list
    of public names, which change no result.
    """
    root = package / "__init__.py"
    pending = [*(f"{package.name}.{name}" for name in modules), *_eager_imports(root)]
    found = {root}
    while pending:
        name = pending.pop()
        if name.startswith(_UNUSED):
            continue
        pending += _public_imports(root, name)
        for path in set(_files_of(package, name)) - found:
            found.update(path.parent.glob(f"{path.stem}.*"))
            holder = ".".join(path.parent.relative_to(package.parent).parts)
            pending += _imports(ast.walk(_parse(path.read_bytes())), holder)
    return found - {root}


def _files_of(package: Path, name: str) -> Iterator[Path]:
    """The files that importing a dotted name runs. Its last part may be a function or a class."""
    top, *parts = name.split(".")
    return _files_below(package, parts if top == package.name else [])


def _files_below(path: Path, parts: list[str]) -> Iterator[Path]:
    for part in parts:
        path /= part
        yield from filter(Path.is_file, (path.with_suffix(".py"), path / "__init__.py"))


def _own_imports(path: Path, folder: Path) -> Iterator[str]:
    """Code that cannot run is left for the method's check to report."""
    holder = ".".join(path.parent.relative_to(folder).parts)
    with suppress(SyntaxError, ImportError, ValueError):
        yield from _imports(ast.walk(_parse(path.read_bytes())), holder)


def _imports(nodes: Iterable[ast.AST], holder: str) -> Iterator[str]:
    """Absolute dotted names. ``holder`` is the package from which relative ones start."""
    for node in nodes:
        if isinstance(node, ast.Import):
            for alias in node.names:
                # "import a.b" also gives access to all of "a".
                yield from (alias.name, alias.name.partition(".")[0])
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), holder)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def _eager_imports(root: Path) -> Iterator[str]:
    """What the package imports whenever any part of it runs."""
    return _imports(_parse(root.read_bytes()).body, root.parent.name)


def _public_imports(root: Path, name: str) -> list[str]:
    """Where public names really live: one for ``rocarc.compare``, and all for ``rocarc``."""
    top, _, wanted = name.partition(".")
    if top != root.parent.name or "." in wanted:
        return []
    homes = _imports(ast.walk(_parse(root.read_bytes())), top)
    return [home for home in homes if "." in home and wanted in ("", "*", home.split(".")[-1])]


_parse = cache(ast.parse)
