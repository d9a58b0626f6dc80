"""Whole runs of the demo, set beside the committed reference."""

import json
import subprocess

import numpy as np
import pandas as pd
import pytest
import yaml

from tests.workflow.conftest import ROOT, Checkout, rules

pytestmark = pytest.mark.workflow


def differing(results):
    table = pd.read_csv(results / "tables/agreement.csv")
    assert set(table["verdict"]) <= {"agrees", "differs"}
    return set(table["id"][table["verdict"] == "differs"])


def test_the_demo_agrees_and_its_report_opens_by_saying_so(demo, browse):
    """If the code's results have changed on purpose, `./run reference` records them."""
    assert differing(demo) == set()
    assert "agrees with the reference" in browse(demo / "report.html").inner_text("#agreement")


def test_shuffled_labels_differ(checkout, copied):
    path = copied / "results/demo/work/pooled.npz"
    arrays = dict(np.load(path))
    np.random.default_rng(0).shuffle(arrays["train_labels"])
    np.savez(path, **arrays)
    checkout.run("demo", "--directory", copied)
    assert "auc:two_step:32" in differing(copied / "results/demo")
    assert "differs from the reference" in (copied / "results/demo/report.html").read_text()


def test_a_broken_solver_differs(copied, tmp_path):
    broken = Checkout(tmp_path / "broken")
    path = broken.folder / "src/rocarc/core/arctan.py"
    sabotage = """
_sound = both_steps
def both_steps(*given):
    from dataclasses import replace
    import numpy as np
    return [replace(fit, coef=np.roll(fit.coef, 1)) for fit in _sound(*given)]
"""
    path.write_text(path.read_text() + sabotage)
    again = ["fit", "auc_table", "claims", "provenance", "agreement"]
    broken.run("demo", "agreement", "--directory", copied, "--allowed-rules", *again)
    found = differing(copied / "results/demo")
    assert {"auc:two_step:32", "fig6_pairwise"} <= found
    assert "auc:logistic:32" not in found


def test_a_copy_with_another_cache_redraws_a_figure_and_nothing_else(checkout, copied, tmp_path):
    (copied / "results/demo/figures/fig6_auc.png").unlink()
    plan = checkout.run("demo", "--dry-run", "--directory", copied, "--conda-prefix", tmp_path)
    assert "will be created" in plan
    assert rules(plan) == {"fig6_auc", "report", "all"}
    assert rules(checkout.run("demo", "--directory", copied)) == rules(plan)


def test_the_locked_demo_is_staged_from_nothing_and_then_runs_without_a_network(checkout, tmp_path):
    """A whole run is slow, so this one also has bfloat16, and a seed that set no tolerance."""
    if subprocess.run(["unshare", "--net", "true"], capture_output=True).returncode:
        pytest.skip("needs the right to make a network namespace")
    changes = ["locked=true", "seed=2024", "shards=1", "precision=bfloat16"]
    options = ["--directory", tmp_path, "--conda-prefix", tmp_path / "cache", "--config", *changes]
    checkout.run("demo", "stage", *options)
    only_loopback = ["unshare", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "-"]
    checkout.run(
        *only_loopback,
        checkout.folder / "run",
        "demo",
        *options,
        env={"HF_HOME": str(tmp_path / "none")},
    )
    assert differing(tmp_path / "results/demo") == set()
    provenance = json.loads((tmp_path / "results/demo/provenance.json").read_text())
    assert provenance["backbone"]["dtype"] == "bfloat16"
    for step, name in (("fit", "fit"), ("features", "features-cpu")):
        locked = yaml.safe_load((ROOT / f"envs/locked/{name}.yaml").read_text())
        assert provenance["environments"][step]["builds"] == locked["dependencies"]
