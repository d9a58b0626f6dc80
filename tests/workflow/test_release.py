"""The folders that the releases wrote, and the names of rules that users type.

`tests/release/stored/results-folders.tar.xz` has each release's own run of CONFIGURATION, with
Snakemake's records and the files' times. It lacks the figures, the checkpoints and one large table,
and its arrays are empty.
"""

import json
import re
import tarfile

import pandas as pd
import pytest
import yaml

from tests.workflow.conftest import ROOT, rules

pytestmark = pytest.mark.workflow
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


@pytest.fixture
def open_folder(checkout, tmp_path):
    with tarfile.open(ROOT / "tests/release/stored/results-folders.tar.xz") as files:
        files.extractall(tmp_path, filter="data")
    (tmp_path / "mine.yaml").write_text(yaml.safe_dump(CONFIGURATION))

    def run(release, *arguments):
        options = ["--directory", tmp_path / release, "--configfile", tmp_path / "mine.yaml"]
        return checkout.run("snakemake", *options, "--rerun-incomplete", *arguments)

    return run


@pytest.mark.parametrize("release", ["0851deb", "8f3cc44", "112cb33"])
def test_a_releases_network_is_not_trained_again(release, open_folder, tmp_path):
    work = tmp_path / release / "results/mine/work"
    weights = (work / "paper.safetensors").read_bytes()
    assert "Epoch" not in open_folder(release, "train_backbone")
    assert {path.read_bytes() for path in work.glob("*.safetensors")} == {weights}


def test_the_first_releases_folder_is_taken_up_whole(open_folder, tmp_path):
    results = tmp_path / "a3a2561/results/mine"

    def state():
        return (
            {path.name for path in results.glob("tables/*")},
            (results / "work/paper.safetensors").read_bytes(),
            pd.read_csv(results / "tables/auc.csv", index_col=[0, 1, 2, 3])["auc"],
            set(pd.read_csv(results / "tables/claims.csv")["id"]),
        )

    tables, weights, auc, claims = state()
    assert "Epoch" not in open_folder("a3a2561")
    new_tables, new_weights, new_auc, new_claims = state()
    assert (tables <= new_tables, claims <= new_claims, weights == new_weights) == (True,) * 3
    assert new_auc[auc.index].mean() == pytest.approx(auc.mean(), abs=0.002)
    assert json.loads((results / "provenance.json").read_text())["format"] == 1
    assert "Nothing to be done" in open_folder("a3a2561")
    fewer = ["--config", "backbone_epochs=1", "backbone_recipe=fast"]
    assert "Epoch 1/1" in open_folder("a3a2561", "train_backbone", *fewer)


def test_a_default_folder_that_was_made_with_resnet_18_keeps_it(checkout, tmp_path):
    (work := tmp_path / "results/cifar10/work").mkdir(parents=True)
    (work / "backbone.json").write_text(json.dumps({"title": "ResNet-18 (ImageNet) at 128 px"}))
    plan = rules(checkout.run("snakemake", "--dry-run", "--directory", tmp_path))
    assert ("pretrained_weights" in plan, "published_weights" in plan) == (True, False)
