"""Remove our own figures and tables that the configuration no longer asks for.

Only what is still as a job wrote it is ours. A user's file stays, even under a name that we used.
"""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from rocarc.paper import jobs
from rocarc.paper.records import Output, write_json


def remove_unneeded(
    folder: Path, records: str, needed: Iterable[Path], is_in_scope: Callable[[str], bool]
) -> None:
    """Remove each figure or table whose name is in scope, unless ``needed`` descends from it."""
    known = jobs.read_records(Path(records))
    kept = jobs.public_files(jobs.lineage(known, needed))
    recorded = {Path(file).expanduser() for record in known.values() for file in record["output"]}
    unrecorded = set(_shown_by_logs(folder)) - recorded
    for path in (jobs.public_files(known.values()) | unrecorded) - kept:
        if {folder / "figures", folder / "tables"} & set(path.parents) and is_in_scope(path.name):
            path.unlink(missing_ok=True)


def write_manuscript(figures: list[Path], contents: Output, *, records: str) -> None:
    """End the target ``manuscript``: list its figures, and remove those that it no longer has."""
    for path in jobs.public_files(jobs.read_records(Path(records)).values()) - set(figures):
        if path.parent == figures[0].parent:
            path.unlink()
    write_json(contents, [path.name for path in figures])


def _shown_by_logs(folder: Path) -> Iterator[Path]:
    """Yield the optional files of jobs with no record: version 0.1's, or with ``work/`` deleted."""
    logs = folder / "logs"
    figures = [log.stem for log in (*logs.glob("figures/*.log"), *logs.glob("metric_*.log"))]
    figures += [log.stem.replace("figure", "leaderboard", 1) for log in logs.glob("*/figure_*.log")]
    yield from (folder / f"figures/{name}.{kind}" for name in figures for kind in ("pdf", "png"))
    yield from (folder / f"tables/own_timing/{log.stem}.csv" for log in logs.glob("own_timing/*"))
    if (logs / "metrics_table.log").exists():
        yield from (folder / "tables/metrics.csv", folder / "tables/metric_differences.csv")
