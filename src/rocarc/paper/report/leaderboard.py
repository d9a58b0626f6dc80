"""The leaderboard's page."""

from collections.abc import Mapping
from pathlib import Path

from rocarc.paper.benchmark.intervals import decimals_for
from rocarc.paper.benchmark.methods import metric_label
from rocarc.paper.data.splits import TEST_SHARE
from rocarc.paper.records import Output
from rocarc.paper.report.standings import Standings
from rocarc.paper.report.tidying import remove_unneeded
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
    caption: str,
    records: str,
) -> None:
    """Write one page with the figures inside it. ``figures`` has one for each metric, in order.

    The plots of metrics that have left the configuration are removed.
    """
    results = Standings(means, ranks, tests, overview, labels)
    html = render(
        "paper/report/leaderboard.html",
        results=results,
        labels=results.labels,
        metric_label=metric_label,
        figures=dict(zip(results.metrics, map(Path.read_bytes, figures), strict=True)),
        signed=lambda value: f"{value:+z.{decimals_for([value], 4)}f}",
        caption=caption,
        splits=splits,
        test_share=TEST_SHARE,
        **results.overview,
    )
    page.write_text(html, "utf-8")
    remove_unneeded(page.parent, records, figures, lambda name: name.startswith("leaderboard"))
