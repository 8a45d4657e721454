"""A PNG writer that keeps up with a camera. OpenCV's takes more than twice as long."""

import struct

import cv2
import numpy as np
from isal import isal_zlib

from pcb_inspector.inspection.values import Image, Mask

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_GREY, _RGB = 0, 2  # colour types
_MINUS_ROW_ABOVE = 2  # a filter type


def encode_png(pixels: Image | Mask) -> bytes:
    """From 8-bit BGR or grey."""
    height, width = pixels.shape[:2]
    is_grey = pixels.ndim == 2
    rows = (pixels if is_grey else cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB)).reshape(height, -1)
    filtered = np.empty((height, 1 + rows.shape[1]), np.uint8)
    filtered[:, 0] = _MINUS_ROW_ABOVE
    filtered[0, 1:] = rows[0]
    np.subtract(rows[1:], rows[:-1], out=filtered[1:, 1:])
    chunks = {
        b"IHDR": struct.pack(">IIBBBBB", width, height, 8, _GREY if is_grey else _RGB, 0, 0, 0),
        b"IDAT": isal_zlib.compress(filtered.data, level=1),
        b"IEND": b"",
    }
    parts = [_SIGNATURE]
    for name, content in chunks.items():
        checksum = isal_zlib.crc32(content, isal_zlib.crc32(name))
        parts += [len(content).to_bytes(4), name, content, checksum.to_bytes(4)]
    return b"".join(parts)
