"""Any of timm's models as a backbone, with the preprocessing that its weights expect."""

from functools import cache
from pathlib import Path
from typing import Any

import timm
import torch
from safetensors.torch import save_file
from timm.data.config import resolve_model_data_config
from timm.data.transforms_factory import create_transform

from rocarc.errors import InputError
from rocarc.paper.records import Output
from rocarc.vision.extraction import Backbone
from rocarc.vision.networks import load_weights


def write_weights(weights: Output, *, backbone: str) -> None:
    """Download through timm, which converts some checkpoints, into a file that nodes can see."""
    _create(backbone)
    try:
        network = timm.create_model(backbone.removeprefix("timm/"), pretrained=True, num_classes=0)
    # The hub's client passes on the errors of whichever HTTP library it uses.
    except Exception as error:
        raise InputError(
            f"Cannot download {backbone} from Hugging Face ({type(error).__name__}). "
            "Check the network, or give a local weights file."
        ) from error
    state = network.state_dict()
    save_file({name: tensor.contiguous().clone() for name, tensor in state.items()}, weights)


def load_timm(backbone: str, weights: Path) -> Backbone:
    """Load a frozen timm model. Its classifier is dropped, so it may have any size."""
    network = _create(backbone)
    heads = network.pretrained_cfg.get("classifier") or ()
    dropped = tuple(f"{head}." for head in ([heads] if isinstance(heads, str) else heads))
    config = resolve_model_data_config(network)
    *resizing, normalise = create_transform(**config).transforms

    # torchvision would copy these to the device in every batch, and wait for it.
    @cache
    def constants_on(device: torch.device) -> torch.Tensor:
        return torch.stack([normalise.mean, normalise.std]).to(device)[..., None, None]

    def prepare(pixels: torch.Tensor) -> torch.Tensor:
        images = pixels.permute(0, 3, 1, 2) / 255
        for transform in resizing:
            images = transform(images)
        mean, deviation = constants_on(images.device)
        return (images - mean) / deviation

    frozen = load_weights(network, backbone, weights, dropped)
    return Backbone(frozen, prepare, config["input_size"][-1])


def _create(backbone: str) -> Any:
    try:
        network = timm.create_model(backbone.removeprefix("timm/"), num_classes=0)
    except RuntimeError as error:
        raise InputError(f"timm has no model {backbone}: {error}") from error
    # Asked for no classes, some models keep a classifier with no outputs, such as InceptionNeXt.
    for name, layer in list(network.named_modules()):
        if isinstance(layer, torch.nn.Linear) and layer.out_features == 0:
            network.set_submodule(name, torch.nn.Identity())
    return network
