"""The last lines of a run: what it found and which page to open, or what went wrong."""

import atexit
import csv
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from rocarc.paper.launch.start import Run


def after_success(run: Run) -> None:
    """Name each page that this run wrote, and count the report's verdicts."""
    lines = []
    for page in _written_by(run, sorted(run.folder.glob("*.html"))):
        if page.name == "report.html":
            lines += [_verdicts(run.folder), _agreement(run.folder)]
        lines.append(f"Open {page.absolute()}")
    _print_last(lines)


def after_error(run: Run, logs: Path) -> None:
    """Repeat each failed job's own error, with the path of its log."""
    lines = []
    for log in _written_by(run, sorted(logs.rglob("*.log"))):
        text = log.read_text("utf-8", errors="replace").strip()
        last_line = text.rpartition("\n")[2]
        if last_line.startswith("rocarc: error:") or "Traceback (most recent call last)" in text:
            lines += [last_line, f"    Its log is {log.absolute()}"]
    _print_last(lines)


def _written_by(run: Run, files: Iterable[Path]) -> Iterator[Path]:
    return (file for file in files if file.stat().st_mtime >= run.started)


def _verdicts(folder: Path) -> str:
    counts = Counter(row["verdict"] for row in _rows(folder / "tables/claims.csv"))
    return (
        f"Verdicts on {counts.total()} claims: {counts['holds']} hold, {counts['fails']} fail, "
        f"{counts['inconclusive']} inconclusive."
    )


def _agreement(folder: Path) -> str:
    counts = Counter(row["verdict"] for row in _rows(folder / "tables/agreement.csv"))
    compared = counts["agrees"] + counts["differs"]
    if not compared:
        return "We have no run of our own with these data and settings to compare it with."
    if counts["differs"]:
        return f"It differs from our own run on {counts['differs']} of {compared} values."
    return f"It agrees with our own run on all {compared} comparable values."


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def _print_last(lines: list[str]) -> None:
    """Print after Snakemake's own closing lines, and after its progress bars are gone."""
    if lines:
        atexit.register(print, "", *lines, sep="\n", file=sys.stderr)
