import json
import os
import re
import signal
import time

import pandas as pd
import pytest
import torch

from rocarc.paper.claims.catalogue import CLAIMS
from tests import cifar_files
from tests.workflow.conftest import Checkout, planned, rules

pytestmark = pytest.mark.workflow
FIGURES = [
    "fig6_auc",
    "fig7_timing",
    "fig8_arctan_ratio",
    "tv_bounds",
    "convergence",
    "log_ratio",
    "roc_area",
    "coverage",
]
ENDING = {"provenance", "agreement", "latex", "report", "all"}


def test_the_demo_gives_every_figure_table_and_verdict(demo):
    assert {path.name for path in (demo / "figures").iterdir()} == {
        f"{f}.{s}" for f in FIGURES for s in ("pdf", "png")
    }
    auc, timing, claims = (
        pd.read_csv(demo / f"tables/{name}.csv") for name in ("auc", "timing", "claims")
    )
    assert list(auc) == ["class", "n_pos", "trial", "method", "auc"]
    assert len(auc) == 10 * 3 * 4 * 9
    assert auc.groupby("method")["auc"].mean().min() > 0.95
    assert list(timing) == ["method", "n", "repeat", "seconds"]
    assert list(claims) == ["id", "claim", "criterion", "measured", "verdict"]
    assert claims.set_index("id")["verdict"][["prop1", "fig8"]].tolist() == [
        "holds",
        "inconclusive",
    ]


def test_a_second_run_does_nothing(checkout, demo):
    assert "Nothing to be done" in checkout.run("demo")


def test_each_step_saw_its_own_environment_alone(demo):
    seen = json.loads((demo / "provenance.json").read_text())["environments"]
    assert set(seen) == {
        "download",
        "features",
        "fit",
        "baselines",
        "timing",
        "simulations",
        "figures",
    }
    assert len({step["prefix"] for step in seen.values()}) == 7
    for package, steps in (("torch", ["features"]), ("matplotlib", ["figures"]), ("snakemake", [])):
        assert [name for name, step in seen.items() if package in step["packages"]] == steps


def test_the_report_opens_with_its_findings_and_figure_6(demo, browse):
    page = browse(demo / "report.html")
    tops = [
        page.locator(f"#{name}").bounding_box()["y"]
        for name in ("findings", "fig6_auc", "verdicts")
    ]
    assert tops == sorted(tops)
    means = pd.read_csv(demo / "tables/auc.csv").groupby(["method", "n_pos"])["auc"].mean()
    for words in (
        "Only 3 of them rest on Digits (scikit-learn) with ResNet-18",
        f"a mean AUC of {means['two_step', 32]:.4f}",
        f"class means reaches {means['mean_difference', 8]:.4f} from 8 positives",
    ):
        assert words in page.inner_text("main p")
    groups = {
        group.locator("h3").inner_text(): group.locator(".claim").count()
        for group in page.locator("#verdicts tbody").all()
    }
    expected = {"Checks of proved results": 6, "Simulations": 4, "Timing": 1}
    assert groups == expected | {"Digits (scikit-learn)": 3}
    assert sum(groups.values()) == len(CLAIMS)
    assert page.evaluate("[...document.images].filter(i => i.naturalWidth).length") == len(FIGURES)
    assert min(map(len, page.locator("figcaption").all_inner_texts())) > 100


def test_snakemakes_own_report(checkout, demo, tmp_path):
    checkout.run("demo", "--report", tmp_path / "report.html")
    assert "fig6_auc.png" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize(
    ("edited", "again"),
    [
        ("paper/report.html", {"report", "all"}),
        ("presentation/style.mplstyle", {*FIGURES, "report", "all"}),
        ("paper/features/head.py", set()),
        (
            "paper/experiments/baselines.py",
            {"baselines", "auc_table", "fig6_auc", "claims", *ENDING},
        ),
        ("cli/terminal.py", set()),
    ],
)
def test_an_edit_reruns_its_rule_and_those_after_it(edited, again, checkout, demo):
    path = checkout.folder / "src/rocarc" / edited
    original = path.read_text()
    try:
        path.write_text(original + "edited: 1\n")
        assert rules(checkout.run("demo", "--dry-run")) == again
    finally:
        path.write_text(original)


