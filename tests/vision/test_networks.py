import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import timm
import torch
from PIL import Image
from safetensors.torch import load_file, save_file
from torchvision.models import get_model
from torchvision.transforms import v2

from rocarc.errors import InputError
from rocarc.paper.data.labelled import FeatureSet, LabelledImages
from rocarc.paper.data.obtain import read_digits
from rocarc.paper.features.fast_recipe import orthogonalised
from rocarc.paper.features.head import train_head
from rocarc.paper.features.standard_recipe import trains_in_bfloat16
from rocarc.paper.features.timm_models import load_timm
from rocarc.paper.features.training import FastRecipe, Recipe, export_weights, train_epochs
from rocarc.vision.extraction import Backbone, pooled_features
from rocarc.vision.hardware import choose_device
from rocarc.vision.networks import build_backbone, load_backbone, network_input
from rocarc.vision.weights import fetch_weights

pytestmark = pytest.mark.slow

DIGITS = read_digits()
RECIPE = Recipe(epochs=12, image_size=8, seed=0, device="cpu", threads=2)
FAST = FastRecipe(epochs=6, image_size=10, seed=0, device="cpu", threads=2)


def extract(network, images, size=64, dtype=torch.float32, workers=2):
    return pooled_features(
        Backbone.standard(network, size),
        images.__getitem__,
        len(images),
        device=torch.device("cpu"),
        dtype=dtype,
        workers=workers,
    )


@pytest.mark.parametrize("name", ["resnet18", "resnet50"])
def test_features_match_a_plain_torchvision_loop_with_any_number_of_workers(name):
    images = np.random.default_rng(0).integers(0, 256, (35, 32, 32, 3), dtype=np.uint8)
    plain = get_model(name).eval()
    plain.load_state_dict(load_file(fetch_weights(name)))
    plain.fc = torch.nn.Identity()
    inputs = v2.Resize(64)(torch.from_numpy(images).permute(0, 3, 1, 2) / 255)
    expected = plain(v2.Normalize((0.485, 0.456, 0.406), (0.229, 0.224, 0.225))(inputs)).detach()
    one, three = (
        extract(load_backbone(name, fetch_weights(name)), images, workers=n) for n in (1, 3)
    )
    np.testing.assert_allclose(one, expected, atol=1e-3)
    np.testing.assert_array_equal(one, three)


def test_grouped_convolutions_give_the_plain_networks_features():
    torch.manual_seed(0)
    network = torch.nn.Sequential(
        torch.nn.Conv2d(3, 64, 3, stride=4),
        torch.nn.Conv2d(64, 64, 3, padding=1, groups=8),
        torch.nn.BatchNorm2d(64),
        torch.nn.Flatten(),
    ).eval()
    images = DIGITS.test.images[:3]
    expected = network(network_input(torch.from_numpy(images), 64)).detach()
    np.testing.assert_allclose(extract(network, images), expected, atol=1e-4)


def test_extraction_leaves_the_callers_network_as_it_was():
    network = build_backbone("resnet18").eval()
    before = repr(network)
    extract(network, DIGITS.test.images[:1])
    assert repr(network) == before


def test_bfloat16_moves_the_features_a_little():
    network, images = load_backbone("resnet18", fetch_weights("resnet18")), DIGITS.test.images[:2]
    full, rounded = (
        extract(network, images, dtype=dtype) for dtype in (torch.float32, torch.bfloat16)
    )
    assert 1e-4 < np.linalg.norm(rounded - full) / np.linalg.norm(full) < 0.1


def test_a_users_checkpoint_loads_and_a_wrong_one_is_named(tmp_path):
    state = get_model("resnet18", num_classes=3).state_dict()
    torch.save({"state_dict": {f"module.{k}": v for k, v in state.items()}}, tmp_path / "own.pth")
    assert torch.equal(
        load_backbone("resnet18", tmp_path / "own.pth").conv1.weight, state["conv1.weight"]
    )
    with pytest.raises(InputError, match="does not fit backbone resnet50"):
        load_backbone("resnet50", tmp_path / "own.pth")
    for name in ("text.pt", "text.safetensors"):
        (tmp_path / name).write_text("<html>")
        with pytest.raises(InputError, match="not a state dict"):
            load_backbone("resnet18", tmp_path / name)


