"""A locked demo with another seed, and the way from there to the plain demo through failures."""

import json
import os
import re
import signal
import subprocess
import time

import pandas as pd
import pytest
import yaml

from tests.workflow.conftest import ROOT

pytestmark = [pytest.mark.workflow, pytest.mark.xdist_group("recovery")]
# A whole run is slow, so this one also has bfloat16, and a seed that set no tolerance.
CHANGES = ["--config", "locked=true", "seed=2024", "precision=bfloat16"]
# One job of each stage. Each needs the one before it, apart from the simulation.
STEPS = [
    "statements:log_ratio",
    "write_pooled",
    "baselines:logistic_tuned",
    "write_values",
    "write_aucs",
    "write_paper",
    "write_latex",
]


@pytest.fixture(scope="module")
def other_run(checkout, tmp_path_factory):
    """Staged first, and then run without a network where that can be taken away."""
    folder = tmp_path_factory.mktemp("locked")
    options = ["--directory", folder, *CHANGES]
    checkout.run("demo", "stage", *options)
    command = [checkout.folder / "run", "demo", *options]
    if not subprocess.run(["unshare", "--net", "true"], capture_output=True).returncode:
        command[:0] = ["unshare", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "-"]
    checkout.run(*command, env={"HF_HOME": str(folder / "none")})
    return folder


def test_the_locked_demo_agrees_with_another_seed_and_precision(other_run):
    results = other_run / "results/demo"
    assert set(pd.read_csv(results / "tables/agreement.csv")["verdict"]) == {"agrees"}
    provenance = json.loads((results / "provenance.json").read_text())
    assert provenance["backbone"]["dtype"] == "bfloat16"
    for step, name in (("fit", "fit"), ("features", "features-cpu")):
        locked = yaml.safe_load((ROOT / f"envs/locked/{name}.yaml").read_text())
        assert provenance["environments"][step]["builds"] == locked["dependencies"]


def test_staging_builds_every_environment_that_the_run_needs(checkout, tmp_path):
    def environments(*target):
        listed = checkout.run("demo", *target, "--list-conda-envs", "--directory", tmp_path)
        return {word for word in listed.split() if re.search(r"/envs/.*\.yaml$", word)}

    assert len(needed := environments()) == 7
    assert environments("stage") == needed


def test_a_kill_and_a_failure_in_each_stage_leave_nothing_stale(
    other_run, checkout, same_tables, tmp_path
):
    """A run that kept an old file would not meet the failing job, and so would succeed."""
    arguments = ["demo", "--directory", other_run]
    # Every shell reads this file first, and so does the one that a job's command is given to.
    trap, met = tmp_path / "trap.sh", tmp_path / "met"
    for position, step in enumerate(STEPS):
        # The later ones fail too, so that no run gets ahead of the list.
        tests = (f"[[ ${{BASH_EXECUTION_STRING:-}} != *{s}* ]]" for s in STEPS[position:])
        trap.write_text(
            "".join(
                f'{test} || {{ echo "$BASH_EXECUTION_STRING" >>{met}; exit 1; }}\n'
                for test in tests
            )
        )
        checkout.run(*arguments, "--keep-going", succeeds=False, env={"BASH_ENV": str(trap)})
        assert step in met.read_text()
        met.unlink()
        if step == "baselines:logistic_tuned":
            process = checkout.start(*arguments, "--cores", 1, start_new_session=True)
            next(line for line in process.stdout if line.startswith("Activating"))
            time.sleep(0.3)
            os.killpg(process.pid, signal.SIGKILL)
            process.communicate()
            checkout.run(*arguments, "--unlock")
    checkout.run(*arguments)
    same_tables(other_run / "results/demo")
    provenance = json.loads((other_run / "results/demo/provenance.json").read_text())
    assert provenance["configuration"]["seed"] == 0
