"""From a finished run and its study to a reference, and to the locked environments."""

import shutil
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from maintenance import REFERENCE, ROOT
from rocarc.files import sha256_of
from rocarc.paper.datasets.cifar import SHA256
from rocarc.paper.records import read_json, read_table, write_json, write_table

SEEDS = list(range(10))
# Beside each run stands one with bfloat16 features, the coarsest that any device gives.
ROUNDED, ROUNDED_SEEDS = "-bfloat16", SEEDS[:3]
_TABLES = ("claims", "auc_differences", "study")
_TABLES_OF_FULL_RUN = ("auc_ceiling", "power", "levels")
_FIGURES = ("fig6_auc", "fig7_timing", "fig8_arctan_ratio", "study_differences")
_RULES = ("images", "backbone", "head", "fit", "baselines", "timing", "simulate")
# How often one row of a sound run may lie outside its tolerance.
_FALSE_ALARM = 0.002


def record(results: Path, name: str) -> None:
    """The small tables, the provenance and the locks; for the full run also the docs' figures."""
    run, folder = read_json(results / "provenance.json"), REFERENCE / name
    is_full = name == "cifar10"
    if is_full:
        check_lossless(run)
    folder.mkdir(parents=True, exist_ok=True)
    for table in (*_TABLES, *_TABLES_OF_FULL_RUN * is_full):
        shutil.copyfile(results / f"tables/{table}.csv", folder / f"{table}.csv")
    study = Path("work/study", run["configuration"]["backbone"])
    exact = _by_seed(results / study, SEEDS)
    rounded = _by_seed(results.with_name(results.name + ROUNDED) / study, ROUNDED_SEEDS)
    allowed = tolerances(exact, rounded.filter(regex="^auc:|^fig6"))
    write_table(folder / "values.csv", values_of(results).join(allowed, on="id"))
    _lock(run["environments"])
    write_json(folder / "provenance.json", without_paths(run, "cifar10" if is_full else "digits"))
    if is_full:
        write_table(folder / "resources.csv", _resources(results / "benchmarks"))
        drawn = (results / f"figures/{figure}.png" for figure in _FIGURES)
        copies = [Path(shutil.copy(path, ROOT / "docs/figures")) for path in drawn]
        write_json(folder / "figures.json", {path.name: sha256_of(path) for path in copies})


def check_lossless(run: Any) -> None:
    """Nothing else may be recorded as CIFAR-10's."""
    if run["data"]["sha256"] != SHA256:
        raise SystemExit(f"The run is on {run['data']['title']}, and not the lossless CIFAR-10.")


def values_of(results: Path) -> pd.DataFrame:
    """The numbers that later runs are set beside."""
    values = read_table(results / "work/values.csv").astype({"n_pos": "Int64"})
    return values.drop(columns=["origin", "seed_decides"])


def tolerances(exact: pd.DataFrame, rounded: pd.DataFrame) -> pd.DataFrame:
    """Student's prediction limit for two seeds' difference, plus the most that rounding moved.

    Both tables have a row a seed and a column a value. What no seed moves has no tolerance, and
    neither have timings, since all seeds share one sweep.
    """
    limit = np.sqrt(2) * stdtrit(len(exact) - 1, 1 - _FALSE_ALARM / 2) * exact.std()
    moved = (rounded - exact).abs().max().fillna(0)
    table = pd.DataFrame({"rounding": moved, "tolerance": limit + moved})
    return table.loc[exact.columns[exact.nunique() > 1]].map(lambda value: float(f"{value:.2g}"))


def _by_seed(study: Path, seeds: list[int]) -> pd.DataFrame:
    paths = (study / f"seed-{seed}/values.csv" for seed in seeds)
    return pd.DataFrame([read_table(path).set_index("id")["value"] for path in paths], index=seeds)


def _resources(benchmarks: Path) -> pd.DataFrame:
    """Of each rule's jobs, the most that one took."""
    rows = []
    for rule in _RULES:
        jobs = pd.concat(pd.read_csv(path, sep="\t") for path in benchmarks.glob(f"{rule}*.tsv"))
        rows.append((rule, len(jobs), round(jobs["s"].max()), round(jobs["max_rss"].max())))
    return pd.DataFrame(rows, columns=["rule", "jobs", "seconds", "megabytes"])


def _lock(environments: dict[str, Any]) -> None:
    """Each step's conda packages, by version and build."""
    for step, seen in environments.items():
        name = "features-cpu" if step == "features" else step
        lines = [f"# envs/{name}.yaml as the reference run built it. ./run reference writes this."]
        lines += ["channels:", "  - conda-forge", "dependencies:"]
        lines += [f"  - {build}" for build in seen["builds"]]
        (ROOT / f"envs/locked/{name}.yaml").write_text("\n".join([*lines, ""]), "utf-8")


def without_paths(run: Any, data: str) -> Any:
    """The builds are in envs/locked."""
    run["configuration"] |= {"data": data, "cache": None, "sources": None}
    run["data"] |= {"data": data, "stamp": data}
    del run["environments"], run["files"]
    return run
