"""The workflow as a container's definition, and as the module that snakedeploy declares."""

import re
import shutil
import subprocess

import pytest

from tests.workflow.conftest import ROOT, rules

pytestmark = pytest.mark.workflow


@pytest.mark.parametrize(("kind", "users_files"), [("dockerfile", []), ("apptainer", ["own.yaml"])])
def test_containerize_defines_each_steps_environment(kind, users_files, checkout, tmp_path):
    (tmp_path / "own.yaml").write_text("dependencies: [scikit-learn]\n")
    methods = [
        f"methods={{m: {{class: 'sklearn.svm:SVC', environment: {e}}}}}" for e in users_files
    ]
    definition = checkout.run(
        "demo", "--containerize", kind, "--directory", tmp_path, "--config", "device=cpu", *methods
    )
    steps = [path.name for path in ROOT.glob("envs/locked/*")] + ["rdatasets.yaml", "tables.yaml"]
    assert set(re.findall(r"source: .*?([\w-]+\.yaml)$", definition, re.M)) == {
        *steps,
        *users_files,
    }
    assert definition.count("conda env create") == len(steps) + len(users_files)


def test_a_revision_in_git_runs_as_a_module(checkout, tmp_path):
    repository = shutil.copytree(
        checkout.folder, tmp_path / "lab/rocarc", ignore=shutil.ignore_patterns("results", ".*")
    )
    author = ["-c", "user.name=t", "-c", "user.email=t@example.org"]
    for command in (["init"], ["add", "."], ["commit", "-m", "t"], ["tag", "v1"]):
        subprocess.run(["git", *author, *command], cwd=repository, check=True, capture_output=True)
    shutil.rmtree(repository / "src")
    (tmp_path / "mine").mkdir()
    # Git takes the folder for the host, and may use no other protocol.
    env = {
        "GIT_CONFIG_COUNT": "1",
        "GIT_CONFIG_KEY_0": f"url.{tmp_path.as_uri()}/.insteadOf",
        "GIT_CONFIG_VALUE_0": "https://github.com/",
        "GIT_ALLOW_PROTOCOL": "file",
        "GITHUB_TOKEN": "",
        "XDG_CACHE_HOME": str(tmp_path / "cache"),
    }
    snakemake = ["env", "-C", tmp_path / "mine", *map("=".join, env.items()), "snakemake", "-c1"]
    for source in ('gitfile("../lab/rocarc"', 'github("lab/rocarc"'):
        (tmp_path / "mine/Snakefile").write_text(
            f'module rocarc:\n    snakefile: {source}, path="workflow/Snakefile", tag="v1")\n'
            "    config: config\n\nuse rule * from rocarc\n"
        )
        assert {"all", "backbone", "report"} <= rules(checkout.run(*snakemake, "--dry-run"))
    checkout.run(*snakemake, "results/cifar10/tables/roc_area.csv", "--sdm", "conda")
    assert (tmp_path / "mine/results/cifar10/tables/roc_area.csv").stat().st_size > 100
    small = ["data=digits", "n_pos=[8]", "n_neg=100"]
    for name, settings in (("features", []), ("weights", small)):
        changes = [f"name={name}", f"{name}=published", *settings]
        checkout.run(*snakemake, "head", "--sdm", "conda", "--config", *changes)
        summary = (tmp_path / f"mine/results/{name}/work/backbone.json").read_text()
        assert f"published {name}" in summary


@pytest.fixture
def as_module(checkout, tmp_path):
    """Run a Snakefile that holds the workflow twice, and a rule and an `onstart` of its own."""
    modules = "".join(
        f'module {name}:\n    snakefile: "{checkout.folder}/Snakefile"\n'
        f'    config: {{"name": "{name}"}}\n\nuse rule * from {name} as {name}_*\n\n'
        for name in ("one", "two")
    )
    (tmp_path / "Snakefile").write_text(
        modules + 'onstart:\n    pass\n\nrule probe:\n    output: "free"\n'
        '    shell: "flock --nonblock environments/build.lock touch {output}"\n'
    )
    snakemake = ["env", "-C", tmp_path, "snakemake", "probe", "--conda-prefix", "environments"]
    return lambda *arguments: checkout.run(*snakemake, *arguments)


def test_a_module_frees_the_build_lock_before_its_jobs_start(as_module, tmp_path):
    as_module("--cores", 1, "--sdm", "conda")
    assert (tmp_path / "free").exists()


def test_a_module_asks_no_slurm_about_another_schedulers_jobs(as_module, checkout, tmp_path):
    (tmp_path / "environments").mkdir()
    profile = ["--profile", checkout.folder / "profiles/cluster-generic", "--retries", 0]
    (tmp_path / "qsub").write_text('#!/bin/sh\nsh "$1" >&2\necho 12\n')
    (tmp_path / "qsub").chmod(0o755)
    submit = ["--cluster-generic-submit-cmd", "./qsub", "--seconds-between-status-checks", 1]
    assert "squeue" not in as_module(*profile, *submit)
    assert (tmp_path / "free").exists()


def test_the_image_is_shown_a_results_folder_that_is_a_link(checkout, tmp_path):
    for name in ("work", "scratch"):
        (tmp_path / name).mkdir()
    (tmp_path / "work/results").symlink_to(tmp_path / "scratch")
    (tmp_path / "work/image.sif").touch()
    (tmp_path / "work/Snakefile").write_text(
        f'include: "{checkout.folder}/Snakefile"\nimport os\nprint(os.environ["APPTAINER_BIND"])\n'
    )
    snakemake = ["env", "-C", tmp_path / "work", "snakemake", "--list-rules"]
    assert f"{tmp_path}/scratch" in checkout.run(*snakemake, "--config", "container=image.sif")
