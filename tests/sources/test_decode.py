import os
import struct
import zlib

import cv2
import numpy as np
import PIL.Image
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pcb_inspector.errors import FrameError
from pcb_inspector.sources.decode import read_image, to_bgr8
from pcb_inspector.sources.folder import read_frame

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:PIL")  # Pillow remarks on the files damaged here

SUFFIXES = [".jpg", ".png", ".bmp", ".tif"]
BGR = cv2.resize(np.random.default_rng(0).integers(0, 256, (6, 8, 3), dtype=np.uint8), (64, 48))
RGB = np.ascontiguousarray(BGR[..., ::-1])
UPRIGHT = {
    1: BGR,
    2: BGR[:, ::-1],
    3: BGR[::-1, ::-1],
    4: BGR[::-1],
    5: BGR.swapaxes(0, 1),
    6: np.rot90(BGR, -1),
    7: np.rot90(BGR, -1)[::-1],
    8: np.rot90(BGR),
}
seeded = settings(derandomize=True, deadline=None, database=None, max_examples=60)


def encoded(pixels, suffix):
    return cv2.imencode(suffix, pixels)[1].tobytes()


def written(folder, content, suffix=".png"):
    path = folder / f"board{suffix}"
    path.write_bytes(content)
    return path


def saved_by_pillow(folder, pixels, suffix, **options):
    path = folder / f"board{suffix}"
    PIL.Image.fromarray(pixels).save(path, **options)
    return path


def assert_shows(pixels, expected, levels=0):
    assert (pixels.dtype, pixels.shape, pixels.flags.c_contiguous) == (np.uint8, expected.shape, True)
    assert np.abs(pixels.astype(int) - expected).mean() <= levels


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_colour_and_grey_become_bgr(tmp_path, suffix):
    loss = 4 if suffix == ".jpg" else 0
    assert_shows(read_image(written(tmp_path, encoded(BGR, suffix), suffix)), BGR, loss)
    assert_shows(read_image(written(tmp_path, encoded(BGR[..., 1], suffix), suffix)), BGR[..., [1, 1, 1]], loss)


def test_the_content_decides_the_format(tmp_path):
    assert_shows(read_image(written(tmp_path, encoded(BGR, ".png"), ".jpg")), BGR)


@pytest.mark.parametrize("suffix", [".png", ".bmp", ".tif"])
@pytest.mark.parametrize("alpha", [0, 128, 255])
def test_alpha_is_ignored(tmp_path, suffix, alpha):
    rgba = np.dstack([RGB, np.full(RGB.shape[:2], alpha, np.uint8)])
    assert_shows(read_image(saved_by_pillow(tmp_path, rgba, suffix)), BGR)


@pytest.mark.parametrize("suffix", [".png", ".tif"])
@pytest.mark.parametrize("factor", [4, 16, 64, 256, 257])
def test_10_to_16_bit_data_fills_the_range(tmp_path, suffix, factor):
    assert_shows(read_image(written(tmp_path, encoded(BGR.astype(np.uint16) * factor, suffix), suffix)), BGR, 1)


def test_a_dark_picture_widened_to_16_bits_stays_dark():
    assert_shows(to_bgr8((BGR // 20).astype(np.uint16) * 257), BGR // 20)


@pytest.mark.parametrize(("suffix", "alpha"), [(".jpg", False), (".png", False), (".tif", False), (".tif", True)])
@pytest.mark.parametrize("orientation", UPRIGHT)
def test_exif_rotation_is_applied(tmp_path, suffix, alpha, orientation):
    exif = PIL.Image.Exif()
    exif[0x0112] = orientation
    pixels = cv2.cvtColor(RGB, cv2.COLOR_RGB2RGBA) if alpha else RGB
    path = saved_by_pillow(tmp_path, pixels, suffix, exif=exif)
    assert_shows(read_image(path), UPRIGHT[orientation], 6 if suffix == ".jpg" else 0)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"lot 17\n", "not a JPEG, PNG, BMP or TIFF"),
        (encoded(BGR, ".webp"), "not a JPEG, PNG, BMP or TIFF"),
        (encoded(BGR, ".jpg")[:-200], "cut short"),
        (encoded(BGR[..., 0].astype(np.float32), ".tif"), "32 bits"),
        (encoded(BGR[..., 0].astype(np.int16), ".tif"), "int16"),
        (cv2.imencodemulti(".tif", [BGR, BGR, BGR])[1].tobytes(), "3 pages"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_names_its_cause(tmp_path, content, cause):
    frame = read_frame(written(tmp_path, content))
    assert frame.pixels is None
    assert cause in frame.fault


def test_a_16_bit_tiff_with_zero_as_white_is_refused_not_inverted(tmp_path):
    path = saved_by_pillow(tmp_path, BGR[..., 0].astype(np.uint16) * 257, ".tif", tiffinfo={262: 0})
    assert "zero as white" in read_frame(path).fault


def test_a_thumbnail_page_is_not_a_second_board(tmp_path):
    thumbnail = PIL.Image.fromarray(RGB[::4, ::4])
    thumbnail.encoderinfo = {"tiffinfo": {254: 1}}
    assert_shows(read_image(saved_by_pillow(tmp_path, RGB, ".tif", save_all=True, append_images=[thumbnail])), BGR)


@pytest.mark.parametrize(("size", "cause"), [((60_000, 60_000), "60000 x 60000"), ((14_192, 10_640), "cut short")])
def test_the_pixel_limit_is_judged_from_the_header_and_admits_150_megapixels(tmp_path, size, cause):
    png = encoded(BGR, ".png")
    header = b"IHDR" + struct.pack(">II", *size) + png[24:29]
    claim = png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]
    assert cause in read_frame(written(tmp_path, claim)).fault


@pytest.mark.skipif(os.name == "nt", reason="needs a named pipe")
def test_a_pipe_is_refused_without_waiting(tmp_path):
    os.mkfifo(tmp_path / "board.png")
    assert "not an ordinary file" in read_frame(tmp_path / "board.png").fault


@seeded
@given(suffix=st.sampled_from(SUFFIXES), share=st.floats(0, 0.98))
def test_a_file_cut_anywhere_is_never_a_picture(tmp_path_factory, suffix, share):
    content = encoded(BGR, suffix)
    frame = read_frame(written(tmp_path_factory.getbasetemp(), content[: int(len(content) * share)]))
    assert frame.pixels is None
    assert frame.fault


@seeded
@given(
    suffix=st.sampled_from(SUFFIXES), damage=st.dictionaries(st.integers(-200, 200), st.integers(0, 255), max_size=4)
)
def test_a_damaged_file_gives_a_picture_or_a_fault_and_never_raises(tmp_path_factory, suffix, damage):
    content = bytearray(encoded(BGR, suffix))
    for place, value in damage.items():
        content[place] = value
    frame = read_frame(written(tmp_path_factory.getbasetemp(), content))
    assert frame.fault or (frame.pixels.dtype == np.uint8 and frame.pixels.shape[2] == 3)


@pytest.mark.parametrize("shape", [(), (9,), (0, 4, 3), (4, 4, 2), (3, 40, 40), (2, 4, 4, 3)])
def test_an_array_that_is_no_picture_is_refused(shape):
    with pytest.raises(FrameError, match="shape"):
        to_bgr8(np.zeros(shape, np.uint8))
