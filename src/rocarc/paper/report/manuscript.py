"""The step that ends the target ``manuscript``."""

from pathlib import Path

from rocarc.paper import jobs
from rocarc.paper.records import Output, write_json


def write_contents(figures: list[Path], contents: Output, *, records: str) -> None:
    """List the figures, and remove those that our jobs drew for an earlier configuration."""
    folder = figures[0].parent
    for path in jobs.outputs_of(jobs.read_records(Path(records)).values()):
        if path.parent == folder and path not in figures:
            path.unlink(missing_ok=True)
    write_json(contents, [path.name for path in figures])
