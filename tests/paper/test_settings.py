import json
from pathlib import Path

import pytest
import yaml

from rocarc.errors import InputError
from rocarc.paper.launch import recorded
from rocarc.paper.launch.results_folder import (
    check_backbone,
    check_data,
    check_tables,
    choose_backbone,
    with_backbone,
)
from rocarc.paper.launch.settings import load_settings

ROOT = Path(__file__).parents[2]
DEFAULTS = yaml.safe_load((ROOT / "config/config.yaml").read_text())


def load(text):
    return load_settings(yaml.safe_load(text), ROOT)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("alphas: [1e-3, 1]", [0.001, 1]),
        ("alphas: 1e-3", [0.001]),
        ("n_pos: ['24', '48']", [24, 48]),
        ("n_pos: 24, 48", [24, 48]),
        ("timing_sizes: [1e3]", [1000]),
        ("trials: '5'", 5),
        ("name: 2024", "2024"),
        ("name: e\u0301te\u0301", "été"),
        ("max_runs: None", None),
        ("device: 'cpu '", "cpu"),
        ("locked: 'false'", False),
        ("seeds: 1, 2", [1, 2]),
        ("metrics: average_precision", ["average_precision"]),
        ("contrasts: null", []),
        ("show: two_step, logistic", ["two_step", "logistic"]),
        ("methods: {m: {class: 'a:C', timed: 'false'}}", {"m": {"class": "a:C", "timed": False}}),
        ("backbones: timm/vit_tiny_patch16_224", ["timm/vit_tiny_patch16_224"]),
        ("methods: {5: 'a.b:C'}", {"5": {"class": "a.b:C"}}),
        (
            "methods: {m: {class: 'a:C', grid: {C: [1e-3, '2', auto]}}}",
            {"m": {"class": "a:C", "grid": {"C": [0.001, 2, "auto"]}}},
        ),
    ],
)
def test_values_get_their_schemas_type(text, value):
    assert repr(getattr(load(text), text.partition(":")[0])) == repr(value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("trails: 5", "Unknown configuration key 'trails'. Did you mean 'trials'"),
        ("trials: 2.5", "trials: 2.5 is not of type 'integer'"),
        ("trials: yes", "trials"),
        ("timing_budget: .nan", "timing_budget"),
        ("n_pos: [24, many]", r"n_pos\[1\]"),
        ("n_pos: [2]", "too small for 3 folds"),
        ("device: gpu", "'cuda'"),
        ("data: cifar-10", "cifar-10 does not exist"),
        ("weights: absent.pt", "absent.pt does not exist"),
        ("weights: digits", "digits does not exist"),
        ("backbone: resnet34", "It takes auto, resnet18, resnet50, paper or timm/NAME"),
        ("container: absent.sif", "absent.sif does not exist. The target container_image"),
        ("{container: ., device: cuda}", "no environment for cuda"),
        ("features: absent.npz", "absent.npz does not exist"),
        ("features: README.md", "README.md is not a whole .npz file.*under the key datasets"),
        ("{weights: published, backbone: resnet18}", "are for backbone paper"),
        ("datasets: {a: {table: absent.csv, label: y}}", "datasets.a: .*absent.csv does not exist"),
        ("datasets: {a: {table: README.md}}", "'label' is a required property"),
        ("datasets: {a: README.md}", "It takes {table: FILE, label: COLUMN}"),
        ("datasets: {a: {features: published, label: y}}", "'label' is not one of"),
        ("datasets: {a: {features: README.md}}", "datasets.a: README.md is not a whole .npz"),
        ("n_pos: [8, whole]", "whole is for the leaderboard"),
        ("datasets: {a: {table: README.md, label: y, group: true}}", "a column's name or false"),
        ("datasets: {a: {table: README.md, label: y, test: absent}}", "absent does not exist"),
        ("splits: 1", "less than the minimum of 2"),
        ("backbones: [auto]", "It takes resnet18"),
        ("methods: {Logistic: 'a:B'}", "'Logistic' is taken"),
        ("methods: {mean_difference: 'a:B'}", "'mean_difference' is taken"),
        ("name: 1.10", "arrived as the number 1.1,"),
        ("methods: {m: 'absent.py:B'}", "methods.m: .*absent.py does not exist"),
        ("methods: {m: sklearn.svm.SVC}", "FILE.py:Class or package.module:Class"),
        ("methods: {m: {class: 'a:B', grids: {}}}", "'grids' was unexpected"),
        ("methods: {m: 'examples/neighbours.py:Absent'}", "does not define Absent"),
        ("head: null", "'paper', 'none'"),
        ("show: [two-step]", "show: there is no method 'two-step'. The methods are arctan"),
        ("contrasts: [[two_step, mine]]", "contrasts: there is no method 'mine'"),
        ("contrasts: [two_step, logistic]", r"It takes pairs, as in \[\[METHOD"),
        ("contrasts: [[arctan, arctan]]", "against itself"),
        ("metrics: [accuracy]", "'accuracy' is no scorer that takes scores"),
        ("metrics: ['absent.py:f']", "absent.py does not exist"),
        ("metrics: ['examples/neighbours.py:score']", "does not define score"),
        ("metrics: [roc_auc, roc_auc]", "two are called 'roc_auc'"),
        ("name: ../elsewhere", "name"),
        ("sources: [{archive: {url: 'http://127.0.0.1/a'}}]", "sha256"),
    ],
)
def test_a_bad_setting_is_named(text, message, monkeypatch):
    monkeypatch.chdir(ROOT)
    with pytest.raises(InputError, match=message):
        load(text)


