"""Whole runs of the demo, set beside the committed reference."""

import numpy as np
import pandas as pd
import pytest

from tests.workflow.conftest import rules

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
    assert "It differs from our own run" in checkout.run("demo", "--directory", copied)
    assert "auc:two_step:32" in differing(copied / "results/demo")


def test_a_copy_with_another_cache_redraws_a_figure_and_nothing_else(checkout, copied, tmp_path):
    (copied / "results/demo/figures/fig6_auc.png").unlink()
    plan = checkout.run("demo", "--dry-run", "--directory", copied, "--conda-prefix", tmp_path)
    assert "will be created" in plan
    assert rules(plan) == {"fig6_auc", "report", "all"}
