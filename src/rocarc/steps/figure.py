"""Draw one figure."""

from importlib import import_module
from pathlib import Path

from rocarc.figures.style import add_subject, house_style
from rocarc.steps.files import Output, read_json
from rocarc.steps.tables import read_table


def main(name: str, table: Path, subject: list[Path], pdf: Output, png: Output) -> None:
    """``subject`` holds the summaries of the data set and the backbone, if images were used."""
    with house_style():
        figure = import_module(f"rocarc.figures.{name}").draw(read_table(table))
        titles = [read_json(summary)["title"] for summary in subject]
        add_subject(figure, " · ".join(titles) or "Simulated data · no backbone")
        figure.savefig(pdf, metadata={"CreationDate": None})
        figure.savefig(png)
