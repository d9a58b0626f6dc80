"""The workflow as a container's definition, and as the module that snakedeploy declares."""

import re
import shutil
import subprocess

import pytest

from tests.workflow.conftest import ROOT, rules

pytestmark = pytest.mark.workflow


@pytest.mark.parametrize(("kind", "own"), [("dockerfile", []), ("apptainer", ["own.yaml"])])
def test_containerize_defines_each_steps_environment(kind, own, checkout, tmp_path):
    (tmp_path / "own.yaml").write_text("dependencies: [scikit-learn]\n")
    methods = [f"methods={{m: {{class: 'sklearn.svm:SVC', environment: {e}}}}}" for e in own]
    definition = checkout.run(
        "demo", "--containerize", kind, "--directory", tmp_path, "--config", "device=cpu", *methods
    )
    steps = [path.name for path in ROOT.glob("envs/locked/*")]
    assert set(re.findall(r"source: .*?([\w-]+\.yaml)$", definition, re.M)) == {*steps, *own}
    assert definition.count("conda env create") == len(steps) + len(own)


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
