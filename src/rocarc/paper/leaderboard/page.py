"""The leaderboard's page."""

from collections.abc import Mapping
from pathlib import Path

from rocarc.paper.leaderboard import TEST_SHARE
from rocarc.paper.leaderboard.results import Results
from rocarc.paper.methods import metric_label
from rocarc.paper.records import Output
from rocarc.presentation.page import render


def write_page(
    means: Path,
    ranks: Path,
    tests: Path,
    overview: Path,
    figures: list[Path],
    page: Output,
    *,
    splits: int,
    labels: Mapping[str, str],
) -> None:
    """Write one page with the figures inside it. ``figures`` has one for each metric, in order."""
    results = Results(means, ranks, tests, overview, labels)
    html = render(
        "paper/leaderboard/page.html",
        results=results,
        labels=results.labels,
        metric_label=metric_label,
        figures=dict(zip(results.metrics, map(Path.read_bytes, figures), strict=True)),
        splits=splits,
        test_share=TEST_SHARE,
        **results.overview,
    )
    page.write_text(html, "utf-8")
