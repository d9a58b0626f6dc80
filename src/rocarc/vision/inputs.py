"""From pixels to what a network takes."""

import numpy as np
import torch
from torch import nn

_IMAGENET_MEAN = (0.485, 0.456, 0.406)
_IMAGENET_STD = (0.229, 0.224, 0.225)


def network_input(pixels: torch.Tensor, image_size: int) -> torch.Tensor:
    """Bytes of shape (n, height, width, 3) to resized, standardised, channels-last floats."""
    images = pixels.permute(0, 3, 1, 2).float() / 255
    mean, std = (images.new_tensor(v).view(3, 1, 1) for v in (_IMAGENET_MEAN, _IMAGENET_STD))
    images = (images - mean) / std
    if images.shape[2:] != (image_size, image_size):
        images = nn.functional.interpolate(images, (image_size, image_size), mode="bilinear")
    return images.contiguous(memory_format=torch.channels_last)


def shift_and_flip(pixels: torch.Tensor, rng: np.random.Generator) -> torch.Tensor:
    """Move each image by up to an eighth of its side, repeating the edge, and mirror half."""
    n, height, width, _ = pixels.shape
    rows, columns = (
        np.clip(np.arange(side) + rng.integers(-(side // 8), side // 8 + 1, (n, 1)), 0, side - 1)
        for side in (height, width)
    )
    columns = np.where(rng.random((n, 1)) < 0.5, columns[:, ::-1], columns)
    indices = (np.arange(n)[:, None, None], rows[:, :, None], columns[:, None, :])
    return pixels[tuple(torch.from_numpy(index).to(pixels.device) for index in indices)]
