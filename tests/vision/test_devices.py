"""The GPU's code path, on PyTorch's `meta` device, whose tensors have a shape and no values."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from rocarc.errors import InputError
from rocarc.paper.data.labelled import LabelledImages
from rocarc.paper.features import training
from rocarc.paper.features.head import fit_and_apply
from rocarc.vision.extraction import Backbone, pooled_features
from rocarc.vision.hardware import choose_device
from rocarc.vision.networks import build_backbone, load_backbone, network_input

META, ATEN = torch.device("meta"), torch.ops.aten
IMAGES = np.zeros((5, 8, 8, 3), np.uint8)
SOURCE = Path(__file__).parents[2] / "src"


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
        monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
        monkeypatch.setattr(torch.cuda, "get_device_capability", lambda device=None: capability)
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


@pytest.mark.parametrize("name", ["cuda", "cuda:0", "mps:0", "xpu:1"])
def test_a_named_gpu_that_is_absent_is_refused(name, monkeypatch):
    for backend in (torch.cuda, torch.mps, torch.xpu):
        monkeypatch.setattr(backend, "is_available", lambda: False)
    with pytest.raises(InputError, match=f"is {name}, but PyTorch finds no usable GPU"):
        choose_device(name)


def test_a_gpus_number_is_checked(gpu):
    gpu((8, 0), "sm_80")
    assert choose_device("cuda:1") == torch.device("cuda:1")
    with pytest.raises(InputError, match="the last GPU here is cuda:1"):
        choose_device("cuda:2")


@pytest.mark.parametrize(
    "error", [torch.OutOfMemoryError("CUDA"), RuntimeError("MPS backend out of memory")], ids=str
)
def test_the_batch_is_halved_until_it_fits_and_stays_so(error):
    images, sizes = np.zeros((600, 2, 2, 3), np.uint8), []

    def features_with_room_for(n_images):
        def prepare(pixels):
            sizes.append(len(pixels))
            if len(pixels) > n_images:
                raise error
            return pixels.float()

        backbone = Backbone(torch.nn.Flatten(), prepare, 2)
        options = {"device": META, "dtype": torch.float32, "workers": 1}
        with LikeAGpu():
            return pooled_features(backbone, images.__getitem__, 600, **options)

    assert features_with_room_for(100).shape == (600, 12)
    assert sizes == [256, 128, *[64] * 9, 24]
    with pytest.raises(InputError, match="does not hold one image"):
        features_with_room_for(0)


def test_a_second_batch_copies_no_constant_to_the_device():
    class HostTensors(TorchFunctionMode):
        """Counts the calls that make a tensor from Python's numbers or take one from the CPU."""

        count = 0

        def __torch_function__(self, function, types, args=(), kwargs=None):
            is_from_cpu = any(torch.is_tensor(one) and not one.is_meta for one in args)
            self.count += is_from_cpu or function in (torch.tensor, torch.Tensor.new_tensor)
            return function(*args, **(kwargs or {}))

    pixels = torch.from_numpy(IMAGES).to(META)
    network_input(pixels, 8)
    with HostTensors() as seen:
        network_input(pixels, 8)
    assert seen.count == 0


@pytest.mark.parametrize(
    "wrapped", ["_orig_mod.{}.{}", "module._orig_mod.{}.{}", "_orig_mod.module.{}.{}"]
)
def test_the_weights_of_a_compiled_network_load(wrapped, tmp_path):
    state = build_backbone("paper").state_dict()
    torch.save({wrapped.format(*k.split(".", 1)): v for k, v in state.items()}, tmp_path / "w.pt")
    loaded = load_backbone("paper", tmp_path / "w.pt").state_dict()
    assert all(torch.equal(loaded[key], state[key]) for key in state)


def test_later_changes_of_precision_act_as_if_nothing_had_been_extracted():
    """In processes of their own, since PyTorch's precision cannot be unset."""
    program = """
import contextlib, sys, torch
from rocarc.vision.hardware import exact_float32
b = torch.backends
kernels = b.cudnn.conv, b.cuda.matmul, b.mkldnn.conv, b.mkldnn.matmul
for owner, precision in [
    (b, "none"), (b, "tf32"), (b, "ieee"), (b.cudnn, "tf32"), (b.cudnn, "none"),
    (b.cuda.matmul, "tf32"), (b, "tf32"), (b.mkldnn.conv, "bf16"), (b, "ieee"), (b, "none"),
]:
    owner.fp32_precision = precision
    if sys.argv[1] == "extract":
        with exact_float32():
            assert {kernel.fp32_precision for kernel in kernels} <= {"ieee", "none"}
    print([kernel.fp32_precision for kernel in kernels])
"""
    touched, untouched = (
        subprocess.check_output([sys.executable, "-c", program, word], cwd=SOURCE, text=True)
        for word in ("extract", "leave")
    )
    assert touched == untouched
