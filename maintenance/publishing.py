"""The published weights and features, and the reference of the run from those features."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import stopping
from maintenance import REFERENCE, recording
from rocarc.files import sha256_of
from rocarc.paper.claims.catalogue import CLAIMS
from rocarc.paper.claims.step import judge
from rocarc.paper.data.labelled import FeatureSet
from rocarc.paper.data.published import FEATURES, FOLDER, ORIGIN, WEIGHTS
from rocarc.paper.records import read_json, read_table, write_json, write_table

_GROUPS = 12


def publish(results: Path) -> None:
    """Publish the weights, the head's features and the provenance of config/paper-cpu.yaml."""
    run = read_json(results / "provenance.json")
    recording.check_lossless(run)
    FOLDER.mkdir(exist_ok=True)
    shutil.copyfile(results / "work/paper.safetensors", FOLDER / WEIGHTS)
    found = FeatureSet.load(results / "work/figure6/data.npz")
    np.savez_compressed(
        FOLDER / FEATURES,
        classes=found.classes,
        train=found.train.astype(np.float16),
        train_labels=found.train_labels,
        test=found.test.astype(np.float16),
        test_labels=found.test_labels,
    )
    files = {name: sha256_of(FOLDER / name) for name in (WEIGHTS, FEATURES)}
    write_json(FOLDER / ORIGIN, recording.without_paths(run, "cifar10") | {"files": files})


def record(results: Path) -> None:
    """Record a run with ``features: published``. Its simulations are those of the default run."""
    for table in ("claims", "auc_differences", "auc_ceiling"):
        shutil.copyfile(results / f"tables/{table}.csv", FOLDER / f"{table}.csv")
    allowed = read_table(REFERENCE / "default/values.csv").set_index("id")[["tolerance"]]
    drawn = draw_tolerances(read_table(results / "tables/auc.csv"))
    allowed.loc[drawn.index, "tolerance"] = drawn
    write_table(FOLDER / "values.csv", recording.values_of(results).join(allowed, on="id"))
    write_table(FOLDER / "stopping.csv", stopping.means())
    run = read_json(results / "provenance.json")
    write_json(FOLDER / "provenance.json", recording.without_paths(run, "cifar10"))


def draw_tolerances(auc: pd.DataFrame) -> pd.Series:
    """Return tolerances for fixed features, on which groups of trials stand in for seeds."""
    rows = []
    for _, group in auc.groupby(auc["trial"] % _GROUPS):
        means = group.groupby(["method", "n_pos"])["auc"].mean()
        rows.append(
            {f"auc:{method}:{n_pos}": mean for (method, n_pos), mean in means.items()}
            | {claim.id: judge(claim, group).value for claim in CLAIMS if claim.table == "auc"}
        )
    # A whole run averages the groups, and varies that much less.
    scaled = pd.DataFrame(rows) / np.sqrt(_GROUPS)
    return recording.tolerances(scaled, scaled)["tolerance"]
