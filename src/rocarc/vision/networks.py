"""The networks up to their average pooling: their layers, weights files and input."""

import pickle
import re
from collections import OrderedDict
from functools import cache
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import nn
from torchvision.models import get_model
from torchvision.models.resnet import Bottleneck

from rocarc.errors import InputError

# Blocks, width and first stride of each stack of the paper's network.
_STACKS = ((4, 16, 1), (3, 32, 2), (2, 64, 2))
PAPER_WIDTH = 256
# What DataParallel and torch.compile put into the name of each weight that they wrap.
_WRAPPERS = re.compile(r"^(?:module\.|_orig_mod\.)+|(?<=\.)_orig_mod\.")
_IMAGENET_MEAN = (0.485, 0.456, 0.406)
_IMAGENET_STD = (0.229, 0.224, 0.225)


def build_backbone(name: str) -> nn.Module:
    """Build an untrained ``resnet18``, ``resnet50`` or ``paper`` network up to its pooling."""
    if name == "paper":
        return _paper_network()
    network: nn.Module = get_model(name, weights=None)
    network.fc = nn.Identity()
    return network


def load_backbone(name: str, weights: Path) -> nn.Module:
    """Load a frozen backbone. Its classifier, ``fc``, is dropped, so it may have any size."""
    return load_weights(build_backbone(name), name, weights, ("fc.",))


def load_weights(
    network: nn.Module, name: str, weights: Path, dropped: tuple[str, ...]
) -> nn.Module:
    """Fill and freeze a network, from all of the file's tensors but those with these prefixes."""
    try:
        saved: Any = (
            load_file(weights)
            if weights.suffix == ".safetensors"
            else torch.load(weights, map_location="cpu", weights_only=True)
        )
        # Training scripts often nest the weights.
        state = {_WRAPPERS.sub("", k): v for k, v in saved.get("state_dict", saved).items()}
    except (
        OSError,
        RuntimeError,
        EOFError,
        AttributeError,
        TypeError,
        LookupError,
        SafetensorError,
        pickle.UnpicklingError,
    ) as error:
        raise InputError(
            f"{weights} is not a state dict in safetensors or PyTorch format."
        ) from error
    try:
        network.load_state_dict({k: v for k, v in state.items() if not k.startswith(dropped)})
    except RuntimeError as error:
        cause = str(error).splitlines()[1].strip()[:160]
        raise InputError(f"{weights} does not fit backbone {name}: {cause}") from error
    return network.eval().requires_grad_(False)


def _paper_network() -> nn.Module:
    """Build 103 layers as MATLAB counts them, with every batch norm, ReLU and addition."""
    channels = 16
    layers: dict[str, nn.Module] = {
        "conv1": nn.Conv2d(3, channels, 3, padding=1, bias=False),
        "bn1": nn.BatchNorm2d(channels),
        "relu": nn.ReLU(inplace=True),
    }
    for number, (n_blocks, width, stride) in enumerate(_STACKS, start=1):
        wide = width * Bottleneck.expansion
        projection = nn.Sequential(
            nn.Conv2d(channels, wide, 1, stride, bias=False), nn.BatchNorm2d(wide)
        )
        rest = (Bottleneck(wide, width) for _ in range(n_blocks - 1))
        layers[f"layer{number}"] = nn.Sequential(
            Bottleneck(channels, width, stride, projection), *rest
        )
        channels = wide
    return nn.Sequential(OrderedDict(layers, avgpool=nn.AdaptiveAvgPool2d(1), flatten=nn.Flatten()))


def network_input(pixels: torch.Tensor, image_size: int) -> torch.Tensor:
    """Turn bytes of shape (n, height, width, 3) into resized, standardised floats."""
    images = pixels.permute(0, 3, 1, 2).float() / 255
    mean, std = _imagenet_scaling(images.device)
    images = (images - mean) / std
    if images.shape[2:] != (image_size, image_size):
        images = nn.functional.interpolate(images, (image_size, image_size), mode="bilinear")
    return images.contiguous(memory_format=torch.channels_last)


@cache
def _imagenet_scaling(device: torch.device) -> torch.Tensor:
    """Return the channels' means and deviations. A copy to a GPU waits for it, so there is one."""
    # Training may use what an extraction has cached.
    with torch.inference_mode(False):
        scaling = torch.tensor([_IMAGENET_MEAN, _IMAGENET_STD], dtype=torch.float32)
        return scaling.view(2, 3, 1, 1).to(device)
