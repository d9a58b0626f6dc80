"""Passages of the docs that a function writes. Each stands between two comments that name it."""

import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from maintenance import ROOT

_PASSAGE = re.compile(r"(<!-- reference: (\w+) -->\n).*?(<!-- end -->)", re.S)


def rewritten_pages(writers: Iterable[Callable[[], str]]) -> dict[Path, str]:
    """Return each page with every passage as the function of its name writes it."""
    by_name = {writer.__name__: writer for writer in writers}

    def rewritten(found: re.Match[str]) -> str:
        opening, name, closing = found.groups()
        return f"{opening}{by_name[name]()}\n{closing}"

    pages = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    return {page: _PASSAGE.sub(rewritten, page.read_text("utf-8")) for page in pages}


def markdown_table(heading: Sequence[Any], rows: Iterable[Iterable[Any]]) -> str:
    """Return a table with this heading and these rows."""
    lines = (heading, ["---"] * len(heading), *rows)
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)
