import fcntl
import json
import os
import re
import shlex
import shutil
import subprocess

import pandas as pd
import pytest

from rocarc.paper.claims.catalogue import CLAIMS
from tests import cifar_files
from tests.workflow.conftest import ENVIRONMENT, Checkout, planned, rules

pytestmark = pytest.mark.workflow
FIGURES = [
    "fig6_auc",
    "estimates",
    "fig7_timing",
    "fig8_arctan_ratio",
    "tv_bounds",
    "convergence",
    "log_ratio",
    "roc_area",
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
    assert list(timing) == ["method", "n", "repeat", "seconds", "auc", "converged"]
    assert list(claims) == ["id", "claim", "criterion", "measured", "verdict"]
    assert claims.set_index("id")["verdict"][["prop1", "fig8"]].tolist() == [
        "holds",
        "inconclusive",
    ]


def test_a_second_run_does_nothing(checkout, copied):
    assert "Nothing to be done" in checkout.run("demo", "--directory", copied)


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
        "Only 3 of the claims are tested on Digits (scikit-learn)",
        f"a mean AUC of {means['two_step', 32]:.4f}",
        f"classes' means reaches {means['mean_difference', 8]:.4f} from 8 examples",
    ):
        assert words in page.inner_text("#findings")
    groups = {
        group.locator("h3").inner_text(): group.locator(".claim").count()
        for group in page.locator("#verdicts tbody").all()
    }
    expected = {"Checks of proved results": 7, "Simulations": 6, "Timing": 1}
    assert groups == expected | {"Digits (scikit-learn)": 3}
    assert sum(groups.values()) == len(CLAIMS)
    assert page.evaluate("[...document.images].filter(i => i.naturalWidth).length") == len(FIGURES)
    assert min(map(len, page.locator("figcaption").all_inner_texts())) > 100


def test_snakemakes_own_report(checkout, copied, tmp_path):
    checkout.run("demo", "--directory", copied, "--report", tmp_path / "report.html")
    assert "fig6_auc.png" in (tmp_path / "report.html").read_text()


AFTER_FITS = {"measure", "auc_table", "fig6_auc", "claims", *ENDING}
AFTER_HEAD = {"ceiling", "fit", "baselines", *AFTER_FITS}


@pytest.mark.parametrize(
    ("edited", "addition", "again"),
    [
        ("src/rocarc/paper/report/page.html", "edited", {"report", "all"}),
        ("src/rocarc/presentation/style.mplstyle", "edited: 1", {*FIGURES, "report", "all"}),
        ("src/rocarc/paper/benchmark/baselines.py", "edited = 1", {"baselines", *AFTER_FITS}),
        ("src/rocarc/paper/versions.py", 'VERSIONS["head"] += "b"', {"head", *AFTER_HEAD}),
        ("envs/features-cpu.yaml", "  - edited=1", {"backbone", "head", *AFTER_HEAD}),
    ],
)
def test_an_edit_reruns_its_rule_and_those_after_it(edited, addition, again, copied, tmp_path):
    checkout = Checkout(tmp_path / "edited")
    with (checkout.folder / edited).open("a") as file:
        file.write(f"{addition}\n")
    assert rules(checkout.run("demo", "--dry-run", "--directory", copied)) == again


def test_comments_a_new_version_number_and_code_that_no_job_counts_rerun_nothing(copied, tmp_path):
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
    for name in ("__init__.py", "paper/features/head.py", "cli/terminal.py"):
        with (edited.folder / "src/rocarc" / name).open("a") as file:
            file.write('__version__ = "9"\n')
    assert "Nothing to be done" in edited.run("demo", "--dry-run", "--directory", copied)


def test_other_draws_keep_the_features_and_a_users_file_merges(checkout, copied):
    (copied / "mine.yaml").write_text("n_pos: [9]\n")
    changes = ["--configfile", copied / "mine.yaml", "--config", "alphas=[1e-3,1]"]
    output = checkout.run("demo", "--dry-run", "--directory", copied, *changes)
    assert rules(output) == {"fit", "baselines", *AFTER_FITS}


