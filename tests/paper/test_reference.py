import copy
import re
import shutil

import numpy as np
import pandas as pd
import pytest
import yaml
from scipy import stats

from maintenance import REFERENCE, ROOT, interface, publishing, quotes, recording
from maintenance.markdown import rewritten_pages
from rocarc.errors import InputError
from rocarc.files import sha256_of
from rocarc.paper.benchmark.methods import BUILT_IN
from rocarc.paper.claims.agreement import write_agreement
from rocarc.paper.claims.catalogue import CLAIMS
from rocarc.paper.data import published
from rocarc.paper.data.cifar import SHA256
from rocarc.paper.records import read_json, read_table, write_json, write_table
from rocarc.paper.report.page import agreement_line
from rocarc.paper.report.study import stability


@pytest.fixture
def agreement(tmp_path):
    def judge(values=None, reference="default", **changes):
        run = read_json(REFERENCE / reference / "provenance.json")
        for part, keys in changes.items():
            run[part] = copy.copy(run[part]) | keys
        table = read_table(REFERENCE / reference / "values.csv").set_index("id")
        for (name, column), value in (values or {}).items():
            table.loc[name, column] = value
        write_json(tmp_path / "run.json", run)
        write_table(tmp_path / "values.csv", table.reset_index())
        files = (tmp_path / name for name in ("values.csv", "run.json", "a"))
        write_agreement(*files, references=REFERENCE, sha256="")
        return read_table(tmp_path / "a")

    return judge


def test_seed_device_precision_and_shards_leave_runs_comparable(agreement):
    free = {"seed": 7, "device": "cuda", "precision": "mixed", "shards": 3, "locked": True}
    table = agreement({("fig8", "verdict"): "holds", ("fig7", "value"): 9}, configuration=free)
    assert list(table) == ["id", "measured", "reference", "tolerance", "verdict"]
    assert (len(table), set(table["verdict"])) == (len(CLAIMS) + 9 * 5, {"agrees"})


def test_resnet_18_on_the_same_images_is_set_beside_its_own_reference(agreement):
    assert set(agreement(reference="cifar10")["verdict"]) == {"agrees"}
    other = agreement(reference="cifar10", configuration={"image_size": 64})
    assert "image_size = 64; the reference has 128" in agreement_line(other)


def test_a_simulation_with_more_runs_is_left_out_of_the_comparison(agreement):
    table = agreement(configuration={"runs": {"convergence": 500}})
    assert table.query("verdict != 'agrees'")["id"].tolist() == ["prop4", "thm1"]


@pytest.mark.parametrize("name", ["demo", "default", "cifar10", "paper-cpu"])
def test_each_reference_holds_every_claim_as_it_is_worded_now(name):
    claims = read_table(REFERENCE / name / "claims.csv")[["id", "claim", "criterion"]]
    expected = [[claim.id, f"{claim.claim} ({claim.origin})", claim.criterion] for claim in CLAIMS]
    assert claims.to_numpy().tolist() == expected


def test_an_inconclusive_timing_contradicts_nothing(agreement):
    assert set(agreement({("fig7", "verdict"): "inconclusive"})["verdict"]) == {"agrees"}


@pytest.mark.parametrize(
    ("name", "column", "value"),
    [
        ("fig7", "verdict", "fails"),
        ("prop2", "verdict", "fails"),
        ("prop4", "verdict", "inconclusive"),
        ("auc:two_step:120", "value", 0.96),
        ("thm1", "value", float("nan")),
    ],
)
def test_one_changed_row_differs(name, column, value, agreement):
    table = agreement({(name, column): value})
    assert agreement_line(table).endswith(f"1 of {len(table)} rows: {name}.")


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"configuration": {"trials": 24}}, "trials = 24; the reference has 96"),
        ({"configuration": {"head": "none"}}, "head = none; the reference has paper"),
        ({"data": {"sha256": "other"}}, "these images"),
        ({"backbone": {"weights_sha256": "other"}}, "these weights"),
    ],
)
def test_other_data_or_settings_are_not_comparable_and_say_why(changes, reason, agreement):
    table = agreement(**changes)
    assert set(table["verdict"]) == {"not comparable"}
    assert reason in agreement_line(table)


