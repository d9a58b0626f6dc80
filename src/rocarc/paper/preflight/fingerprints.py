"""Short hashes that tell Snakemake when a rule's code or a user's files have changed."""

import ast
import hashlib
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

import yaml

from rocarc.files import files_under
from rocarc.paper.preflight.imports import source_files
from rocarc.paper.preflight.settings import BUILT_IN_DATA

_COMMENTS = {
    ".html": re.compile(rb"^[ \t]*\{#((?!#\}).)*#\}[ \t]*\n?|\{#.*?#\}", re.DOTALL | re.MULTILINE),
    ".mplstyle": re.compile(rb"^#.*\n?", re.MULTILINE),
}


def of_source(package: Path, modules: Iterable[str]) -> str:
    """Hash these modules and all that they import from the package, wherever it is checked out."""
    return of_code(sorted(source_files(package, modules)))


def of_code(files: Iterable[Path]) -> str:
    """Hash what these files do. Comments, docstrings and the layout of code play no part."""
    return _short_hash(_without_comments(path.suffix, path.read_bytes()) for path in files)


def of_contents(files: Iterable[Path]) -> str:
    """Hash the bytes of these files, wherever they lie."""
    return _short_hash(path.read_bytes() for path in files)


def of_files(data: str) -> str:
    """Hash the names, sizes and times of a file, or of the user's files in a folder."""
    if data in BUILT_IN_DATA:
        return data
    digest = hashlib.sha256()
    for path in filter(Path.exists, files_under(Path(data)) or [Path(data)]):
        status = path.stat()
        digest.update(repr((str(path), status.st_size, status.st_mtime_ns)).encode())
    return digest.hexdigest()[:16]


def path_word(name: str) -> str:
    """Return a word that stands for a name in paths, also where those ignore letter case."""
    if re.fullmatch(r"[a-z0-9_]{1,40}", name):
        return name
    digest = hashlib.sha256(name.encode()).hexdigest()[:8]
    return f"{re.sub(r'[^a-z0-9]+', '_', name.lower())[:40]}-{digest}"


def _short_hash(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:16]


@cache
def _without_comments(suffix: str, content: bytes) -> bytes:
    """Return a file's meaning. One that does not parse is left for its job to report."""
    if suffix in _COMMENTS:
        return _COMMENTS[suffix].sub(b"", content)
    with suppress(SyntaxError, ValueError, yaml.YAMLError):
        if suffix == ".py":
            return ast.unparse(_without_docstrings(ast.parse(content))).encode()
        if suffix in (".yaml", ".yml"):
            return repr(yaml.safe_load(content)).encode()
    return content


def _without_docstrings(tree: ast.Module) -> ast.Module:
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
            has_docstring = ast.get_docstring(node, clean=False) is not None
            node.body = node.body[1:] if has_docstring else node.body
    return tree
