"""Write the run's report."""

from pathlib import Path

from rocarc.pages.run_report import render_run_report
from rocarc.steps.files import Output, read_json
from rocarc.steps.tables import read_table


def main(
    claims: Path,
    differences: Path,
    provenance: Path,
    figures: list[Path],
    page: Output,
    *,
    captions: dict[str, str],
) -> None:
    """Write one page with the figures inside it."""
    shown = [(path.stem, path.read_bytes(), captions[path.stem]) for path in figures]
    html = render_run_report(
        read_table(claims), read_table(differences), read_json(provenance), shown
    )
    page.write_text(html, "utf-8")
