"""From a finished run and its study to a reference, and to the locked environments."""

import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from maintenance import REFERENCE, ROOT
from rocarc.files import sha256_of
from rocarc.paper.claims import judges
from rocarc.paper.data.cifar import SHA256
from rocarc.paper.records import read_json, read_table, write_json, write_table

SEEDS = list(range(10))
# Beside each run stands one with bfloat16 features, the coarsest that any device gives.
ROUNDED, ROUNDED_SEEDS = "-bfloat16", SEEDS[:3]
# Figure 8's follow-up. No study has its seed.
FOLLOW_UP_SEED, FOLLOW_UP_RUNS = 10, 2000
# The tables that each reference keeps, and the figures that it gives the docs.
_TABLES = {
    "demo": ("claims", "auc_differences", "study"),
    "default": ("claims", "auc_differences", "study", "auc_ceiling", "estimates"),
    "cifar10": ("claims", "auc_differences", "study", "auc_ceiling", "power", "levels"),
}
_FIGURES = {
    "default": ("fig6_auc", "estimates", "fig7_timing", "fig8_arctan_ratio"),
    "cifar10": ("study_differences",),
}
# Where each rule's jobs leave their time and memory, under benchmarks/.
_BENCHMARKS = {
    "images": "images.tsv",
    "backbone": "backbone.tsv",
    "head": "head.tsv",
    "fit": "figure6/fit.*/*.tsv",
    "baselines": "figure6/baselines.*/*.tsv",
    "ceiling": "ceiling.tsv",
    "timing": "timing.tsv",
    "simulate": "simulate/*.tsv",
}
# How often one row of a sound run may lie outside its tolerance.
_FALSE_ALARM = 0.002


def record(results: Path, name: str) -> None:
    """Write a reference's tables and provenance. The default run also gives the locks."""
    run = read_json(results / "provenance.json")
    if name != "demo":
        check_lossless(run)
    folder = REFERENCE / name
    folder.mkdir(parents=True, exist_ok=True)
    for table in _TABLES[name]:
        shutil.copyfile(results / f"tables/{table}.csv", folder / f"{table}.csv")
    study = Path("work/study", run["configuration"]["backbone"])
    exact = _by_seed(results / study, SEEDS)
    rounded = _by_seed(results.with_name(results.name + ROUNDED) / study, ROUNDED_SEEDS)
    allowed = tolerances(exact, rounded.filter(regex="^auc:|^fig6"))
    write_table(folder / "values.csv", values_of(results).join(allowed, on="id"))
    if name == "default":
        _lock(run["environments"])
        write_table(folder / "resources.csv", _resources(results / "benchmarks"))
    data = "digits" if name == "demo" else "cifar10"
    write_json(folder / "provenance.json", without_paths(run, data))
    if name in _FIGURES:
        copy_figures(results, folder, _FIGURES[name])


def record_leaderboard(results: Path) -> None:
    """Keep the summaries of our own leaderboard, and the means of its run on bounded columns."""
    folder = REFERENCE / "tables"
    folder.mkdir(exist_ok=True)
    for summary in ("means", "differences", "ranks", "tests"):
        shutil.copy(results / f"tables/leaderboard_{summary}.csv", folder)
    bounded = results.with_name(f"{results.name}-bounded")
    shutil.copy(bounded / "tables/leaderboard_means.csv", folder / "bounded_means.csv")


def record_follow_up(results: Path) -> None:
    """Judge the follow-up of Figure 8 by that claim's criterion, and keep the verdict."""
    table = read_table(results / "tables/arctan_ratio.csv")
    row = {"id": "fig8", "seed": FOLLOW_UP_SEED, "runs": table["run"].nunique()}
    folder = REFERENCE / "follow-up"
    folder.mkdir(exist_ok=True)
    write_table(
        folder / "claims.csv", pd.DataFrame([row | judges.estimated_angle(table)._asdict()])
    )


def copy_figures(results: Path, folder: Path, names: Iterable[str]) -> None:
    """Copy figures into the docs, and keep their hashes in a reference's folder."""
    drawn = (results / f"figures/{name}.png" for name in names)
    copies = [Path(shutil.copy(path, ROOT / "docs/figures")) for path in drawn]
    write_json(folder / "figures.json", {path.name: sha256_of(path) for path in copies})


def check_lossless(run: Any) -> None:
    """Stop unless the run is on the lossless CIFAR-10."""
    if run["data"]["sha256"] != SHA256:
        raise SystemExit(f"The run is on {run['data']['title']}, and not the lossless CIFAR-10.")


def values_of(results: Path) -> pd.DataFrame:
    """Return the numbers that later runs are set beside."""
    values = read_table(results / "work/values.csv").astype({"n_pos": "Int64"})
    return values.drop(columns="origin")


def tolerances(exact: pd.DataFrame, rounded: pd.DataFrame) -> pd.DataFrame:
    """Return Student's prediction limit for two seeds' difference, plus the most rounding moved.

    Both tables have a row a seed and a column a value. What no seed moves has no tolerance, and
    neither have timings, since all seeds share one sweep.
    """
    limit = np.sqrt(2) * stdtrit(len(exact) - 1, 1 - _FALSE_ALARM / 2) * exact.std()
    moved = (rounded - exact).abs().max().fillna(0)
    table = pd.DataFrame({"rounding": moved, "tolerance": limit + moved})
    return table.loc[exact.columns[exact.nunique() > 1]].map(lambda value: float(f"{value:.2g}"))


def _by_seed(study: Path, seeds: list[int]) -> pd.DataFrame:
    paths = (study / f"seed-{seed}/numbers.csv" for seed in seeds)
    return pd.DataFrame([read_table(path).set_index("id")["value"] for path in paths], index=seeds)


def _resources(benchmarks: Path) -> pd.DataFrame:
    """Return the time of each rule's jobs in all, and the most time and memory that one took."""
    rows = []
    for rule, pattern in _BENCHMARKS.items():
        jobs = pd.concat(pd.read_csv(path, sep="\t") for path in benchmarks.glob(pattern))
        figures = (jobs["s"].sum(), jobs["s"].max(), jobs["max_rss"].max())
        rows.append((rule, len(jobs), *map(round, figures)))
    return pd.DataFrame(rows, columns=["rule", "jobs", "total_seconds", "seconds", "megabytes"])


def _lock(environments: dict[str, Any]) -> None:
    """Write each step's conda packages, by version and build."""
    for step, seen in environments.items():
        name = "features-cpu" if step == "features" else step
        lines = [f"# envs/{name}.yaml as the reference run built it. ./run reference writes this."]
        lines += ["channels:", "  - conda-forge", "dependencies:"]
        lines += [f"  - {build}" for build in seen["builds"]]
        (ROOT / f"envs/locked/{name}.yaml").write_text("\n".join([*lines, ""]), "utf-8")


def without_paths(run: Any, data: str) -> Any:
    """Return a provenance without the machine's paths, and the builds that envs/locked has."""
    if "data" in run["configuration"]:
        run["configuration"]["data"] = data
    run["data"] |= {"data": data, "stamp": data}
    del run["environments"], run["files"]
    return run
