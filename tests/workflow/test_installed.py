import os
import shutil
import subprocess
import sys
from importlib.metadata import distributions

import pytest

from tests.workflow.conftest import ROOT

pytestmark = pytest.mark.workflow


def call(*command, **options):
    done = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False, **options
    )
    return done.returncode, done.stdout


def succeed(*command, **options):
    status, output = call(*command, **options)
    assert status == 0, output[-4000:]
    return output


@pytest.fixture(autouse=True)
def outside_the_checkout(tmp_path, monkeypatch):
    (tmp_path / "empty").mkdir()
    monkeypatch.chdir(tmp_path / "empty")
    monkeypatch.delenv("PYTHONPATH", raising=False)


def install(what, folder):
    """Without dependencies, which shows that `reproduce` needs none of them."""
    succeed(sys.executable, "-m", "venv", folder)
    succeed(folder / "bin/pip", "install", "--no-deps", what)
    return folder / "bin/rocarc"


def test_a_wheel_reproduces_the_demo_and_is_light(
    checkout, copied, same_tables, tmp_path, monkeypatch
):
    succeed(sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path, checkout.folder)
    rocarc = install(next(tmp_path.glob("*.whl")), tmp_path / "venv")
    monkeypatch.chdir(copied)
    # Every job's code is then the same as the checkout's, down to its templates.
    assert "Nothing to be done" in succeed(rocarc, "reproduce", "--demo")
    succeed(rocarc, "reproduce", "--demo", "--", "--forcerun", "head")
    same_tables(copied / "results/demo")
    shutil.copy(checkout.folder / "examples/neighbours.py", "my file.py")
    succeed(
        rocarc,
        "reproduce",
        "--demo",
        "--",
        "auc_table",
        "--config",
        "methods={kNN: 'my file.py:NearestPositives'}",
    )
    assert "kNN" in (copied / "results/demo/tables/auc.csv").read_text()
    published = ["reproduce", "--", "head", "--config"]
    succeed(rocarc, *published, "features=published")
    succeed(rocarc, *published, "data=digits", "weights=published", "n_pos=[8]", "n_neg=100")
    for name, origin in (("published", "features"), ("digits", "weights")):
        summary = (copied / f"results/{name}/work/backbone.json").read_text()
        assert f"published {origin}" in summary
    (package,) = distributions(
        name="rocarc", path=list(map(str, tmp_path.glob("venv/lib/*/site-packages")))
    )
    assert not [
        need
        for need in package.requires
        if "extra" not in need and need.startswith(("torch", "snakemake"))
    ]


def test_a_git_url_carries_the_workflow_and_its_profiles(checkout, tmp_path):
    repository = shutil.copytree(
        checkout.folder,
        tmp_path / "git",
        ignore=shutil.ignore_patterns("results", ".*", "__pycache__"),
    )
    for command in (
        ["init"],
        ["add", "."],
        ["-c", "user.name=t", "-c", "user.email=t@example.org", "commit", "-m", "t"],
    ):
        succeed("git", *command, cwd=repository)
    rocarc = install(f"git+{repository.as_uri()}", tmp_path / "venv")
    plan = succeed(
        rocarc,
        "reproduce",
        "--demo",
        "--",
        "--dry-run",
        "--profile",
        "cluster-generic",
        "--configfile",
        "config/paper.yaml",
    )
    assert "train_backbone" in plan
    assert "profiles/cluster-generic" in plan


@pytest.mark.parametrize(
    ("python", "advice"),
    [("exit 1", "needs Python 3.11 or later"), ('[ "$1" = -c ]', "python3-venv")],
)
def test_without_conda_or_a_whole_python_the_message_says_what_to_install(
    python, advice, checkout, tmp_path
):
    for tool in ("bash", "dirname", "cksum", "cut", "mkdir"):
        (tmp_path / tool).symlink_to(shutil.which(tool))
    (tmp_path / "python3").write_text(f"#!/bin/sh\n{python}\n")
    (tmp_path / "python3").chmod(0o755)
    status, output = call(
        checkout.folder / "run", "demo", env={"PATH": str(tmp_path), "HOME": str(tmp_path)}
    )
    assert (status, advice in output, output.count("\n")) == (2, True, 1)


@pytest.mark.parametrize("tool", ["conda", "micromamba"])
def test_snakemakes_own_environment_ignores_the_users_channels(tool, checkout, serve, tmp_path):
    if not shutil.which(tool):
        pytest.skip(f"{tool} is not on PATH")
    server, tools = serve(), tmp_path / "bin"
    tools.mkdir()
    for name in (tool, "bash", "cksum", "cp", "cut", "dirname", "mkdir", "rm", "sed", "xargs"):
        (tools / name).symlink_to(shutil.which(name))
    (tmp_path / ".condarc").write_text(
        f"channel_alias: {server.url}\nchannels: [defaults, bioconda]\n"
        f"default_channels: ['{server.url}/main']\nrepodata_use_shards: false\n"
    )
    status, output = call(checkout.folder / "run", "demo", env={"PATH": tools, "HOME": tmp_path})
    assert (status, "could not build" in output) == (2, True)
    assert {path.split("/")[1] for path, _ in server.requests} == {"conda-forge"}


def test_a_cache_path_with_a_space_is_refused(checkout, tmp_path):
    status, output = call(
        checkout.folder / "run", "demo", env=os.environ | {"ROCARC_CACHE": str(tmp_path / "a b")}
    )
    assert status == 2
    assert "no space" in output


def test_the_slurm_test_leaves_an_existing_cluster_alone(checkout, tmp_path):
    (tmp_path / "slurm.conf").touch()
    status, output = call(
        ROOT / "tests/slurm/run",
        env=os.environ | {"SLURM_CONF": str(tmp_path / "slurm.conf")},
    )
    assert status == 2
    assert "already has a cluster" in output


def test_an_old_glibc_is_refused_before_anything_is_built(checkout, tmp_path):
    (tmp_path / "getconf").write_text("#!/bin/sh\necho glibc 2.17\n")
    (tmp_path / "getconf").chmod(0o755)
    status, output = call(
        checkout.folder / "run",
        "demo",
        env=os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"},
    )
    assert (status, "glibc 2.28 or later" in output) == (2, True)


def test_a_moved_cache_needs_no_home_folder(checkout, tmp_path):
    env = {k: v for k, v in os.environ.items() if k not in ("XDG_CACHE_HOME", "HF_HOME")}
    cache = env.pop("ROCARC_CACHE")
    status, output = call(checkout.folder / "run", "demo", env=env | {"HOME": "/proc/none"})
    assert (status, "Set ROCARC_CACHE" in output) == (2, True)
    succeed(
        checkout.folder / "run",
        "demo",
        "roc_area",
        "results/demo/work/resnet18.safetensors",
        env=env | {"HOME": "/proc/none", "ROCARC_CACHE": str(cache)},
    )
    assert (tmp_path / "empty/results/demo/figures/roc_area.pdf").exists()