def test_a_costly_step_reruns_for_a_new_version(checkout, demo):
    path = checkout.folder / "src/rocarc/paper/versions.py"
    original = path.read_text()
    try:
        path.write_text(original + 'VERSIONS["head"] += "b"\n')
        after = {"ceiling", "fit", "baselines", "auc_table", "fig6_auc", "claims", *ENDING}
        assert rules(checkout.run("demo", "--dry-run")) == {"head", *after}
    finally:
        path.write_text(original)


def test_a_comment_in_every_file_reruns_nothing(copied, tmp_path):
    edited = Checkout(tmp_path / "edited")
    comments = dict.fromkeys([".py", ".smk", ".yaml", ".mplstyle"], "# edited\n")
    comments[".html"] = "{# edited #}\n"
    patterns = ("src/**/*", "workflow/**/*", "config/*", "envs/*")
    files = [f for pattern in patterns for f in edited.folder.glob(pattern) if f.suffix in comments]
    for file in files:
        text = file.read_text("utf-8")
        if file.suffix == ".py":
            text = text.replace('"""', '"""Edited. ', 1)
        file.write_text(comments[file.suffix] + text, "utf-8")
    assert len(files) > 100
    assert "Nothing to be done" in edited.run("demo", "--dry-run", "--directory", copied)


def test_a_new_version_number_reruns_nothing(checkout, demo):
    path = checkout.folder / "src/rocarc/__init__.py"
    original = path.read_text()
    try:
        path.write_text(original.replace('__version__ = "', '__version__ = "1!'))
        assert path.read_text() != original
        assert "Nothing to be done" in checkout.run("demo", "--dry-run")
    finally:
        path.write_text(original)


def test_other_draws_keep_the_features_and_a_users_file_merges(checkout, demo, tmp_path):
    (tmp_path / "mine.yaml").write_text("n_pos: [9]\n")
    output = checkout.run(
        "demo", "--dry-run", "--configfile", tmp_path / "mine.yaml", "--config", "alphas=[1e-3,1]"
    )
    assert rules(output) == {
        "fit",
        "baselines",
        "auc_table",
        "fig6_auc",
        "claims",
        *ENDING,
    }


def test_moving_the_checkout_reruns_nothing(checkout, demo):
    home = checkout.folder
    checkout.folder = home.rename(home.with_name("moved"))
    try:
        assert "Nothing to be done" in checkout.run("demo", "--dry-run")
    finally:
        checkout.folder = checkout.folder.rename(home)


def test_plain_snakemake_plans_the_whole_cifar_run(checkout):
    jobs = [
        name
        for name, *_ in planned(checkout.run("env", "snakemake", "--cores", "all", "--dry-run"))
    ]
    assert (jobs.count("fit"), jobs.count("baselines")) == (8, 8)
    drawn = (checkout.folder / "docs/figures/rule_graph.svg").read_text("utf-8")
    assert set(re.findall(r">(\w+)</text>", drawn)) == set(jobs)
    assert not {"pretrained_weights", "train_backbone"} & set(jobs)
    assert {"images", "published_weights", "backbone", "head", "timing", "claims", *FIGURES} <= set(
        jobs
    )


def test_run_paper_plans_the_whole_report_without_images_or_torch(checkout, tmp_path):
    plan = checkout.run("paper", "--dry-run", "--directory", tmp_path, "--config", "trials=2")
    assert {"given_features", "claims", "report", *FIGURES} <= rules(plan)
    assert not {"images", "backbone"} & rules(plan)
    environments = checkout.run("paper", "--list-conda-envs", "--directory", tmp_path)
    assert ("figures.yaml" in environments, "features-c" in environments) == (True, False)


def test_named_targets_plan_only_what_they_need(checkout):
    assert rules(checkout.run("snakemake", "--dry-run", "log_ratio")) == {"simulate", "log_ratio"}
    assert rules(checkout.run("snakemake", "--dry-run", "simulations")) == {
        "simulate",
        "timing",
        "simulations",
        *FIGURES[1:],
    }


def test_only_backbone_rules_ask_for_a_gpu(checkout):
    output = checkout.run(
        "snakemake", "--dry-run", "--configfile", "config/paper.yaml", "--config", "device=cuda"
    )
    assert {name for name, _, text in planned(output) if "gpu=1" in text} == {
        "train_backbone",
        "backbone",
    }


