"""The lines of docs/cluster.md, against stand-ins that record each request and refuse it."""

import os
import re
import shlex

import pytest

from tests.workflow.conftest import ROOT

pytestmark = pytest.mark.workflow
PAGE = (ROOT / "docs/cluster.md").read_text("utf-8").replace("\\\n", "")
LINES = dict(re.findall(r"^    # (.*)\n    \./run (?:demo|snakemake) (.*)", PAGE, re.M))
# For each line: what the GPU's job asks for, what it must not, and what another job asks for.
EXPECTED = {
    "Slurm": (["-p PARTITION", "-A ACCOUNT"], "--gpus", "-p PARTITION"),
    "Slurm, with a GPU": (["-p GPUS", "--gpus=1", "--mem 16000"], "--gres", "-p PARTITION"),
    "Slurm, where only --gres is taken": (["-p GPUS", "--gres=gpu:1"], "--gpus", "-p PARTITION"),
    "Slurm, through sbatch alone": (["--gpus=1", "--parsable"], "--gres", "--mem="),
    "SGE": (["-S /bin/sh", "-l gpu=1"], "--gpus", "-S /bin/sh"),
    "PBS": (["ngpus=1"], "--gpus", "ngpus=0"),
    "LSF": (["-gpu num=1"], "--gpus", "rusage"),
}
ANSWERS = dict.fromkeys(["sacctmgr", "sshare"], "echo ACCOUNT")
ANSWERS |= dict.fromkeys(["sacct", "squeue", "sinfo", "scontrol", "scancel"], "")


def test_every_documented_line_is_checked():
    assert set(LINES) == set(EXPECTED)


@pytest.mark.parametrize(("name", "command"), [("SGE", "qdel"), ("PBS", "qdel"), ("LSF", "bkill")])
def test_another_scheduler_cancels_with_its_own_command(name, command):
    assert f"--cluster-generic-cancel-cmd {command} " in LINES[name]


@pytest.mark.parametrize("name", EXPECTED)
def test_a_documented_line_asks_for_the_right_partition_and_gpu(name, checkout, tmp_path):
    (work := tmp_path / "results/demo/work").mkdir(parents=True)
    for needed in ("images.npz", "resnet18.safetensors"):
        (work / needed).touch()
    record = f'echo "$*" >> "{tmp_path}/asked"; exit 1'
    for program, script in (ANSWERS | dict.fromkeys(["sbatch", "qsub", "bsub"], record)).items():
        (tmp_path / program).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / program).chmod(0o755)
    # Without conda, so that no CUDA environment is built.
    options = [
        "--directory",
        tmp_path,
        "--software-deployment-method",
        "env-modules",
        "--retries",
        0,
    ]
    options += [
        "--seconds-between-status-checks",
        1,
        "--keep-going",
        "--force",
        "--allowed-rules",
        "backbone",
        "timing",
    ]
    env = {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    checkout.run(
        "demo", "backbone", "timing", *shlex.split(LINES[name]), *options, succeeds=False, env=env
    )
    asked = (tmp_path / "asked").read_text().splitlines()
    wanted, unwanted, elsewhere = EXPECTED[name]
    (other,) = [line for line in asked if "timing" in line.replace(str(tmp_path), "")]
    (backbone,) = [line for line in asked if line != other]
    assert [flag for flag in wanted if flag not in backbone] == []
    assert unwanted not in backbone.partition("--wrap")[0]
    assert elsewhere in other
    assert re.search(r"(cpus-per-task=|smp |ncpus=|-n )1\b", other)
    assert not re.search(r"gpus?[=:]1|-gpu ", other.partition("--wrap")[0])
