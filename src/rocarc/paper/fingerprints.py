"""Hashes by which a change to code, or to a user's files, is noticed."""

import ast
import hashlib
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from rocarc.files import files_under, sha256_of

_COMMENTS = {
    ".html": re.compile(rb"^[ \t]*\{#((?!#\}).)*#\}[ \t]*\n?|\{#.*?#\}", re.DOTALL | re.MULTILINE),
    ".mplstyle": re.compile(rb"^#.*\n?", re.MULTILINE),
    ".yaml": re.compile(rb"^[ \t]*#.*\n?|[ \t]+#.*", re.MULTILINE),
}


def of_bytes(content: bytes) -> str:
    """Return the SHA-256, in hexadecimal."""
    return hashlib.sha256(content).hexdigest()


def of_code(suffix: str, content: bytes) -> str:
    """Hash what a file of this kind does. Comments, docstrings and layout play no part."""
    if suffix in _COMMENTS:
        content = _COMMENTS[suffix].sub(b"", content)
    elif suffix == ".py":
        # A file that does not parse is left for its job to report.
        with suppress(SyntaxError, ValueError):
            content = ast.unparse(_without_docstrings(ast.parse(content))).encode()
    return of_bytes(content)


def of_source(path: Path) -> dict[str, str]:
    """Hash both a source file's bytes and their meaning. The first is quicker to check."""
    content = path.read_bytes()
    return {"sha256": of_bytes(content), "meaning": of_code(path.suffix, content)}


def of_contents(path: Path) -> str:
    """Hash a file's bytes, or the names and bytes of the files in a folder. Times play no part."""
    return of_files(path, files_under(path)) if path.is_dir() else sha256_of(path)


def of_files(folder: Path, files: Iterable[Path]) -> str:
    """Hash these files' bytes, and their names within the folder."""
    hashes = [(str(file.relative_to(folder)), sha256_of(file)) for file in files if file.exists()]
    return of_bytes(repr(hashes).encode())


def _without_docstrings(tree: ast.Module) -> ast.Module:
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
            has_docstring = ast.get_docstring(node, clean=False) is not None
            node.body = node.body[1:] if has_docstring else node.body
    return tree
