"""A ResNet's first convolution and pooling, within the processor's cache."""

import torch
from torch import nn


def pool_in_pieces(network: nn.Module) -> None:
    """Pool each pair of images straight after its first convolution, whose output is the largest.

    Batch norm must have been folded. The ReLU then follows the pooling, with which it commutes.
    """
    if hasattr(network, "maxpool"):
        stem = nn.Sequential(network.get_submodule("conv1"), network.get_submodule("maxpool"))
        network.conv1, network.maxpool = _InPairs(stem), nn.Identity()


class _InPairs(nn.Module):
    def __init__(self, layers: nn.Module) -> None:
        super().__init__()
        self.layers = layers

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        return torch.cat([self.layers(pair) for pair in images.split(2)])
