"""3 × 3 convolutions with a quarter of the multiplications, by Winograd's F(4×4, 3×3).

PyTorch convolves directly on a processor. Multiplying polynomials through their values at 0, ±1,
±2 and ∞, transposed and along both axes, turns that into 36 matrix products over 6 × 6 tiles.
With images stored as (height, width, n, channels), cutting and joining the tiles are matrix
products too, and nothing is copied.
"""

from functools import cache

import torch
from torch import nn

_POINTS = torch.tensor([0.0, 1, -1, 2, -2], dtype=torch.float64)
# With fewer channels, cutting and joining cost as much as the products save.
_FEWEST_CHANNELS = 64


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
        self.direct = direct
        weight = direct.weight.detach().permute(2, 3, 1, 0)
        to_points = torch.kron(_evaluation(3), _evaluation(3)).float()
        self.kernels = (to_points @ weight.reshape(9, -1)).view(36, *weight.shape[2:])

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        """Shape (n, channels, height, width), in any memory layout."""
        n, channels, height, width = images.shape
        # A tile would be mostly padding, or cutting would outweigh the products.
        if not 3 < width <= channels // 2:
            return self.direct(images)
        rows = images.permute(2, 3, 0, 1).reshape(height, -1)
        result = images.new_empty(height, width * n * self.direct.out_channels)
        (cut_down, join_down), (cut_across, join_across) = _tiling(height), _tiling(width)
        cut_across, join_across = cut_across.flatten(0, 1), join_across.flatten(1)
        # One row of tiles at a time stays in the cache.
        for tile, top in enumerate(range(0, height, 4)):
            read, written = slice(max(top - 1, 0), top + 5), slice(top, top + 4)
            strip = cut_across @ (cut_down[:, tile, read] @ rows[read]).view(6, width, -1)
            strip = strip.view(36, -1, channels) @ self.kernels
            strip = join_across @ strip.view(6, len(cut_across), -1)
            torch.mm(join_down[written, :, tile], strip.view(6, -1), out=result[written])
        result = result.view(height, width, n, -1)
        if self.direct.bias is not None:
            result += self.direct.bias
        return result.permute(2, 3, 0, 1)


@cache
def _tiling(side: int) -> tuple[torch.Tensor, torch.Tensor]:
    """Along one axis: maps of shape (point, tile, pixel) and (pixel, point, tile)."""
    n_tiles = -(-side // 4)
    cut, join = torch.zeros(6, n_tiles, 4 * n_tiles + 2), torch.zeros(4 * n_tiles, 6, n_tiles)
    for tile in range(n_tiles):
        cut[:, tile, 4 * tile : 4 * tile + 6] = torch.linalg.inv(_evaluation(6)).T
        join[4 * tile : 4 * tile + 4, :, tile] = _evaluation(4).T
    # Leaving out the pixels beyond the image pads it with zeros.
    return cut[:, :, 1 : side + 1].contiguous(), join[:side]


def _evaluation(n_coefficients: int) -> torch.Tensor:
    """From a polynomial's coefficients to its six values. At ∞ that is the leading one."""
    powers = _POINTS[:, None] ** torch.arange(n_coefficients)
    return torch.vstack([powers, torch.eye(n_coefficients, dtype=torch.float64)[-1]])
