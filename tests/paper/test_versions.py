"""What each costly step gives at its version. If one of these fails, that version is due.

The expected values are those of the released code.
"""

import numpy as np
import pytest
from safetensors.numpy import load_file

from rocarc.paper.data import given_features, obtain, published
from rocarc.paper.data.labelled import FeatureSet, ImageSet, LabelledImages
from rocarc.paper.features import backbone, head, training
from rocarc.paper.versions import VERSIONS
from rocarc.vision.weights import PRETRAINED

EXPECTED = {
    "images 2": "4a666991f097e5690ce64d8a76bf6ed80ec4682da7b6d75d4babc3373e2079d6",
    "pretrained_weights 1": ["80c49dee3da4822c", "773525d5821de224"],
    "given_features 1": [0.6356038, -0.3519647, 1.3404564],
    "train_backbone 328c8b28cddbd65a": {
        "standard": ["790801a861ae9362", [-0.8242186, 0.4760721, 0.7414676]],
        "fast": ["db90653bb779ec36", [-0.9481324, 0.4237954, 0.5177129]],
    },
    "backbone 1": [-1.0951692, 0.2544734, 0.350208],
    "head 1": [0.8605574, -0.3455385, -0.9226152],
}


def expected(step):
    return EXPECTED[f"{step} {VERSIONS[step]}"]


def digest(array):
    """Three random projections, which nearly any change to the values or their order moves."""
    directions = np.random.default_rng(0).normal(size=(3, array.size))
    return (directions @ array.ravel() / np.linalg.norm(array)).tolist()


@pytest.fixture
def few_digits(tmp_path):
    digits = obtain.read_digits()
    splits = (LabelledImages(s.images[::12], s.labels[::12]) for s in (digits.train, digits.test))
    ImageSet(digits.classes, *splits).save(tmp_path / "images.npz")
    return tmp_path / "images.npz"


@pytest.fixture
def rows(tmp_path):
    labels = np.arange(300)[::-1] % 3
    train, test = np.random.default_rng(0).normal(np.eye(8)[labels], 1, (2, 300, 8)).astype("f4")
    FeatureSet(["b", "c", "a"], train, labels, test, labels).save(tmp_path / "rows.npz")
    return tmp_path / "rows.npz"


def test_images(tmp_path):
    outputs = tmp_path / "images.npz", tmp_path / "images.json"
    obtain.write_images(*outputs, data="digits", stamp="", image_size=64, n_pos=8, n_neg=100)
    assert ImageSet.load(outputs[0]).sha256() == expected("images")


def test_pretrained_weights():
    assert [sha256[:16] for *_, sha256 in PRETRAINED.values()] == expected("pretrained_weights")


def test_given_features(rows):
    found = given_features.read_features(rows)
    values = digest(np.column_stack([found.train, found.train_labels]))
    assert values == pytest.approx(expected("given_features"), abs=1e-6)


@pytest.mark.parametrize("recipe", ["standard", "fast"])
def test_train_backbone(recipe, few_digits, tmp_path):
    settings = {"backbone_epochs": 1, "image_size": 8, "seed": 0, "training_threads": 1}
    weights = tmp_path / "w.safetensors"
    training.write_weights(
        few_digits, weights, work=tmp_path, device="cpu", backbone_recipe=recipe, **settings
    )
    (checkpoint,) = tmp_path.glob("checkpoints/*.pt")
    name, values = expected("train_backbone")[recipe]
    assert checkpoint.stem == name
    assert digest(load_file(weights)["conv1.weight"]) == pytest.approx(values, abs=2e-3)


@pytest.mark.parametrize("lost", ["checkpoints/*", "paper.*"])
def test_weights_are_adopted_on_any_device_if_their_settings_match(
    lost, few_digits, tmp_path, capfd
):
    def train(**changes):
        settings = {"backbone_epochs": 1, "image_size": 8, "seed": 0, "training_threads": 1}
        settings |= {"backbone_recipe": "standard", "work": tmp_path, "device": "cpu"}
        training.write_weights(few_digits, tmp_path / "w", **settings | changes)
        return (tmp_path / "w").read_bytes(), "Epoch 1/1" in capfd.readouterr().err

    first, _ = train()
    for path in tmp_path.glob(lost):
        path.unlink()
    assert train(device="cuda") == (first, False)
    assert train(seed=1)[1]


def test_backbone(few_digits, tmp_path):
    outputs = tmp_path / "pooled.npz", tmp_path / "backbone.json"
    settings = {"image_size": 32, "device": "cpu", "precision": "full", "own_weights": None}
    weights = published.FOLDER / published.WEIGHTS
    backbone.write_pooled(few_digits, [weights], *outputs, threads=1, backbone="paper", **settings)
    assert digest(FeatureSet.load(outputs[0]).test) == pytest.approx(expected("backbone"), abs=1e-4)


def test_head(rows):
    features, _ = head.train_head(FeatureSet.load(rows), epochs=3, seed=0)
    assert digest(features.test) == pytest.approx(expected("head"), abs=1e-4)
