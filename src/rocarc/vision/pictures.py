"""Image files to RGB pixels."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import IO

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from rocarc.core.arrays import Pixels
from rocarc.errors import InputError

MAX_PIXELS = 150_000_000
_THUMBNAIL = 96
_SUFFIX = re.compile(r"\.(avif|bmp|gif|jfif|jpe?g|png|p[gp]m|tiff?|webp)", re.IGNORECASE)

# Pillow warns from 89 million pixels. The limit here is MAX_PIXELS, and it is an error.
warnings.simplefilter("ignore", Image.DecompressionBombWarning)


def is_picture(path: PurePath) -> bool:
    """Say whether the file's name is that of an image."""
    return _SUFFIX.fullmatch(path.suffix) is not None


@contextmanager
def open_picture(file: Path | IO[bytes], name: str) -> Iterator[Image.Image]:
    """Read only the header. Any failure, here or while decoding inside, names the file."""
    try:
        with Image.open(file) as opened:
            if opened.width * opened.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            yield opened
    except Image.DecompressionBombError:
        raise InputError(f"Image {name} is over the limit of {MAX_PIXELS:,} pixels.") from None
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        cause = "not an image" if isinstance(error, UnidentifiedImageError) else error
        raise InputError(f"Cannot read image {name}: {cause}") from error


def decode(file: Path | IO[bytes], name: str, largest: int) -> Pixels:
    """Return upright RGB pixels. An image with a side above ``largest`` becomes that square."""
    with open_picture(file, name) as opened:
        shrink = max(opened.size) > largest
        # JPEG can skip detail that shrinking would discard.
        opened.draft(None, (4 * largest, 4 * largest))
        upright = ImageOps.exif_transpose(opened)
        if upright.mode.startswith(("I", "F")):
            upright = _to_bytes(upright, opened.format)
        pixels = np.asarray(_to_rgb(upright))
    return to_square(pixels, largest) if shrink else pixels


def to_square(pixels: Pixels, side: int) -> Pixels:
    """Resize, without cropping."""
    return np.asarray(Image.fromarray(pixels).resize((side, side), Image.Resampling.BILINEAR))


def thumbnail(file: Path) -> bytes:
    """Return a small PNG of the image."""
    buffer = io.BytesIO()
    Image.fromarray(decode(file, str(file), _THUMBNAIL)).save(buffer, "PNG")
    return buffer.getvalue()


def _to_bytes(image: Image.Image, file_format: str | None) -> Image.Image:
    """Scale grey of more than 8 bits, which Pillow would clip at 255, or refuse it.

    Stretching each image by itself would hide differences of brightness between images.
    """
    values = np.asarray(image)
    low, high = values.min(), values.max()
    if image.mode == "F" and high <= 1:
        scale = 255.0
    else:
        # Pillow brings a PGM of any greater depth to 16 bits.
        has_16_bits = image.mode.startswith("I;16") or (image.mode, file_format) == ("I", "PPM")
        scale = 1 / 256 if has_16_bits else 1.0
    turns_black = low < high and high * scale < 2
    if turns_black or not (low >= 0 and high * scale < 256):
        raise ValueError(
            f"its values go from {low:g} to {high:g}, and the file does not show what white is. "
            "Scale all images alike, and save them with 8 bits."
        )
    return Image.fromarray((values * np.float32(scale)).astype(np.uint8))


def _to_rgb(image: Image.Image) -> Image.Image:
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("RGB")