@pytest.mark.parametrize(
    ("verdicts", "cause"),
    [
        ("hhhh", "stable"),
        ("hfhf", "the seed"),
        ("hhff", "the backbone"),
        ("hhhf", "seed and the backbone"),
    ],
)
def test_a_study_names_what_a_verdict_depends_on(verdicts, cause):
    rows = pd.DataFrame({"backbone": [*"aabb"], "seed": [0, 1, 0, 1], "verdict": [*verdicts]})
    assert stability(rows).endswith(cause)


@pytest.mark.slow
def test_one_sound_row_in_500_lies_outside_its_tolerance():
    runs = pd.DataFrame(np.random.default_rng(0).normal(size=(12, 100_000)))
    allowed = recording.tolerances(runs[:10], runs[:3])["tolerance"]
    assert 150 < ((runs.loc[10] - runs.loc[11]).abs() > allowed).sum() < 250


def test_rounding_widens_a_tolerance_and_what_no_seed_moves_has_none():
    exact = pd.DataFrame({"auc": [1, 2, 3], "slope": [1, 2, 3], "violations": 0})
    allowed = recording.tolerances(exact, pd.DataFrame({"auc": [2, -3]}))
    # With two degrees of freedom, Student's 99.9% point is 22.33.
    assert allowed["tolerance"].to_dict() == {"auc": 37, "slope": 32}


def test_groups_of_trials_give_the_tolerance_of_their_mean():
    auc = pd.MultiIndex.from_product(
        [["cat"], range(12), range(96), BUILT_IN], names=["class", "n_pos", "trial", "method"]
    ).to_frame(index=False)
    auc["auc"] = np.random.default_rng(0).normal(0.9, 0.01, len(auc))
    allowed = publishing.draw_tolerances(auc).filter(like="auc:")
    assert allowed.mean() == pytest.approx(stats.t.ppf(0.999, 11) * 0.01 * np.sqrt(2 / 96), rel=0.1)


def test_the_published_files_are_those_that_the_provenance_names():
    origin, run = (read_json(published.FOLDER / f"{n}.json") for n in ("origin", "provenance"))
    weights, features = (
        sha256_of(published.FOLDER / name) for name in (published.WEIGHTS, published.FEATURES)
    )
    assert origin["data"]["sha256"] == SHA256
    assert (origin["backbone"]["weights_sha256"], run["data"]["sha256"]) == (weights, features)
    recipe = yaml.safe_load((ROOT / "config/paper-cpu.yaml").read_text())
    assert recipe.items() <= origin["configuration"].items()


def test_damaged_published_features_are_named(tmp_path, monkeypatch):
    shutil.copy(published.FOLDER / published.ORIGIN, tmp_path)
    (tmp_path / published.FEATURES).write_text("cut short")
    monkeypatch.setattr(published, "FOLDER", tmp_path)
    with pytest.raises(InputError, match="is not the published file"):
        published.write_given(
            *[tmp_path / "out"] * 3, features="published", stamp="", n_pos=8, n_neg=100
        )


def test_the_docs_are_not_stale():
    """`./run reference --docs` rewrites them."""
    pages = rewritten_pages([*quotes.PASSAGES, *interface.PASSAGES])
    assert [page.name for page, text in pages.items() if page.read_text("utf-8") != text] == []
    hashes = [item for path in REFERENCE.glob("*/figures.json") for item in read_json(path).items()]
    assert len(hashes) >= 4
    assert [
        name for name, digest in hashes if sha256_of(ROOT / "docs/figures" / name) != digest
    ] == []


@pytest.mark.parametrize("locked", sorted(ROOT.glob("envs/locked/*")), ids=lambda path: path.name)
def test_a_locked_environment_has_every_pin_of_its_source(locked):
    builds, pins = (
        yaml.safe_load(path.read_text())["dependencies"]
        for path in (locked, ROOT / "envs" / locked.name)
    )
    assert all(build.count("=") == 2 for build in builds)
    for name, version, *_ in (pin.split("=") for pin in pins):
        assert any(build.startswith(f"{name}={version}") for build in builds), name


def test_the_reference_holds_no_path_and_no_address():
    for path in [
        *REFERENCE.glob("*/*.csv"),
        *REFERENCE.glob("*/*.json"),
        *ROOT.glob("envs/locked/*"),
    ]:
        assert not re.search(r'://|["\s,]/\w+/', path.read_text("utf-8")), path