def test_cuda_without_a_gpu_is_an_error(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    for has_mps, chosen in ((True, "mps"), (False, "cpu")):
        monkeypatch.setattr(torch.backends.mps, "is_available", lambda has=has_mps: has)
        assert choose_device("auto").type == chosen
    with pytest.raises(InputError, match="no usable GPU"):
        choose_device("cuda")


def test_the_head_is_clipped_learns_and_never_trains_on_the_test_split():
    train, test = (
        s.images[..., 0].reshape(-1, 64).astype("f4") for s in (DIGITS.train, DIGITS.test)
    )
    pooled = FeatureSet(DIGITS.classes, train, DIGITS.train.labels, test, DIGITS.test.labels)
    features, accuracy = train_head(pooled, epochs=20, seed=0)
    assert features.test.shape == (len(test), 50)
    assert (features.train.min(), features.train.max()) == (0, 1)
    assert accuracy > 0.9
    np.testing.assert_array_equal(
        train_head(replace(pooled, test=-test), 20, 0)[0].train, features.train
    )


def test_the_papers_network_has_its_size():
    classifier = 256 * 10 + 10
    assert sum(p.numel() for p in build_backbone("paper").parameters()) + classifier == 247_258


@pytest.mark.parametrize("recipe", [RECIPE, FAST], ids=["standard", "fast"])
def test_training_learns_to_classify_new_images(recipe, tmp_path):
    losses = [loss for _, loss, _ in train_epochs(DIGITS.train, recipe, tmp_path / "checkpoint.pt")]
    export_weights(tmp_path / "checkpoint.pt", tmp_path / "paper.safetensors")
    state = load_file(tmp_path / "paper.safetensors")
    network = load_backbone("paper", tmp_path / "paper.safetensors")
    pooled = extract(network, DIGITS.test.images, recipe.image_size)
    logits = pooled @ state["fc.weight"].numpy().T + state["fc.bias"].numpy()
    assert losses[-1] < 0.6 * losses[0]
    assert (logits.argmax(axis=1) == DIGITS.test.labels).mean() > 0.7


@pytest.mark.parametrize(("recipe", "threads"), [(RECIPE, 2), (FAST, 3)], ids=["standard", "fast"])
def test_a_resumed_training_equals_an_unbroken_one(recipe, threads, tmp_path):
    """The fast recipe's weights do not depend on the threads either."""
    split, recipe = (
        LabelledImages(DIGITS.train.images[::4], DIGITS.train.labels[::4]),
        replace(recipe, epochs=3),
    )
    list(train_epochs(split, replace(recipe, threads=threads), tmp_path / "unbroken.pt"))
    assert [next(train_epochs(split, recipe, tmp_path / "resumed.pt"))[0] for _ in range(3)] == [
        1,
        2,
        3,
    ]
    for name in ("unbroken", "resumed"):
        export_weights(tmp_path / f"{name}.pt", tmp_path / name)
    assert (tmp_path / "resumed").read_bytes() == (tmp_path / "unbroken").read_bytes()


@pytest.mark.parametrize("shape", [(16, 27), (64, 16)])
def test_muons_step_is_near_the_nearest_orthogonal_matrix(shape):
    matrix = torch.randn(shape, generator=torch.Generator().manual_seed(0))
    left, _, right = torch.linalg.svd(matrix, full_matrices=False)
    assert torch.linalg.matrix_norm(orthogonalised(40 * matrix) - left @ right, 2) < 0.35


@pytest.mark.parametrize("is_native", [True, False])
def test_a_gpu_that_only_emulates_bfloat16_trains_in_float32(is_native, monkeypatch):
    def supported(including_emulation=True):
        return is_native or including_emulation

    monkeypatch.setattr(torch.cuda, "is_bf16_supported", supported)
    assert trains_in_bfloat16(torch.device("cuda")) == is_native
    assert not trains_in_bfloat16(torch.device("cpu"))


@pytest.mark.parametrize("name", ["test_vit", "regnetx_002", "inception_next_atto"])
def test_a_timm_model_gets_its_own_preprocessing_and_loses_its_classifier(name, tmp_path):
    torch.manual_seed(0)
    plain, images = timm.create_model(name, num_classes=3).eval(), DIGITS.test.images[:3] // 2 + 64
    save_file(plain.state_dict(), tmp_path / "own.safetensors")
    transform = timm.data.create_transform(**timm.data.resolve_model_data_config(plain))
    inputs = torch.stack([transform(Image.fromarray(image)) for image in images])
    expected = plain.forward_head(plain.forward_features(inputs), pre_logits=True).detach().numpy()
    backbone = load_timm(f"timm/{name}", tmp_path / "own.safetensors")
    options = {"device": torch.device("cpu"), "dtype": torch.float32, "workers": 1}
    found = pooled_features(backbone, images.__getitem__, 3, **options)
    # PIL rounds to bytes after it resizes.
    assert np.linalg.norm(found - expected) < 0.03 * np.linalg.norm(expected)
    with pytest.raises(InputError, match="timm has no model timm/resnet19"):
        load_timm("timm/resnet19", tmp_path / "own.safetensors")


@pytest.mark.parametrize("callers_choice", ["none", "ieee", "tf32"])
def test_float32_is_never_rounded_and_the_callers_precision_is_kept(callers_choice):
    """In a process of its own, since PyTorch's precision cannot be unset."""
    code = f"""
import numpy as np, torch
from rocarc.vision.extraction import Backbone, pooled_features

def prepare(pixels):
    return torch.full((len(pixels), 1), float(torch.backends.cudnn.conv.fp32_precision == "tf32"))

if {callers_choice!r} != "none":
    torch.backends.fp32_precision = {callers_choice!r}
before = torch.backends.cudnn.conv.fp32_precision
images = np.zeros((4, 8, 8, 3), np.uint8)
options = dict(device=torch.device("cpu"), dtype=torch.float32, workers=1)
backbone = Backbone(torch.nn.Identity(), prepare, 8)
rounded = pooled_features(backbone, images.__getitem__, 4, **options)
print(rounded.any(), torch.backends.cudnn.conv.fp32_precision == before)
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False True\n"
