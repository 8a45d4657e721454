"""Image files and arrays to upright 8-bit BGR pixels."""

from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL.ImageFile import ImageFile

from pcb_inspector.errors import FrameError
from pcb_inspector.inspection.values import Image
from pcb_inspector.reading.files import open_file
from pcb_inspector.reading.pictures import BROKEN, LARGEST_PICTURE_BYTES, check_size, decode
from pcb_inspector.sources.header import is_upright_jpeg, opencv_misreads, read_header

_SENSOR_BITS = (10, 12, 14, 16)
_UPRIGHT = cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH  # these apply the EXIF rotation; UNCHANGED does not


def read_image(path: Path) -> Image:
    """Raises FrameError with the cause. The content decides the format, not the name."""
    return read_with_jpeg(path)[0]


def read_with_jpeg(path: Path) -> tuple[Image, bytes | None]:
    """Also the file's content, if it is a JPEG that needs no turning: the smallest exact copy of its pixels."""
    try:
        with open_file(path, LARGEST_PICTURE_BYTES) as file:
            header = read_header(file)
            if opencv_misreads(header):
                return _decode_with_pillow(header), None
            file.seek(0)
            content = file.read()
            return to_bgr8(decode(header, content, _UPRIGHT)), content if is_upright_jpeg(header) else None
    except OSError as error:
        raise FrameError(f"the file cannot be read: {error.strerror}") from error
    except ValueError as error:
        raise FrameError(str(error)) from error
    except MemoryError as error:
        raise FrameError("the file is too large for this computer's memory") from error


def to_bgr8(pixels: NDArray[Any]) -> Image:
    """From grey, BGR or BGRA of 8 or 16 bits. Alpha is ignored. Raises FrameError for anything else."""
    if pixels.dtype not in (np.uint8, np.uint16):
        raise FrameError(f"the pixels are {pixels.dtype}; only unsigned 8 and 16 bits are read")
    if pixels.ndim < 2 or pixels.shape[2:] not in ((), (1,), (3,), (4,)) or not pixels.size:
        raise FrameError(f"an array of shape {pixels.shape} is not a grey, BGR or BGRA picture")
    try:
        check_size(width=pixels.shape[1], height=pixels.shape[0])
    except ValueError as error:
        raise FrameError(str(error)) from error
    pixels = np.ascontiguousarray(np.atleast_3d(pixels)[..., :3])
    if pixels.dtype == np.uint16:
        pixels = cv2.convertScaleAbs(pixels, alpha=255 / _full_scale(pixels))
    return pixels if pixels.shape[2:] == (3,) else cv2.cvtColor(pixels, cv2.COLOR_GRAY2BGR)


def _full_scale(pixels: NDArray[Any]) -> int:
    """Cameras put 10, 12 or 14 bits into 16 without saying so: take the fewest that hold the brightest pixel."""
    widened_from_8_bits = np.gcd.reduce(pixels[::7, ::7], axis=None) in (256, 257)
    brightest = 0xFFFF if widened_from_8_bits else int(pixels.max())  # such a picture may be dark, but is not 12-bit
    return next((1 << bits) - 1 for bits in _SENSOR_BITS if brightest < 1 << bits)


def _decode_with_pillow(tiff: ImageFile) -> Image:
    """Pillow turns a TIFF upright as it loads it. It is slower than OpenCV, and keeps only 8 bits of colour."""
    try:
        return cv2.cvtColor(np.asarray(tiff.convert("RGB")), cv2.COLOR_RGB2BGR)
    except Exception as error:  # Pillow's decoders raise many types
        raise FrameError(BROKEN) from error
