"""A way to train the paper's network on a few cores: small images first, and Muon's steps.

Muon is by Keller Jordan and others (2024). The two rates were chosen on CIFAR-10, in short runs
judged on rows held out from its training split. The other constants were not tuned.
"""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from typing import Any

import torch
from torch import nn
from torch.optim.swa_utils import update_bn
from torchvision.models.resnet import Bottleneck

from rocarc.vision.hardware import torch_threads
from rocarc.vision.networks import network_input

# Up to each share of the steps, the images have this share of their side. A step costs its square.
_SIDES = ((0.6, 0.5), (0.85, 0.75), (1.0, 1.0))
_FILTER_RATE, _OTHER_RATE = 0.04, 0.004
_WARM_UP = 0.01
_MOMENTUM = 0.9
_SMOOTHING = 0.1
# A batch is cut into these, so that each part's activations stay in the CPU's cache.
_PARTS = 4


class FastLearner:
    """A learner that gives each part of a batch one thread, so ``threads`` changes no weight."""

    def __init__(self, network: nn.Module, image_size: int, threads: int) -> None:
        # Each block starts near the identity.
        for block in network.modules():
            if isinstance(block, Bottleneck):
                nn.init.constant_(block.bn3.weight, 0.2)
        self.image_size = image_size
        self.parameters = list(network.parameters())
        # The copies share the parameters. Only their batch norms' running averages are their own.
        copies = (deepcopy(network, {id(p): p for p in self.parameters}) for _ in range(_PARTS - 1))
        self.networks = [network, *copies]
        self.pool = ThreadPoolExecutor(threads, initializer=torch.set_num_threads, initargs=(1,))
        self.optimisers: dict[str, torch.optim.Optimizer] = {
            "filters": Muon([p for p in self.parameters if p.ndim == 4], {"lr": _FILTER_RATE}),
            "others": torch.optim.Adam([p for p in self.parameters if p.ndim < 4], _OTHER_RATE),
        }

    def learn(self, pixels: torch.Tensor, labels: torch.Tensor, progress: float) -> torch.Tensor:
        """Take one step, at this share of the training, and return the batch's loss."""
        share = next(share for until, share in _SIDES if progress <= until)
        # The network divides the side by four, and batch norm needs more than one value.
        side = max(round(share * self.image_size), 8)

        def differentiate(part: int) -> tuple[torch.Tensor, ...]:
            logits = self.networks[part](network_input(pixels[part::_PARTS], side))
            loss = nn.functional.cross_entropy(
                logits, labels[part::_PARTS], label_smoothing=_SMOOTHING
            )
            return loss.detach(), *torch.autograd.grad(loss, self.parameters)

        with torch_threads(1):
            parts = self.pool.map(differentiate, range(min(_PARTS, len(labels))))
            loss, *gradients = (
                torch.stack(of_parts).mean(0) for of_parts in zip(*parts, strict=True)
            )
            for parameter, gradient in zip(self.parameters, gradients, strict=True):
                parameter.grad = gradient
            for optimiser in self.optimisers.values():
                rate = optimiser.defaults["lr"] * min(progress / _WARM_UP, 1 - progress)
                optimiser.param_groups[0]["lr"] = rate
                optimiser.step()
        return loss

    def finish(self, batches: Iterable[torch.Tensor]) -> None:
        """Take batch norm's averages afresh, since the running ones remember smaller images."""
        with torch_threads(1):
            inputs = (network_input(pixels, self.image_size) for pixels in batches)
            update_bn(inputs, self.networks[0])


class Muon(torch.optim.Optimizer):
    """Momentum, with each step's singular values made equal. PyTorch's own takes no filters.

    Batch norm follows every convolution and undoes its scale. So the filters are kept at length 1,
    in place of weight decay, and the rate is the angle by which they turn.
    """

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        """Take one step along each parameter's ``grad``."""
        (group,) = self.param_groups
        for filters in group["params"]:
            velocity = self.state[filters].setdefault("velocity", torch.zeros_like(filters))
            velocity.mul_(_MOMENTUM).add_(filters.grad)
            ahead = filters.grad.add(velocity, alpha=_MOMENTUM)
            turn = _unit(orthogonalised(ahead.flatten(1))).reshape(filters.shape)
            filters.copy_(_unit(filters) - group["lr"] * turn)


def orthogonalised(matrix: torch.Tensor) -> torch.Tensor:
    """Bring the singular values near 1, by five of Newton and Schulz's iterations."""
    if len(matrix) > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    matrix = _unit(matrix)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = 3.4445 * matrix + (2.0315 * gram @ gram - 4.775 * gram) @ matrix
    return matrix


def _unit(tensor: torch.Tensor) -> torch.Tensor:
    return tensor / tensor.norm().clamp(min=1e-12)
