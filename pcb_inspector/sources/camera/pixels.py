"""A camera's bytes to 8-bit BGR pixels, by the names of GenICam's pixel formats."""

import math
import re
from dataclasses import dataclass, field
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from pcb_inspector.errors import FrameError
from pcb_inspector.inspection.values import Image

# For each layout: its samples in a pixel, and the way to BGR. OpenCV's two-letter Bayer names would swap red and blue.
_LAYOUTS = {
    "Mono": (1, cv2.COLOR_GRAY2BGR),
    "BayerRG": (1, cv2.COLOR_BayerRGGB2BGR),
    "BayerGR": (1, cv2.COLOR_BayerGRBG2BGR),
    "BayerGB": (1, cv2.COLOR_BayerGBRG2BGR),
    "BayerBG": (1, cv2.COLOR_BayerBGGR2BGR),
    "RGB": (3, cv2.COLOR_RGB2BGR),
    "BGR": (3, None),
    "RGBA": (4, cv2.COLOR_RGBA2BGR),
    "RGBa": (4, cv2.COLOR_RGBA2BGR),
    "BGRA": (4, cv2.COLOR_BGRA2BGR),
    "BGRa": (4, cv2.COLOR_BGRA2BGR),
}
_NAME = re.compile(rf"({'|'.join(_LAYOUTS)})(8|10|12|14|16)(p|Packed|)")


@dataclass(frozen=True, eq=False)
class RawPicture:
    """A copy of what the camera sent. Pictures wait in this form, since it is up to three times smaller."""

    content: bytes = field(repr=False)
    pixel_format: str
    width: int
    height: int
    row_padding: int = 0  # bytes

    def to_bgr(self) -> Image:
        """Raises FrameError when bytes are missing."""
        name = _NAME.fullmatch(self.pixel_format)
        if name is None:
            raise FrameError(f"the pixel format {self.pixel_format} is not supported")
        (channels, conversion), bits, packing = _LAYOUTS[name[1]], int(name[2]), name[3]
        if packing == "p":
            samples = _unpack_stream(self._rows(channels * bits), bits)
        elif packing == "Packed" and channels == 1:  # in the name of a colour format, the word means nothing
            samples = _unpack_pairs(self._rows(12), bits)
        else:
            samples = self._rows(channels * 8) if bits == 8 else self._rows(channels * 16).view("<u2")
        in_a_row = self.height * self.width * channels // len(samples)
        pixels = samples[:, :in_a_row].reshape(self.height, self.width, channels)
        if bits > 8:  # as `to_bgr8` scales a file, but by the stated depth: a dark picture must stay dark
            pixels = cv2.convertScaleAbs(pixels, alpha=255 / ((1 << bits) - 1))
        return pixels.copy() if conversion is None else cv2.cvtColor(pixels, conversion)

    def _rows(self, pixel_bits: int) -> NDArray[Any]:
        """The bytes without padding. With none, it is all one row, since a packed row may end within a byte."""
        rows, row_pixels = (self.height, self.width) if self.row_padding else (1, self.height * self.width)
        row_bytes = math.ceil(row_pixels * pixel_bits / 8)
        stride = row_bytes + self.row_padding
        if not row_bytes or len(self.content) < rows * stride - self.row_padding:
            raise FrameError("the camera sent only a part of the picture")
        return np.ascontiguousarray(np.ndarray((rows, row_bytes), np.uint8, self.content, strides=(stride, 1)))


def is_supported(pixel_format: str) -> bool:
    return _NAME.fullmatch(pixel_format) is not None


def _unpack_stream(rows: NDArray[Any], bits: int) -> NDArray[Any]:
    """The formats that end in "p": each sample follows the last, lowest bit first."""
    group_bits = math.lcm(bits, 8)
    groups = _grouped(rows, group_bits // 8)
    samples = []
    for start in range(0, group_bits, bits):
        sample = groups[..., start // 8].astype(np.uint16) >> start % 8
        for later in range(start // 8 + 1, math.ceil((start + bits) / 8)):
            sample |= groups[..., later].astype(np.uint16) << (8 * later - start)
        samples.append(sample & ((1 << bits) - 1))
    return np.stack(samples, -1).reshape(len(rows), -1)


def _unpack_pairs(rows: NDArray[Any], bits: int) -> NDArray[Any]:
    """GigE's "Packed": the highest eight bits of two samples, and between them a byte with the rest of both."""
    first, shared, second = np.moveaxis(_grouped(rows, 3).astype(np.uint16), -1, 0)
    rest = (1 << (bits - 8)) - 1
    pairs = (first << (bits - 8) | shared & rest, second << (bits - 8) | shared >> 4 & rest)
    return np.stack(pairs, -1).reshape(len(rows), -1)


def _grouped(rows: NDArray[Any], group_bytes: int) -> NDArray[Any]:
    return np.pad(rows, ((0, 0), (0, -rows.shape[1] % group_bytes))).reshape(len(rows), -1, group_bytes)
