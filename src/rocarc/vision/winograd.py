"""Wide 3 × 3 convolutions with a quarter of the multiplications, by Winograd's F(4×4, 3×3).

PyTorch convolves directly on a processor. Multiplying polynomials through their values at 0, ±1,
±2 and ∞, transposed and along both axes, turns it into 36 matrix products over 6 × 6 tiles.
"""

import torch
from torch import nn

# With fewer channels, moving the tiles costs as much as the products save.
_FEWEST_CHANNELS = 256
_POINTS = torch.tensor([0.0, 1, -1, 2, -2], dtype=torch.float64)


def use_winograd(network: nn.Module) -> None:
    """Replace the convolutions that gain, in a frozen float32 network."""
    for name, layer in list(network.named_modules()):
        if (
            isinstance(layer, nn.Conv2d)
            and (layer.kernel_size, layer.stride, layer.padding) == ((3, 3), (1, 1), (1, 1))
            and layer.in_channels >= _FEWEST_CHANNELS
        ):
            network.set_submodule(name, WinogradConvolution(layer))


class WinogradConvolution(nn.Module):
    """The same function as a padded 3 × 3 convolution of stride 1, to about 1e-5."""

    def __init__(self, direct: nn.Conv2d) -> None:
        super().__init__()
        self.to_points = torch.linalg.inv(torch.kron(_evaluation(6), _evaluation(6))).T.float()
        self.to_outputs = torch.kron(_evaluation(4), _evaluation(4)).T.float()
        kernels = direct.weight.detach().double().permute(2, 3, 1, 0)
        at_points = torch.kron(_evaluation(3), _evaluation(3)) @ kernels.reshape(9, -1)
        self.kernels = at_points.view(36, *kernels.shape[2:]).float()
        self.bias = 0.0 if direct.bias is None else direct.bias

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        """Shape (n, channels, height, width), fastest if channels come last in memory."""
        n, channels, height, width = images.shape
        margins = (0, 0, 1, 1 + -width % 4, 1, 1 + -height % 4)
        tiles = nn.functional.pad(images.permute(0, 2, 3, 1), margins)
        tiles = tiles.unfold(1, 6, 4).unfold(2, 6, 4)
        down, across = tiles.shape[1:3]
        at_points = self.to_points @ tiles.permute(4, 5, 0, 1, 2, 3).reshape(36, -1)
        products = torch.bmm(at_points.view(36, -1, channels), self.kernels)
        outputs = (self.to_outputs @ products.view(36, -1)).view(4, 4, n, down, across, -1)
        outputs = outputs.permute(2, 3, 0, 4, 1, 5).reshape(n, 4 * down, 4 * across, -1)
        return (outputs[:, :height, :width] + self.bias).permute(0, 3, 1, 2)


def _evaluation(n_coefficients: int) -> torch.Tensor:
    """From a polynomial's coefficients to its six values. At ∞ that is the leading one."""
    powers = _POINTS[:, None] ** torch.arange(n_coefficients)
    return torch.vstack([powers, torch.eye(n_coefficients, dtype=torch.float64)[-1]])