def test_the_device_follows_nvidia_smi(checkout, tmp_path):
    fake, env = tmp_path / "nvidia-smi", {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    fake.write_text("#!/bin/sh\necho GPU 0: Fake\n")
    fake.chmod(0o755)
    assert "features-cuda.yaml" in checkout.run("snakemake", "--list-conda-envs", env=env)
    fake.write_text(f"#!/bin/sh\ntouch '{tmp_path}/asked'\nexit 9\n")
    checkout.run("snakemake", "--list-conda-envs", "--config", "device=cpu", env=env)
    assert not (tmp_path / "asked").exists()
    output = checkout.run(
        "demo", "--directory", tmp_path, "--config", "device=cuda", succeeds=False, env=env
    )
    assert "finds no GPU" in output
    assert "Creating conda environment" not in output


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("trails=3", "Did you mean 'trials'"),
        ("n_pos=[500]", "training images, but n_pos asks for 500"),
    ],
)
def test_bad_settings_stop_the_run_before_the_backbone(setting, cause, checkout, tmp_path):
    output = checkout.run(
        "demo", "backbone", "--directory", tmp_path, "--config", setting, succeeds=False
    )
    assert cause in output
    assert "backbone" not in rules(output)


@pytest.mark.parametrize("name", ["paper", "paper-cpu"])
def test_the_papers_network_trains_as_a_rule(name, checkout, tmp_path):
    checkout.run(
        "demo",
        "head",
        "--directory",
        tmp_path,
        "--configfile",
        f"config/{name}.yaml",
        "--config",
        "backbone_epochs=1",
        "image_size=8",
    )
    work = tmp_path / f"results/{name}/work"
    assert json.loads((work / "backbone.json").read_text())["title"].startswith(
        "103-layer ResNet (trained here)"
    )
    (checkpoint,) = work.glob("checkpoints/*.pt")
    assert ("filters" in torch.load(checkpoint)) == (name == "paper-cpu")


def test_two_runs_at_once_share_one_download_and_one_new_environment(checkout, serve, tmp_path):
    server = serve()
    source = {
        "archive": server.offer("/cifar.tar.gz", cifar_files.archive(cifar_files.binary_files()))
    }
    (tmp_path / "own.yaml").write_text(
        json.dumps(
            {"sources": [source], "n_pos": [5], "n_neg": 20, "cache": str(tmp_path / "cache")}
        )
    )
    common = ["snakemake", "images", "--directory", tmp_path, "--configfile", tmp_path / "own.yaml"]
    common += ["--conda-prefix", tmp_path / "environments"]
    for process in [checkout.start(*common, "--config", f"name={name}") for name in ("one", 2024)]:
        output = process.communicate()[0]
        assert process.returncode == 0, output
    first, second = (
        (tmp_path / f"results/{name}/work/images.json").read_text() for name in ("one", 2024)
    )
    assert first == second
    assert len(server.requests) == 1


def test_one_core_and_three_kills_give_the_same_tables(checkout, same_tables, tmp_path):
    arguments = ["demo", "--cores", 1, "--directory", tmp_path / "else where"]
    for jobs, seconds in ((2, 0.3), (5, 1.1), (4, 2.0)):
        process = checkout.start(*arguments, start_new_session=True)
        started = (line for line in process.stdout if line.startswith("Activating"))
        for _ in range(jobs):
            next(started)
        time.sleep(seconds)
        os.killpg(process.pid, signal.SIGKILL)
        process.communicate()
        assert process.returncode == -signal.SIGKILL
        checkout.run(*arguments, "--unlock")
    checkout.run(*arguments)
    same_tables(tmp_path / "else where/results/demo")


def test_a_users_default_profile_does_not_switch_conda_off(checkout, tmp_path):
    (tmp_path / "profiles/default").mkdir(parents=True)
    (tmp_path / "profiles/default/config.yaml").write_text("printshellcmds: true\n")
    output = checkout.run(
        "demo",
        "roc_area",
        "--directory",
        tmp_path,
        "--workflow-profile",
        tmp_path / "profiles/default",
    )
    assert output.count("Activating conda environment") == 2


def test_a_users_channels_do_not_join_ours(checkout, tmp_path):
    (tmp_path / ".condarc").write_text("channels: [defaults]\n")
    shown = checkout.run(
        "conda", "config", "--show", "channels", env={"CONDARC": str(tmp_path / ".condarc")}
    )
    assert shown.split() == ["channels:", "-", "conda-forge"]