def test_two_data_sets_never_share_a_folder(tmp_path):
    (tmp_path / "my {pets}.tar.gz").touch()
    settings_of_pets = load(f"data: '{tmp_path}/my {{pets}}.tar.gz'")
    assert (settings_of_pets.name, load("data: digits").name, load("seed: 1").name) == (
        "my_pets_",
        "digits",
        "cifar10",
    )
    (tmp_path / "images.json").write_text(
        json.dumps({"data": settings_of_pets.data, "stamp": "old"})
    )
    check_data(tmp_path, settings_of_pets, "new")
    with pytest.raises(InputError, match=r"holds results for .*pets"):
        check_data(tmp_path, load("data: digits"), "new")


def test_every_key_has_a_default_a_schema_and_a_line_in_the_manual():
    schema = yaml.safe_load((ROOT / "workflow/schemas/config.schema.yaml").read_text())
    manual = (ROOT / "config/README.md").read_text()
    assert set(DEFAULTS) == set(schema["properties"])
    assert [key for key in DEFAULTS if f"| `{key}` |" not in manual] == []


@pytest.mark.parametrize(
    ("text", "message"),
    [("n_pos: [11]", "'b' has 10 training images"), ("n_pos: [5]", "other than 'a' have 10")],
)
def test_draws_too_large_for_known_classes_are_named(text, message, tmp_path):
    summary = tmp_path / "images.json"
    summary.write_text(json.dumps({"data": "cifar10", "stamp": "s", "train": {"a": 50, "b": 10}}))
    with pytest.raises(InputError, match=message):
        check_data(tmp_path, load(text), "s")


RESNET = "ResNet-18 (ImageNet) at 128 px"
TRAINED = "103-layer ResNet (trained here) at 32 px"
REBUILT = "103-layer ResNet (our rebuild of the paper's, published weights) at 32 px"


