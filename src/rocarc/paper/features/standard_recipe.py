"""The default way to train the paper's network: SGD at the full image size, on any device."""

import math

import torch
from torch import nn

from rocarc.vision.hardware import torch_threads
from rocarc.vision.networks import network_input

_PEAK_RATE = 0.1
_WARM_UP = 0.05
_WEIGHT_DECAY = 5e-4


class StandardLearner:
    """Nesterov's momentum, with a short linear warm-up and then half a cosine."""

    def __init__(self, network: nn.Module, image_size: int, threads: int) -> None:
        self.network, self.image_size, self.threads = network, image_size, threads
        optimiser = torch.optim.SGD(
            network.parameters(), _PEAK_RATE, 0.9, weight_decay=_WEIGHT_DECAY, nesterov=True
        )
        self.optimisers: dict[str, torch.optim.Optimizer] = {"optimiser": optimiser}

    def learn(self, pixels: torch.Tensor, labels: torch.Tensor, progress: float) -> torch.Tensor:
        """Take one step, at this share of the training, and return the batch's loss."""
        optimiser, device = self.optimisers["optimiser"], pixels.device
        share = min(progress / _WARM_UP, (1 + math.cos(math.pi * progress)) / 2)
        optimiser.param_groups[0]["lr"] = _PEAK_RATE * share
        with torch_threads(self.threads):
            inputs = network_input(pixels, self.image_size)
            with torch.autocast(device.type, torch.bfloat16, enabled=trains_in_bfloat16(device)):
                loss = nn.functional.cross_entropy(self.network(inputs), labels)
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
        return loss.detach()


def trains_in_bfloat16(device: torch.device) -> bool:
    """Say whether the device has bfloat16. A T4 only emulates it, which is slower than float32."""
    return device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
