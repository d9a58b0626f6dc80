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
    steps = [path.name for path in ROOT.glob("envs/locked/*")] + [
        "rdatasets.yaml",
        "tables.yaml",
        "container.yaml",
    ]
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
    checkout.run(*snakemake, "head", "--sdm", "conda", "--config", "features=published")
    assert (
        "published features" in (tmp_path / "mine/results/published/work/backbone.json").read_text()
    )


def test_a_prefix_and_path_variables_move_the_results_and_not_a_users_table(checkout, tmp_path):
    rows = (f"{(k * 37 % 101) ** 0.5},{'ab'[k % 3 == 0]}\n" for k in range(101))
    (tmp_path / "x{a}.csv").write_text("x,y\n" + "".join(rows))
    config = {"datasets": {"t": {"table": "x{a}.csv", "label": "y"}}, "show": ["logistic"]}
    config |= {"n_pos": [8], "splits": 2, "pathvars": {"results": "out"}}
    modules = (
        f'module {name}:\n    snakefile: "{checkout.folder}/Snakefile"\n    config: {config}\n'
        f'    prefix: "{name}"\n\nuse rule * from {name} as {name}_*\n\n'
        for name in ("one", "two")
    )
    (tmp_path / "Snakefile").write_text("".join(modules))
    snakemake = ["env", "-C", tmp_path, "snakemake", "one_leaderboard", "-c1", "--sdm", "conda"]
    checkout.run(*snakemake)
    assert (tmp_path / "one/out/leaderboard/provenance.json").exists()
    assert {path.name for path in tmp_path.glob("[!.]*/")} == {"one"}
    assert "Nothing to be done" in checkout.run(*snakemake)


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
