"""Remove our own figures and tables that the configuration no longer asks for."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from rocarc.paper import jobs


def remove_unneeded(
    folder: Path, records: Path, needed: Iterable[Path], is_in_scope: Callable[[str], bool]
) -> None:
    """Remove each figure or table whose name is in scope, unless ``needed`` descends from its job.

    Only what a job wrote is removed, so a user's own file in these folders stays.
    """
    kept = jobs.outputs_of(jobs.lineage(records, needed))
    ours = jobs.outputs_of(jobs.read_records(records).values()) | set(_made_by_version_0_1(folder))
    for path in ours - kept:
        is_public = path.is_relative_to(folder / "figures") or path.is_relative_to(
            folder / "tables"
        )
        if is_public and is_in_scope(path.name):
            path.unlink(missing_ok=True)


def _made_by_version_0_1(folder: Path) -> Iterator[Path]:
    """Yield the optional files of a folder whose jobs left only their logs."""
    logs = folder / "logs"
    figures = [log.stem for log in logs.glob("metric_*.log")]
    figures += [log.stem.replace("figure", "leaderboard", 1) for log in logs.glob("*/figure_*.log")]
    yield from (folder / f"figures/{name}.{kind}" for name in figures for kind in ("pdf", "png"))
    yield from (folder / f"tables/own_timing/{log.stem}.csv" for log in logs.glob("own_timing/*"))
    if (logs / "metrics_table.log").exists():
        yield from (folder / "tables/metrics.csv", folder / "tables/metric_differences.csv")
