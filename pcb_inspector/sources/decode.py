"""Image files and arrays to upright 8-bit BGR pixels. Pillow reads the header; OpenCV, being faster, the pixels."""

import stat
from pathlib import Path
from typing import Any, BinaryIO

import cv2
import numpy as np
import PIL.Image
from numpy.typing import NDArray
from PIL import BmpImagePlugin, ImageSequence, JpegImagePlugin, PngImagePlugin, TiffImagePlugin
from PIL.ImageFile import ImageFile

from pcb_inspector.errors import FrameError
from pcb_inspector.inspection.values import Image

MAX_PIXELS = 200_000_000
_SENSOR_BITS = (10, 12, 14, 16)
_READERS: tuple[type[ImageFile], ...] = (
    JpegImagePlugin.JpegImageFile,
    PngImagePlugin.PngImageFile,
    BmpImagePlugin.BmpImageFile,
    TiffImagePlugin.TiffImageFile,
)
_TIFF_SUBFILE_TYPE = 254  # its lowest bit marks a page as a thumbnail
_BROKEN = "the file is cut short or damaged"


def read_image(path: Path) -> Image:
    """Raises FrameError with the cause. The content decides the format, not the name."""
    try:
        if not stat.S_ISREG(path.stat().st_mode):  # opening a pipe would wait for ever
            raise FrameError("it is not an ordinary file")
        with path.open("rb") as file:
            _check_header(file)
            file.seek(0)
            content = file.read()
        # Unlike imread, imdecode refuses a truncated JPEG. These flags apply the EXIF rotation; UNCHANGED does not.
        pixels = cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH)
    except OSError as error:
        raise FrameError(f"the file cannot be read: {error.strerror}") from error
    except MemoryError as error:
        raise FrameError("the file is too large for this computer's memory") from error
    except cv2.error as error:
        raise FrameError(f"{_BROKEN} ({error.err})") from error
    if pixels is None:
        raise FrameError(_BROKEN)
    return to_bgr8(pixels)


def to_bgr8(pixels: NDArray[Any]) -> Image:
    """From grey, BGR or BGRA of 8 or 16 bits. Alpha is ignored. Raises FrameError for anything else."""
    if pixels.dtype not in (np.uint8, np.uint16):
        raise FrameError(f"the pixels are {pixels.dtype}; only unsigned 8 and 16 bits are read")
    if pixels.ndim < 2 or pixels.shape[2:] not in ((), (1,), (3,), (4,)) or not pixels.size:
        raise FrameError(f"an array of shape {pixels.shape} is not a grey, BGR or BGRA picture")
    _check_size(width=pixels.shape[1], height=pixels.shape[0])
    pixels = np.ascontiguousarray(np.atleast_3d(pixels)[..., :3])
    if pixels.dtype == np.uint16:
        pixels = cv2.convertScaleAbs(pixels, alpha=255 / _full_scale(pixels))
    return pixels if pixels.shape[2:] == (3,) else cv2.cvtColor(pixels, cv2.COLOR_GRAY2BGR)


def _full_scale(pixels: NDArray[Any]) -> int:
    """Cameras put 10, 12 or 14 bits into 16 without saying so: take the fewest that hold the brightest pixel."""
    widened_from_8_bits = np.gcd.reduce(pixels[::7, ::7], axis=None) in (256, 257)
    brightest = 0xFFFF if widened_from_8_bits else int(pixels.max())  # such a picture may be dark, but is not 12-bit
    return next((1 << bits) - 1 for bits in _SENSOR_BITS if brightest < 1 << bits)


def _check_header(file: BinaryIO) -> None:
    start = file.read(16)
    if not start:
        raise FrameError("the file is empty")
    reader = next((reader for reader in _READERS if _recognises(reader, start)), None)
    if reader is None:
        raise FrameError("the file is not a JPEG, PNG, BMP or TIFF image")
    file.seek(0)
    try:
        # Not PIL.Image.open: its own pixel limit is lower than ours, and can be raised only for the whole process.
        header = reader(file)
        width, height = header.size
        pages = _count_pages(header)
    except Exception as error:  # Pillow's readers raise many types on a damaged header
        raise FrameError(_BROKEN) from error
    _check_size(width=width, height=height)
    if pages > 1:
        raise FrameError(f"the file holds {pages} pages; save each board as a file of its own")


def _recognises(reader: type[ImageFile], start: bytes) -> bool:
    _, accepts = PIL.Image.OPEN[str(reader.format)]
    return bool(accepts and accepts(start))


def _count_pages(header: ImageFile) -> int:
    if not isinstance(header, TiffImagePlugin.TiffImageFile):
        return getattr(header, "n_frames", 1)
    thumbnails = [header.tag_v2.get(_TIFF_SUBFILE_TYPE, 0) & 1 for _ in ImageSequence.Iterator(header)]
    return len(thumbnails) - sum(thumbnails[1:])  # only the first page is decoded, whatever it is


def _check_size(*, width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise FrameError(f"the picture is {width} x {height} pixels; the limit is {MAX_PIXELS // 10**6} megapixels")
