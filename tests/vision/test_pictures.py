"""Grey images of more than 8 bits keep their contrast, or are refused."""

import numpy as np
import pytest
from PIL import Image

from rocarc.errors import InputError
from rocarc.vision.pictures import decode

RAMP = np.arange(256).reshape(16, 16)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("a.png", (257 * RAMP).astype(np.uint16)),
        ("a.tiff", (257 * RAMP).astype(np.uint16)),
        ("a.tiff", RAMP.astype(np.int32)),
        ("a.tiff", RAMP.astype(np.float32)),
        ("a.tiff", (RAMP / 255).astype(np.float32)),
    ],
)
def test_a_deep_ramp_is_read_as_the_same_ramp(name, values, tmp_path):
    Image.fromarray(values).save(tmp_path / name)
    np.testing.assert_allclose(decode(tmp_path / name, name, 16)[..., 1], RAMP, atol=1)


@pytest.mark.parametrize("white", [1023, 4095, 65535])
def test_a_pgm_is_scaled_by_the_white_that_it_declares(white, tmp_path):
    values = (RAMP * white // 255).astype(">u2")
    (tmp_path / "a.pgm").write_bytes(b"P5 16 16 %d\n" % white + values.tobytes())
    np.testing.assert_allclose(decode(tmp_path / "a.pgm", "a.pgm", 16)[..., 1], RAMP, atol=1)


@pytest.mark.parametrize(
    "values",
    [
        (RAMP * 2**23).astype(np.int32),
        (RAMP * 257).astype(np.int32),
        (RAMP - 100).astype(np.int32),
        (RAMP / 128 - 1).astype(np.float32),
        (RAMP * 1e-6).astype(np.float32),
        np.where(RAMP == 7, np.nan, 0.5).astype(np.float32),
        RAMP.astype(np.uint16),
    ],
)
def test_an_image_that_would_turn_white_or_black_is_refused(values, tmp_path):
    Image.fromarray(values).save(tmp_path / "a.tiff")
    with pytest.raises(InputError, match=r"image a\.tiff: its values go from"):
        decode(tmp_path / "a.tiff", "a.tiff", 16)
