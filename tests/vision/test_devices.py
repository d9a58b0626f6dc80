"""The GPU's code path, on PyTorch's `meta` device, whose tensors have a shape and no values."""

import numpy as np
import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from rocarc.errors import InputError
from rocarc.paper.data.labelled import LabelledImages
from rocarc.paper.features import training
from rocarc.paper.features.head import fit_and_apply
from rocarc.vision.extraction import Backbone, pooled_features
from rocarc.vision.hardware import choose_device
from rocarc.vision.networks import build_backbone

META, ATEN = torch.device("meta"), torch.ops.aten
IMAGES = np.zeros((5, 8, 8, 3), np.uint8)


class LikeAGpu(TorchDispatchMode):
    """Refuses an operation on two devices, as CUDA does. What is copied back is zero."""

    def __init__(self):
        super().__init__()
        self.on_device = set()

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        tensors = [leaf for leaf in tree_leaves((args, kwargs)) if torch.is_tensor(leaf)]
        if any(tensor.is_meta for tensor in tensors):
            self.on_device.add(operation.overloadpacket)
            if operation is ATEN._local_scalar_dense.default:
                return 0
            if operation is ATEN._to_copy.default and kwargs.get("device") == torch.device("cpu"):
                return torch.zeros(args[0].shape, dtype=args[0].dtype)
            # CUDA takes scalars and indices from the CPU, and nothing else.
            operands = args[:1] if operation is ATEN.index.Tensor else tensors
            if any(tensor.ndim and not tensor.is_meta for tensor in operands):
                raise RuntimeError(f"{operation} was given tensors on two devices")
        return operation(*args, **(kwargs or {}))


def extract(backbone, dtype):
    return pooled_features(backbone, IMAGES.__getitem__, 5, device=META, dtype=dtype, workers=2)


@pytest.mark.parametrize("dtype", [torch.float16, torch.float32])
@pytest.mark.parametrize(("name", "width"), [("paper", 256), ("resnet18", 512)])
def test_extraction_keeps_to_its_device(name, width, dtype):
    backbone = Backbone.standard(build_backbone(name).eval(), 32)
    with LikeAGpu() as gpu:
        features = extract(backbone, dtype)
    assert (features.shape, features.dtype) == ((5, width), np.float32)
    assert gpu.on_device & {ATEN.conv2d, ATEN.convolution}


def test_a_tensor_on_the_wrong_device_fails():
    backbone = Backbone(torch.nn.Flatten(), lambda pixels: pixels - torch.ones(3), 8)
    with LikeAGpu(), pytest.raises(RuntimeError, match="two devices"):
        extract(backbone, torch.float32)


def test_the_head_keeps_to_its_device():
    pooled, labels = torch.zeros(200, 256, device=META), torch.zeros(200, dtype=int, device=META)
    with LikeAGpu() as gpu:
        train, test, predicted = fit_and_apply(pooled, labels, pooled[:7], n_classes=3, epochs=1)
    assert (train.shape, test.shape, predicted.device) == ((200, 50), (7, 50), META)
    assert ATEN.hardtanh_backward in gpu.on_device


def test_a_training_step_keeps_to_its_device(tmp_path, monkeypatch):
    # `meta` has no autocast, so it borrows that of the CPU, which is switched off here.
    autocast = torch.autocast
    monkeypatch.setattr(torch, "autocast", lambda _, *a, **k: autocast("cpu", *a, **k))
    split = LabelledImages(IMAGES, np.arange(5) % 2)
    recipe = training.Recipe(epochs=1, image_size=8, seed=0, device="meta", threads=1)
    with LikeAGpu() as gpu:
        ((epoch, *_),) = training.train_epochs(split, recipe, tmp_path / "checkpoint.pt")
    assert epoch == 1
    assert ATEN.convolution_backward in gpu.on_device


@pytest.fixture
def gpu(monkeypatch):
    def pretend(capability, architectures):
        monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
        monkeypatch.setattr(torch.cuda, "get_device_capability", lambda: capability)
        monkeypatch.setattr(torch.cuda, "get_arch_list", architectures.split)

    return pretend


@pytest.mark.parametrize(
    ("capability", "architectures"),
    [
        ((8, 9), "sm_75 sm_86"),
        ((12, 1), "sm_90a sm_120"),
        ((13, 0), "compute_120"),
        ((9, 0), "gfx90a"),
    ],
)
def test_a_gpu_that_the_build_has_code_for_is_taken(capability, architectures, gpu):
    gpu(capability, architectures)
    assert choose_device("auto").type == "cuda"


@pytest.mark.parametrize("capability", [(7, 0), (6, 1), (9, 0)])
def test_a_gpu_that_the_build_lacks_is_left_alone_with_the_reason(capability, gpu):
    gpu(capability, "sm_75 sm_80 sm_120 compute_120")
    with pytest.warns(UserWarning, match=r"CPU is used.*capability \d\.\d.*built for sm_75"):
        assert choose_device("auto").type == "cpu"
    with pytest.raises(InputError, match="no code for the GPU"):
        choose_device("cuda")
