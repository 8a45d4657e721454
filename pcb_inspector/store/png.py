"""A PNG writer that keeps up with a camera, by packing strips on all cores. OpenCV's takes several times as long."""

import struct
from itertools import chain

import cv2
import numpy as np
from isal import isal_zlib

from pcb_inspector.inspection.values import Image, Mask
from pcb_inspector.inspection.workers import on_all_cores

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_GREY, _RGB = 0, 2  # colour types
_MINUS_ROW_ABOVE = 2  # a filter type
_ZLIB_HEADER, _LAST_BLOCK = b"\x78\x01", b"\x03\x00"  # round the strips, which are bare deflate blocks
_STRIP_ROWS = 64  # stays in the processor's cache


def encode_png(pixels: Image | Mask) -> bytes:
    """From 8-bit BGR or grey."""
    height, width = pixels.shape[:2]
    is_grey = pixels.ndim == 2
    filtered = np.empty((height, 1 + pixels[0].size), np.uint8)

    def packed(top: int) -> list[bytes]:
        above = pixels[top - 1 : top] if top else np.zeros_like(pixels[:1])
        steps = np.diff(pixels[top : top + _STRIP_ROWS], axis=0, prepend=above)
        strip = filtered[top : top + _STRIP_ROWS]
        strip[:, 0] = _MINUS_ROW_ABOVE
        strip[:, 1:] = (steps if is_grey else cv2.cvtColor(steps, cv2.COLOR_BGR2RGB)).reshape(len(strip), -1)
        packer = isal_zlib.compressobj(level=1, wbits=-isal_zlib.MAX_WBITS)
        return _chunk(b"IDAT", packer.compress(strip.data) + packer.flush(isal_zlib.Z_SYNC_FLUSH))

    strips = on_all_cores(packed, range(0, height, _STRIP_ROWS))
    chunks = (
        _chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, _GREY if is_grey else _RGB, 0, 0, 0)),
        _chunk(b"IDAT", _ZLIB_HEADER),
        *strips,
        _chunk(b"IDAT", _LAST_BLOCK + isal_zlib.adler32(filtered.data).to_bytes(4)),
        _chunk(b"IEND", b""),
    )
    return b"".join([_SIGNATURE, *chain.from_iterable(chunks)])


def _chunk(name: bytes, content: bytes) -> list[bytes]:
    checksum = isal_zlib.crc32(content, isal_zlib.crc32(name))
    return [len(content).to_bytes(4), name, content, checksum.to_bytes(4)]
