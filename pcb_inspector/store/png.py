"""A PNG writer that keeps up with a camera, by packing strips on all cores. OpenCV's takes several times as long."""

import struct
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain
from typing import NamedTuple

import cv2
import numpy as np
from isal import isal_zlib

from pcb_inspector.inspection.values import Image, Mask
from pcb_inspector.inspection.workers import CORES

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_GREY, _RGB = 0, 2  # colour types
_MINUS_ROW_ABOVE = 2  # a filter type
_ZLIB_HEADER, _LAST_BLOCK = b"\x78\x01", b"\x03\x00"  # round the strips, which are bare deflate blocks
_ADLER_MODULUS = 65521
_STRIP_BYTES = 2**20  # stays in the processor's cache
# Not the inspection's, where the next board's pieces would queue behind every strip. And kept, since each thread that
# has used these libraries leaves a kilobyte behind when it ends.
_THREADS = ThreadPoolExecutor(CORES, "png")


class _Strip(NamedTuple):
    chunk: list[bytes]
    length: int  # these two are of its filtered rows
    adler: int


def encode_png(pixels: Image | Mask) -> bytes:
    """From 8-bit BGR or grey."""
    height, width = pixels.shape[:2]
    rows = max(1, _STRIP_BYTES // pixels[0].size)
    strips = list(_THREADS.map(partial(_strip, pixels, rows), range(0, height, rows)))
    chunks = (
        _chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, _GREY if pixels.ndim == 2 else _RGB, 0, 0, 0)),
        _chunk(b"IDAT", _ZLIB_HEADER),
        *(strip.chunk for strip in strips),
        _chunk(b"IDAT", _LAST_BLOCK + _joint_adler(strips)),
        _chunk(b"IEND", b""),
    )
    return b"".join([_SIGNATURE, *chain.from_iterable(chunks)])


def _strip(pixels: Image | Mask, rows: int, top: int) -> _Strip:
    part = pixels[top - 1 : top + rows] if top else np.concatenate([np.zeros_like(pixels[:1]), pixels[:rows]])
    lines = part if part.ndim == 2 else cv2.cvtColor(part, cv2.COLOR_BGR2RGB).reshape(len(part), -1)
    filtered = np.empty((len(lines) - 1, 1 + lines.shape[1]), np.uint8)
    filtered[:, 0] = _MINUS_ROW_ABOVE
    np.subtract(lines[1:], lines[:-1], out=filtered[:, 1:])
    packer = isal_zlib.compressobj(level=1, wbits=-isal_zlib.MAX_WBITS)
    packed = packer.compress(filtered.data) + packer.flush(isal_zlib.Z_SYNC_FLUSH)
    return _Strip(_chunk(b"IDAT", packed), filtered.size, isal_zlib.adler32(filtered.data))


def _joint_adler(strips: list[_Strip]) -> bytes:
    """The checksum of all the strips from their own, so that no filtered copy of the whole picture is needed."""
    low, high = 1, 0
    for strip in strips:
        its_high, its_low = divmod(strip.adler, 2**16)
        low, high = low + its_low - 1, high + its_high + strip.length * (low - 1)
    return struct.pack(">HH", high % _ADLER_MODULUS, low % _ADLER_MODULUS)


def _chunk(name: bytes, content: bytes) -> list[bytes]:
    checksum = isal_zlib.crc32(content, isal_zlib.crc32(name))
    return [len(content).to_bytes(4), name, content, checksum.to_bytes(4)]
