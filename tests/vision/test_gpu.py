import numpy as np
import pytest
import torch

from rocarc.paper.data.obtain import read_digits
from rocarc.paper.features.training import Recipe, train_epochs
from rocarc.vision.extraction import Backbone, pooled_features
from rocarc.vision.hardware import choose_device, inference_type
from rocarc.vision.networks import load_backbone
from rocarc.vision.weights import fetch_weights

pytestmark = [
    pytest.mark.gpu,
    pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU"),
]


@pytest.mark.parametrize("precision", ["mixed", "full"])
def test_gpu_features_match_the_processors(precision):
    images, gpu = read_digits().test.images, choose_device("auto")
    network = load_backbone("resnet18", fetch_weights("resnet18"))
    expected, found = (
        pooled_features(
            Backbone.standard(network, 128),
            images.__getitem__,
            len(images),
            device=device,
            dtype=dtype,
            workers=2,
        )
        for device, dtype in (
            (torch.device("cpu"), torch.float32),
            (gpu, inference_type(gpu, precision)),
        )
    )
    assert gpu.type == "cuda"
    error = np.linalg.norm(found - expected, axis=1) / np.linalg.norm(expected, axis=1)
    assert error.max() < (0.02 if precision == "mixed" else 1e-4)


def test_gpu_training_learns_and_resumes_exactly(tmp_path):
    split, recipe = (
        read_digits().train,
        Recipe(epochs=12, image_size=32, seed=0, device="cuda", threads=1),
    )
    unbroken = [loss for _, loss, _ in train_epochs(split, recipe, tmp_path / "a.pt")]
    next(train_epochs(split, recipe, tmp_path / "b.pt"))
    assert [loss for _, loss, _ in train_epochs(split, recipe, tmp_path / "b.pt")] == unbroken[1:]
    assert unbroken[-1] < 0.7 * unbroken[0]
