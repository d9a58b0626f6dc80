"""The commands of docs/extending.md, and what they should leave behind."""

import json
import re
import shlex
import shutil

import numpy as np
import pandas as pd
import pytest
import timm
from safetensors.torch import save_file
from scipy import stats
from sklearn.metrics import average_precision_score
from sklearn.preprocessing import StandardScaler

from rocarc.files import sha256_of
from tests.workflow.conftest import ROOT, planned, rules, shell

pytestmark = pytest.mark.workflow
PAGE = (ROOT / "docs/extending.md").read_text("utf-8")
FITTING = {"head", "fit", "baselines", "own_method", "simulate", "timing", "own_timing"}


@pytest.fixture
def follow(checkout, copied):
    """Save a section's files and run its commands, in a folder that holds the finished demo."""
    shutil.copytree(checkout.folder / "examples", copied / "examples")
    (copied / "rocarc").symlink_to(checkout.folder)
    (copied / "run").write_text(f'#!/bin/sh\nexec "{checkout.folder}/run" "$@"\n')
    (copied / "run").chmod(0o755)

    def section(title, *, only=slice(None), more=""):
        text = PAGE.partition(f"## {title}\n")[2].partition("\n## ")[0]
        for name, content in re.findall(r"```\w+\n[#%] (\S+)\n(.*?)```", text, re.S):
            if not (copied / name).exists():
                (copied / name).write_text(content)
        commands = re.findall(r"^    (\./run .*|pdflatex .*)", text, re.M)[only]
        assert commands
        return "".join(shell(f"{command} {more}", copied) for command in commands)

    return section


def test_methods_join_figure_6_and_an_edit_reruns_one_alone(follow, copied):
    results = copied / "results/demo"
    after = {
        "measure",
        "auc_table",
        "fig6_auc",
        "fig7_timing",
        "claims",
        "provenance",
        "agreement",
        "latex",
        "report",
        "all",
    }
    assert rules(follow("Your method in Figure 6", only=slice(1))) == {
        "check_method",
        "own_method",
        *after,
    }
    follow("Your method in Figure 6", only=slice(1, 2))
    auc, differences = (
        pd.read_csv(results / f"tables/{n}.csv") for n in ("auc", "auc_differences")
    )
    assert auc.groupby("method")["auc"].mean()[["neighbours", "SVM (RBF)"]].min() > 0.95
    assert {"neighbours", "SVM (RBF)"} <= set(differences["method"])
    assert "differs" not in (results / "tables/agreement.csv").read_text()
    with (copied / "examples/neighbours.py").open("a") as file:
        file.write("EDITED = 1\n")
    plan = follow("Your method in Figure 6", only=slice(1, 2), more="--dry-run")
    assert set(re.findall(r"wildcards: .*group=([\w-]+)", plan)) == {"neighbours"}


def test_the_published_features_give_figure_6_without_images_or_torch(follow, copied):
    (copied / "few.yaml").write_text("{trials: 1, shards: 1, n_pos: [120]}")
    output = follow("On CIFAR-10, without a download", more="--configfile few.yaml")
    results = copied / "results/published"
    assert {"own_method", "fig6_auc"} <= rules(output)
    assert not rules(output) & {"images", "backbone"}
    records = [json.loads(path.read_text()) for path in results.glob("work/jobs/*.json")]
    assert {"torch" in record["environment"]["packages"] for record in records} == {False}
    means = pd.read_csv(results / "tables/auc.csv").groupby("method")["auc"].mean()
    assert means["neighbours"] > 0.9
    # One trial, against the mean of 96, varies seven times as much as two such means.
    reference = pd.read_csv(ROOT / "reference/paper-cpu/values.csv").query("n_pos == 120")
    assert len(reference) == len(means) - 1
    for row in reference.itertuples():
        assert means[row.method] == pytest.approx(row.value, abs=7 * row.tolerance)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not on PATH")
def test_a_method_is_the_subject_and_a_change_refits_no_more_than_it_must(follow, copied, browse):
    title, results = "Your method as the subject", copied / "results/cancer"
    output = follow(title)
    assert "Output written on cancer.pdf" in output
    assert not rules(output) & {"images", "backbone"}

    metrics = pd.read_csv(results / "tables/metrics.csv")
    assert list(metrics) == ["class", "n_pos", "trial", "method", "metric", "value"]
    values = metrics.set_index(["metric", "method", "n_pos", "trial", "class"])["value"]
    precision = values.sort_index()["average_precision"]
    assert precision["ablation", 8, 3, "malignant"] == pytest.approx(ablation_by_hand(copied))
    gain = (precision["mine", 8] - precision["ablation", 8]).groupby("trial").mean()
    macros = (results / "latex/numbers.tex").read_text()
    key = "metric/average_precision/difference/mine/ablation/8"
    limits = stats.ttest_1samp(gain, 0).confidence_interval()
    for suffix, value in {"": gain.mean(), "/low": limits.low, "/high": limits.high}.items():
        assert rf"rocarc:{key}{suffix}\endcsname{{\ensuremath{{{value:+.4f}}}}}" in macros

    malignant = precision["mine", 8].xs("malignant", level="class").mean()
    key = "cancer/metric/average_precision/class/malignant/mine/8"
    assert rf"rocarc:{key}\endcsname{{{malignant:.4f}}}" in macros

    files = json.loads((results / "provenance.json").read_text())["files"]
    assert files == {f: sha256_of(copied / f) for f in ("cancer.npz", "mine.py", "recall.py")}
    assert set(pd.read_csv(results / "tables/own_timing/mine.csv")["method"]) == {"mine"}
    page = browse(results / "report.html")
    assert page.locator("#metric_clean_recall img, #metric_average_precision img").count() == 2
    assert "mine − Two-step" in page.inner_text("main")
    assert "average_precision, with malignant as positives" in page.inner_text("main")

    def plan(*settings):
        more = (
            "--dry-run" + (" --config " if settings else "") + " ".join(map(shlex.quote, settings))
        )
        return follow(title, only=slice(1, 2), more=more)

    def refitted(*settings):
        jobs = [(rule, text) for rule, text, _ in planned(plan(*settings)) if rule in FITTING]
        return {(rule, *re.findall(r"group=(?:\w+\.)?(\w+)", text)) for rule, text in jobs}

    assert "Nothing to be done" in plan()
    tuned = {("fit", "all"), ("baselines", "all")}
    assert refitted("alphas=[1,2]") == tuned
    assert refitted("folds=4") == tuned | {("own_method", "mine")}
    assert refitted("metrics=[roc_auc]", "show=[mine]", "contrasts=[[ablation,arctan]]") == set()
    assert refitted("timing_repeats=1") == {("timing",), ("own_timing", "mine")}
    with (copied / "recall.py").open("a") as file:
        file.write("EDITED = 1\n")
    assert ("measure" in (again := rules(plan())), again & FITTING) == (True, set())

    (results / "figures/metric_of_my_own.png").touch()
    follow(title, only=slice(1, 2), more="--config metrics=[]")
    left = [*results.glob("figures/metric*"), *results.glob("tables/metric*")]
    assert [path.name for path in left] == ["metric_of_my_own.png"]