def test_a_missing_file_is_made_again_for_any_target_that_rests_on_it(checkout, copied):
    for name in ("tables/tuning.csv", "work/figure6/fits/fit.all/0.npz"):
        (copied / "results/demo" / name).unlink()
    plan = checkout.run("demo", "fig6_auc", "--dry-run", "--directory", copied)
    assert rules(plan) == {"fit", "measure", "auc_table", "fig6_auc"}


def test_a_folder_without_snakemakes_records_is_never_taken_for_current(checkout, copied):
    shutil.rmtree(copied / ".snakemake")
    plan = checkout.run("demo", "--dry-run", "--directory", copied, "--config", "seed=1")
    assert {"head", "fit", "simulate", "timing"} <= rules(plan)


def test_another_device_extracts_nothing(checkout, copied):
    plan = checkout.run("demo", "--dry-run", "--directory", copied, "--config", "device=cuda")
    assert "Nothing to be done" in plan


def test_plain_snakemake_plans_the_whole_cifar_run(checkout):
    jobs = [
        name
        for name, *_ in planned(checkout.run("env", "snakemake", "--cores", "all", "--dry-run"))
    ]
    assert (jobs.count("fit"), jobs.count("baselines")) == (4, 4)
    drawn = (checkout.folder / "docs/figures/rule_graph.svg").read_text("utf-8")
    assert set(re.findall(r">(\w+)</text>", drawn)) == set(jobs)
    assert not {"pretrained_weights", "train_backbone"} & set(jobs)
    assert {"images", "published_weights", "backbone", "head", "timing", "claims"} <= set(jobs)
    assert jobs.count("figure") == len(FIGURES)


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


def test_the_lock_on_environments_delays_no_dry_run_and_is_freed_for_jobs(checkout, tmp_path):
    lock = tmp_path / "build.lock"
    options = ["--directory", tmp_path, "--conda-prefix", tmp_path]
    with lock.open("w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        assert checkout.start("demo", "--dry-run", "--quiet", "all", *options).wait(60) == 0
    # Every shell reads this file, and so the step calls it in place of Python.
    probe = tmp_path / "probe.sh"
    probe.write_text(f"python() {{ flock --nonblock '{lock}' touch '{tmp_path}/free'; return 1; }}")
    without_conda = [*options, "--sdm", "env-modules"]
    checkout.run("demo", "roc_area", *without_conda, succeeds=False, env={"BASH_ENV": str(probe)})
    assert (tmp_path / "free").exists()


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


def test_on_a_terminal_a_run_shows_bars_and_ends_with_its_findings_or_its_error(checkout, copied):
    def on_terminal(*arguments):
        command = shlex.join(map(str, [checkout.folder / "run", "demo", *arguments]))
        script = ["script", "--quiet", "--command", command, "/dev/null"]
        env = ENVIRONMENT | {"TERM": "xterm", "COLUMNS": "200"}
        shown = subprocess.run(
            script, cwd=copied, env=env, input="", capture_output=True, text=True
        )
        return shown.stdout

    (copied / "results/demo/report.html").unlink()
    shown = on_terminal()
    assert ("Workflow Progress" in shown, "localrule" in shown) == (True, False)
    verdicts, agreement, page = shown.splitlines()[-3:]
    assert verdicts.startswith(f"Verdicts on {len(CLAIMS)} claims")
    assert agreement.startswith("It agrees with our own run")
    assert page == f"Open {copied}/results/demo/report.html"
    error, log = on_terminal("--config", "methods={m: 'sklearn.svm:Absent'}").splitlines()[-2:]
    assert error == "rocarc: error: Method 'm': sklearn.svm has no class Absent."
    assert log.endswith("results/demo/logs/check_method/m.log")


def test_a_value_that_a_clusters_shell_would_change_is_refused(checkout):
    output = checkout.run("demo", "--profile", "slurm", "--config", "data=$a", succeeds=False)
    assert "give it with --configfile" in output
