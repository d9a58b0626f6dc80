"""Which source files a step or a user's method imports. Nothing is run to find out."""

import ast
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from importlib.util import resolve_name
from pathlib import Path

# A comparison imports these to show itself, which no step asks it to.
_UNUSED = ("rocarc.reporting.pages", "rocarc.reporting.text")


def source_files(package: Path, modules: Iterable[str]) -> set[Path]:
    """Return the files of these modules, and of all that they import from the package.

    Files of a module's name beside it, such as its template, count as part of it. The package's
    ``__init__.py`` is followed but left out: it holds the version and the list of public names,
    which change no result.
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
            pending += _imports_in(path.read_bytes(), holder)
    return found - {root}


def user_source_files(address: str) -> list[Path]:
    """Return the user's file or local package, and all that it imports from its own folder.

    ``address`` is ``FILE.py:name`` or ``package.module:name``.
    """
    home = address.rpartition(":")[0]
    if home.endswith(".py"):
        folder = Path(home).parent
        found = {Path(home)}
        pending = _user_imports(Path(home), folder)
    else:
        folder = Path()
        found = set()
        pending = [home]
    while pending:
        for path in set(_files_below(folder, pending.pop().split("."))) - found:
            found.add(path)
            pending += _user_imports(path, folder)
    return sorted(found)


def _files_of(package: Path, name: str) -> Iterator[Path]:
    """Yield the files that importing a dotted name runs. It may end in a function or a class."""
    top, *parts = name.split(".")
    return _files_below(package, parts if top == package.name else [])


def _files_below(path: Path, parts: list[str]) -> Iterator[Path]:
    for part in parts:
        path /= part
        yield from filter(Path.is_file, (path.with_suffix(".py"), path / "__init__.py"))


def _user_imports(path: Path, folder: Path) -> list[str]:
    """Return what a file imports. Code that cannot run is left for the method's job to report."""
    holder = ".".join(path.parent.relative_to(folder).parts)
    with suppress(SyntaxError, ImportError, ValueError):
        return list(_imports_in(path.read_bytes(), holder))
    return []


@cache
def _imports_in(source: bytes, holder: str) -> tuple[str, ...]:
    return tuple(_imports(ast.walk(ast.parse(source)), holder))


def _imports(nodes: Iterable[ast.AST], holder: str) -> Iterator[str]:
    """Yield absolute dotted names. ``holder`` is the package from which relative ones start."""
    for node in nodes:
        if isinstance(node, ast.Import):
            for alias in node.names:
                # "import a.b" also gives access to all of "a".
                yield from (alias.name, alias.name.partition(".")[0])
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), holder)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def _eager_imports(root: Path) -> Iterator[str]:
    """Yield what the package imports whenever any part of it runs."""
    return _imports(ast.parse(root.read_bytes()).body, root.parent.name)


def _public_imports(root: Path, name: str) -> list[str]:
    """Return where public names really live: one for ``rocarc.compare``, and all for ``rocarc``."""
    top, _, wanted = name.partition(".")
    if top != root.parent.name or "." in wanted:
        return []
    homes = _imports_in(root.read_bytes(), top)
    return [home for home in homes if "." in home and wanted in ("", "*", home.split(".")[-1])]