def ablation_by_hand(folder):
    """Trial 3 with 8 malignant rows, from the user's file and scikit-learn alone."""
    arrays = np.load(folder / "cancer.npz")
    scaler, is_malignant = (
        StandardScaler().fit(arrays["train"]),
        arrays["train_labels"] == "malignant",
    )
    rng = np.random.default_rng([0, 1, 8, 3])
    high, low = (
        scaler.transform(arrays["train"][rng.choice(np.flatnonzero(side), size, replace=False)])
        for side, size in ((is_malignant, 8), (~is_malignant, 100))
    )
    scores = scaler.transform(arrays["test"]) @ (high.mean(axis=0) - low.mean(axis=0))
    return average_precision_score(arrays["test_labels"] == "malignant", scores)


def test_a_method_may_have_its_own_environment(checkout, tmp_path):
    (tmp_path / "own.yaml").write_text((ROOT / "envs/baselines.yaml").read_text() + "# mine\n")
    method = {"class": "sklearn.svm:SVC", "environment": "own.yaml"}
    (tmp_path / "c.yaml").write_text(json.dumps({"methods": {"svm": method}}))
    listed = checkout.run(
        "demo", "--list-conda-envs", "--directory", tmp_path, "--configfile", tmp_path / "c.yaml"
    )
    assert "own.yaml" in listed


def test_a_missing_class_stops_the_run_before_the_backbone(checkout, tmp_path):
    output = checkout.run(
        "demo",
        "--cores",
        1,
        "--directory",
        tmp_path,
        "--config",
        "methods={m: 'sklearn.svm:Absent'}",
        succeeds=False,
    )
    assert "rocarc: error: Method 'm': sklearn.svm has no class Absent." in output
    assert rules(output) == {"check_method"}


def test_a_timm_model_is_downloaded(follow, copied):
    follow("Another backbone", more="--until timm_weights")
    weights = copied / "results/demo-timm/work/timm/resnet18.a1_in1k.safetensors"
    assert weights.stat().st_size > 40e6


@pytest.mark.parametrize("name", ["test_vit", "test_efficientnet"])
def test_a_transformer_and_grouped_convolutions_go_through_the_rules(name, checkout, tmp_path):
    network = timm.create_model(name)
    assert any(getattr(part, "groups", 1) > 1 for part in network.modules()) == (name != "test_vit")
    save_file(network.state_dict(), tmp_path / "w.safetensors")
    checkout.run(
        "demo",
        "head",
        "--directory",
        tmp_path,
        "--config",
        f"backbone=timm/{name}",
        "weights=w.safetensors",
    )
    record = json.loads((tmp_path / "results/demo/work/backbone.json").read_text())
    assert record["title"] == f"timm/{name} (w.safetensors) at 160 px"
    assert record["weights_sha256"] == sha256_of(tmp_path / "w.safetensors")


def test_features_from_a_file_need_no_images_and_no_weights(follow, copied):
    ran = rules(
        follow("Features from a file", only=slice(1))
        + follow("Features from a file", only=slice(1, 2), more="--until auc_table")
    )
    assert "given_features" in ran
    assert not ran & {"images", "pretrained_weights", "backbone"}
    assert pd.read_csv(copied / "results/pixels/tables/auc.csv")["auc"].mean() > 0.9


def test_a_study_shares_its_work_and_repeats_the_main_run(follow, copied, browse):
    output = follow("A study")
    assert (output.count("rule study_backbone:"), output.count("rule backbone:")) == (1, 0)
    study, claims = (
        pd.read_csv(copied / f"results/demo/tables/{n}.csv") for n in ("study", "claims")
    )
    assert list(study) == ["id", "backbone", "seed", "measured", "verdict"]
    assert (
        study.query("backbone == 'resnet18' and seed == 0")["measured"].tolist()
        == claims["measured"].tolist()
    )
    assert study.query("id == 'fig6_logistic'")["measured"].nunique() == 4
    page = browse(copied / "results/demo/study.html")
    assert page.locator("#verdicts td[title]").count() == len(claims) * 4
    assert f"of {len(claims)} verdicts are stable" in page.inner_text("#stability")


def test_the_workflow_is_a_module_of_another(follow, copied):
    assert {"rocarc_auc_table", "best"} <= rules(follow("As a module"))
    assert len((copied / "best.csv").read_text().splitlines()) == 3