@pytest.mark.parametrize(
    ("text", "held", "expected"),
    [
        ("seed: 1", None, ("paper", "published", 32)),
        ("seed: 1", REBUILT, ("paper", "published", 32)),
        ("seed: 1", RESNET, ("resnet18", None, 128)),
        ("seed: 1", "resnet18.safetensors", ("resnet18", None, 128)),
        ("data: digits", None, ("resnet18", None, 128)),
        ("image_size: 128", None, ("resnet18", None, 128)),
        ("image_size: 32", None, ("resnet18", None, 32)),
        ("weights: README.md", None, ("resnet18", "README.md", 128)),
        ("backbones: [resnet50]", None, ("resnet18", None, 128)),
        ("backbones: [paper, resnet50]", REBUILT, ("paper", "published", 128)),
        ("backbone: paper", None, ("paper", None, 128)),
        ("{data: digits, weights: published, image_size: 64}", None, ("paper", "published", 32)),
    ],
)
def test_auto_takes_the_papers_set_up_and_changes_no_earlier_choice(
    text, held, expected, tmp_path, monkeypatch
):
    monkeypatch.chdir(ROOT)
    if held and held.endswith(".safetensors"):
        (tmp_path / held).touch()
    elif held:
        (tmp_path / "backbone.json").write_text(json.dumps({"title": held}))
    choice = choose_backbone(tmp_path, load(text))
    check_backbone(tmp_path, load(text), choice)
    settings = with_backbone(load(text), choice)
    assert (settings.backbone, settings.weights, settings.image_size) == expected


@pytest.mark.parametrize(
    ("text", "held"),
    [
        ("backbone: resnet50", RESNET),
        ("weights: published", RESNET),
        ("seed: 1", TRAINED),
        ("backbone: paper", REBUILT),
        ("image_size: 64", REBUILT),
    ],
)
def test_another_backbone_does_not_overwrite_the_first(text, held, tmp_path):
    (tmp_path / "backbone.json").write_text(json.dumps({"title": held}))
    with pytest.raises(InputError, match="Keep both with --config name=NAME"):
        check_backbone(tmp_path, load(text), choose_backbone(tmp_path, load(text)))


def test_a_leaderboard_replaces_one_that_shares_a_table_and_no_other(tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    (tmp_path / "leaderboard").mkdir()
    (tmp_path / "leaderboard.html").touch()
    held = {"datasets": [{"source": "./README.md"}, {"source": "gone.csv"}]}
    (tmp_path / "leaderboard/overview.json").write_text(json.dumps(held))
    check_tables(tmp_path, tmp_path, load("datasets: {new: {table: README.md, label: y}}"))
    with pytest.raises(InputError, match=r"other tables.*name=leaderboard"):
        check_tables(tmp_path, tmp_path, load("datasets: {t: {table: LICENSE, label: y}}"))


def test_a_folder_without_its_work_still_keeps_its_backbone_and_its_tables(tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    work, table = tmp_path / "work", load("datasets: {t: {table: LICENSE, label: y}}")
    held = {"backbone": {"title": "ResNet-18 (ImageNet) at 128 px"}, "datasets": [{"source": "a"}]}
    (tmp_path / "provenance.json").write_text(json.dumps(held))
    (tmp_path / "tables").mkdir()
    (tmp_path / "tables/leaderboard.csv").touch()
    assert choose_backbone(work, load("{}")) == "resnet18"
    with pytest.raises(InputError, match="holds results for ResNet-18"):
        check_backbone(work, load("backbone: resnet50"), "resnet50")
    with pytest.raises(InputError, match="other tables"):
        check_tables(tmp_path, work, table)


def test_the_provenance_has_no_setting_that_played_no_part_and_no_secret():
    method = "methods: {m: {class: 'a:B', parameters: {api_key: KEY, max_tokens: 5}}}"
    found = recorded.of_paper(load(f"{{features: published, {method}}}"))["configuration"]
    assert not {"data", "backbone", "image_size", "head_epochs", "sources", "splits"} & set(found)
    assert found["methods"]["m"]["parameters"] == {"api_key": "hidden", "max_tokens": 5}
    trained = recorded.of_paper(load("backbone: paper"))["configuration"]
    assert {"data", "backbone_epochs", "head_epochs"} <= set(trained)
