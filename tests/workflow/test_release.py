"""The workflows that were released, and the folders that they wrote."""

import io
import json
import re
import subprocess
import tarfile

import pandas as pd
import pytest
import yaml

from tests import cifar_files
from tests.workflow.conftest import ROOT, Checkout, rules

pytestmark = pytest.mark.workflow
# What is run of each. The later ones stop before the simulated figures, which are slow and alike.
RELEASES = {"a3a2561": "all", "0851deb": "provenance", "8f3cc44": "provenance"}
COSTLY = {"images", "pretrained_weights", "train_backbone", "backbone", "head"}
TARGETS = {
    *("all", "simulations", "images", "train_backbone", "backbone", "head", "auc_table"),
    *("timing", "claims", "provenance", "report", "fig6_auc", "fig7_timing"),
    *("fig8_arctan_ratio", "tv_bounds", "convergence", "log_ratio", "roc_area", "coverage"),
    *("ceiling", "agreement", "latex", "power", "stage", "study", "study_differences"),
}
# Users name these too, in --set-resources and --forcerun.
WITH_WILDCARDS = {"pretrained_weights", "fit", "baselines", "simulate", "own_method"}
CONFIGURATION = {
    "data": "digits",
    "name": "mine",
    "seed": 0,
    "backbone": "paper",
    "weights": None,
    "image_size": 8,
    "device": "cpu",
    "precision": "full",
    "head_epochs": 5,
    "backbone_epochs": 2,
    "training_threads": 2,
    "n_pos": [8],
    "n_neg": 100,
    "trials": 2,
    "folds": 3,
    "alphas": [1, 0.1],
    "shards": 1,
    "timing_sizes": [100],
    "timing_repeats": 1,
    "timing_budget": 10,
    "max_runs": 2,
    "cache": None,
    "download_timeout": 60,
    "sources": [{"archive": {"url": "http://127.0.0.1/cifar.tar.gz", "sha256": "a" * 64}}],
}


def test_rules_keep_their_names(checkout):
    def listed(flag):
        return set(re.findall(r"^\w+", checkout.run("snakemake", flag), re.M))

    assert listed("--list-target-rules") >= TARGETS
    assert listed("--list-rules") >= WITH_WILDCARDS


def test_each_rule_describes_itself(checkout):
    listed = checkout.run("snakemake", "--list-rules", "--config", "metrics=[roc_auc]")
    rules = [line.partition(" ") for line in listed.splitlines() if re.match(r"[a-z]", line)]
    assert len(rules) > 40
    assert [name for name, _, text in rules if not re.fullmatch(r"\(.{20,}\.\)", text)] == []
    assert len({text for *_, text in rules}) == len(rules)


@pytest.fixture
def release(commit, tmp_path):
    archive = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip(f"needs a clone whose history holds {commit}")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(tmp_path / "source", filter="data")
    return Checkout(tmp_path / "release", tmp_path / "source")


@pytest.mark.parametrize(("commit", "target"), RELEASES.items())
def test_its_results_folder_is_taken_up_and_its_network_not_trained_again(
    release, target, checkout, tmp_path
):
    (tmp_path / "mine.yaml").write_text(yaml.safe_dump(CONFIGURATION))
    command = ["snakemake", "--directory", tmp_path, "--configfile", tmp_path / "mine.yaml"]
    results = tmp_path / "results/mine"

    def state():
        return (
            {path.relative_to(results) for path in results.rglob("*")},
            (results / "work/paper.safetensors").read_bytes(),
            pd.read_csv(results / "tables/auc.csv", index_col=[0, 1, 2, 3])["auc"],
            pd.read_csv(results / "tables/claims.csv", index_col="id"),
        )

    assert "Epoch 2/2" in release.run(*command, "--", target)
    files, weights, auc, claims = state()
    reseeded = rules(checkout.run(*command, "--dry-run", "--config", "seed=1", "--", target))
    assert {"simulate", "timing"} <= reseeded
    assert {"train_backbone", "backbone", "head"} <= reseeded
    assert not rules(checkout.run(*command, "--", target)) & COSTLY
    new_files, new_weights, new_auc, new_claims = state()
    assert files <= new_files
    assert weights == new_weights
    assert new_auc[auc.index].mean() == pytest.approx(auc.mean(), abs=0.002)
    # The releases' word for the same thing.
    criteria = claims["criterion"].str.replace(" laws", " distributions")
    pd.testing.assert_series_equal(criteria, new_claims["criterion"])
    assert json.loads((results / "provenance.json").read_text())["format"] == 1
    assert "Nothing to be done" in checkout.run(*command, "--", target)
    assert "Epoch 1/1" in checkout.run(*command, "--config", "backbone_epochs=1", "--", "head")


@pytest.mark.parametrize("commit", RELEASES)
def test_its_default_folder_keeps_resnet_18_and_its_features(release, checkout, serve, tmp_path):
    source = serve().offer("/cifar.tar.gz", cifar_files.archive(cifar_files.binary_files()))
    settings = {"sources": [{"archive": source}], "n_pos": [5], "n_neg": 20}
    (tmp_path / "mine.yaml").write_text(json.dumps(settings | {"cache": str(tmp_path / "cache")}))
    command = ["snakemake", "head", "--directory", tmp_path, "--configfile", tmp_path / "mine.yaml"]
    assert "pretrained_weights" in rules(release.run(*command))

    def planned_with(*changes):
        return rules(checkout.run(*command, "--dry-run", "--config", "trials=3", *changes))

    # The first look at the folder already notices a changed setting.
    assert planned_with("precision=full") == {"backbone", "head"}
    assert planned_with() == set()
    assert planned_with("download_timeout=5") == set()
    assert planned_with("name=new") == {"images", "published_weights", "backbone", "head"}
