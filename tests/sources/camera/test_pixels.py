import cv2
import numpy as np
import pytest
from harvesters.util.pfnc import Dictionary

from pcb_inspector.errors import FrameError
from pcb_inspector.sources.camera.pixels import RawPicture
from pcb_inspector.sources.camera.source import CameraSource
from pcb_inspector.sources.decode import read_image

BAYER = [f"Bayer{pattern}{bits}" for pattern in ("RG", "GR", "GB", "BG") for bits in (8, 10, 12, 16)]
PATCHES = np.repeat(np.repeat(np.uint8([[(0, 0, 255), (0, 255, 0)], [(255, 0, 0), (30, 90, 200)]]), 32, 0), 32, 1)


def grabbed(emulator, picture, pixel_format):
    emulator.serve([picture], pixel_format)
    with CameraSource(emulator.id) as source:
        source.trigger()
        return next(source.frames()).pixels


def scaled(samples, bits):
    return np.rint(samples * (255 / ((1 << bits) - 1)))


def as_stream(rows, bits, padding):
    """Bit by bit, as the standard describes it."""
    in_bits = (rows[..., None] >> np.arange(bits) & 1).reshape(len(rows) if padding else 1, -1)
    return np.pad(
        np.packbits(in_bits, axis=1, bitorder="little"), ((0, 0), (0, padding)), constant_values=255
    ).tobytes()


@pytest.mark.parametrize("pixel_format", [*BAYER, "RGB8Packed", "BGR8Packed", "BGRA8Packed", "RGB16Packed"])
def test_the_emulators_colours_arrive_as_they_are(emulator, pixel_format):
    pixels = grabbed(emulator, PATCHES, pixel_format)
    assert cv2.absdiff(pixels, PATCHES)[16::32, 16::32].max() <= 1  # the emulator widens by shifting


@pytest.mark.parametrize("bits", [8, 10, 12, 16])
def test_mono_keeps_its_levels_even_when_it_is_dark(emulator, bits):
    dark = np.tile(np.arange(12, dtype=np.uint8), (64, 6))
    assert np.array_equal(grabbed(emulator, dark, f"Mono{bits}"), cv2.cvtColor(dark, cv2.COLOR_GRAY2BGR))


@pytest.mark.parametrize("bits", [10, 12, 14, 16])
def test_a_deep_frame_equals_the_16_bit_file_that_a_vendors_viewer_saves(tmp_path, bits):
    samples = np.random.default_rng(bits).integers(0, 1 << bits, (20, 30), np.uint16)
    cv2.imwrite(str(tmp_path / "saved.png"), samples)
    assert np.array_equal(
        RawPicture(samples.tobytes(), f"Mono{bits}", 30, 20).to_bgr(), read_image(tmp_path / "saved.png")
    )


@pytest.mark.parametrize(("bits", "name"), [(8, "8"), (10, "10p"), (12, "12p"), (14, "14p"), (16, "16")])
@pytest.mark.parametrize("padding", [0, 3])
def test_rows_of_any_width_are_unpacked(bits, name, padding):
    rng = np.random.default_rng([bits, padding])
    for width in range(1, 10):
        samples = rng.integers(0, 1 << bits, (5, width))
        pixels = RawPicture(as_stream(samples, bits, padding), f"Mono{name}", width, 5, padding).to_bgr()
        assert np.abs(pixels[..., 0] - scaled(samples, bits)).max() <= (bits == 16)  # OpenCV scales in single precision


@pytest.mark.parametrize(
    ("bits", "name"), [(10, "Mono10p"), (12, "Mono12p"), (10, "Mono10Packed"), (12, "Mono12Packed")]
)
def test_packed_formats_agree_with_harvesters(bits, name):
    content = np.random.default_rng(bits).integers(0, 256, 600, np.uint8)
    samples = Dictionary.get_proxy(name).expand(content)
    pixels = RawPicture(content.tobytes(), name, len(samples), 1).to_bgr()
    assert np.array_equal(pixels[0, :, 0], scaled(samples, bits))


def test_packed_bayer_keeps_red_red():
    mosaic = np.tile([[4095, 0], [0, 0]], (4, 4))
    assert (RawPicture(as_stream(mosaic, 12, 0), "BayerRG12p", 8, 8).to_bgr() == (0, 0, 255)).all()


@pytest.mark.parametrize(
    ("picture", "cause"),
    [
        (RawPicture(bytes(99), "Mono8", 10, 10), "only a part"),
        (RawPicture(bytes(149), "Mono12p", 10, 10), "only a part"),
        (RawPicture(b"", "Mono8", 0, 0), "only a part"),
        (RawPicture(bytes(200), "YUV422_8", 10, 10), "YUV422_8 is not supported"),
    ],
)
def test_what_cannot_be_read_is_refused(picture, cause):
    with pytest.raises(FrameError, match=cause):
        picture.to_bgr()
