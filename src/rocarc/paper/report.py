"""What a run ends with: the record of what made it, and its page."""

import shutil
import subprocess
from pathlib import Path
from typing import Any

import pandas as pd

from rocarc import __version__
from rocarc.files import sha256_of
from rocarc.paper.agreement import DIFFERS, NOT_COMPARABLE
from rocarc.paper.intervals import read_named
from rocarc.paper.records import Output, read_json, read_table, write_json
from rocarc.presentation.page import render

FORMAT = 1


def write_provenance(
    images: Path,
    backbone: Path,
    head: Path,
    environments: list[Path],
    provenance: Output,
    *,
    configuration: dict[str, Any],
    files: list[str],
) -> None:
    """Each environment's record lies in a folder named after its step. ``files`` are the user's."""
    seen = {path.parent.name: read_json(path) for path in environments}
    record = {
        "format": FORMAT,
        "version": __version__,
        "commit": _commit(Path(__file__).parents[3]),
        "configuration": configuration,
        "files": {file: sha256_of(Path(file)) for file in files},
        "data": read_json(images),
        "backbone": read_json(backbone),
        "head": read_json(head),
        "hardware": seen["timing"]["hardware"],
        "environments": seen,
    }
    write_json(provenance, record)


def _commit(checkout: Path) -> str | None:
    """None in an installed package, which may lie inside someone else's repository."""
    if not (checkout / ".git").exists() or not shutil.which("git"):
        return None
    command = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
    described = subprocess.run(command, cwd=checkout, capture_output=True, text=True, check=False)
    return described.stdout.strip() or None


def write_report(
    claims: Path,
    values: Path,
    differences: list[Path],
    tuning: Path,
    agreement: Path,
    provenance: Path,
    figures: list[Path],
    page: Output,
    *,
    captions: dict[str, str],
) -> None:
    """Write one page with the figures inside it. ``differences`` starts with those of the AUC."""
    marks = read_table(values)[["id", "origin", "seed_decides"]]
    judged, compared = read_table(claims).merge(marks), read_table(agreement)
    aucs, *others = map(read_named, differences)
    measures = [("AUC", aucs)]
    for table in others:
        measures += list(table.groupby("metric", sort=False))
    html = render(
        "paper/report.html",
        claims=judged.to_dict("records"),
        origins=judged["origin"].value_counts().index,
        edges=edge_warnings(read_table(tuning)),
        sizes=aucs["n_pos"].unique(),
        measures=[(name, _by_pair(table)) for name, table in measures],
        agreement=agreement_line(compared),
        differs=(compared["verdict"] == DIFFERS).any(),
        run=read_json(provenance),
        figures=[(path.stem, path.read_bytes(), captions[path.stem]) for path in figures],
    )
    page.write_text(html, "utf-8")


def _by_pair(differences: pd.DataFrame) -> list[tuple[Any, ...]]:
    pairs = differences.groupby(["method", "baseline"], sort=False)
    return [(*pair, rows.to_dict("records")) for pair, rows in pairs]


def edge_warnings(tuning: pd.DataFrame) -> list[str]:
    """A sentence wherever more than half of a method's fits chose the same end of a grid."""
    return [
        f"{method} chose the {edge}est {parameter} of its grid, {float(at['value'].iloc[0]):g}, "
        f"in {len(at) / len(fits):.0%} of its fits."
        for (method, parameter), fits in tuning.groupby(["method", "parameter"])
        for edge, at in fits.groupby("edge")
        if 2 * len(at) > len(fits)
    ]


def agreement_line(agreement: pd.DataFrame) -> str:
    """One sentence on the whole table."""
    compared = agreement[agreement["verdict"] != NOT_COMPARABLE]
    if compared.empty:
        return f"This run is not comparable with a reference: there is {agreement['reference'][0]}."
    names = compared["id"][compared["verdict"] == DIFFERS].tolist()
    if not names:
        return f"This run agrees with the reference on all {len(compared)} comparable rows."
    listed = ", ".join(names[:4]) + ", …" * (len(names) > 4)
    return f"This run differs from the reference on {len(names)} of {len(compared)} rows: {listed}."
