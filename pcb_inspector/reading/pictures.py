"""Image files: the header is checked before any memory is spent on pixels. Faults are ValueErrors with the cause."""

import io
import struct
import warnings
from typing import Any, BinaryIO, cast

import cv2
import numpy as np
import PIL.Image
from numpy.typing import NDArray
from PIL import ImageSequence
from PIL.BmpImagePlugin import BmpImageFile
from PIL.ExifTags import Base as Tag
from PIL.ImageFile import ImageFile
from PIL.JpegImagePlugin import JpegImageFile
from PIL.PngImagePlugin import PngImageFile
from PIL.TiffImagePlugin import TiffImageFile

from pcb_inspector.reading.files import MB

MOST_PIXELS = 160_000_000
LONGEST_SIDE_PX = 32_760  # whole cells, under the 32,767 at which OpenCV cannot resample
PADDED_PIXELS = MOST_PIXELS + 10**6  # a golden image is filled up to whole cells
LARGEST_PICTURE_BYTES = 2000 * MB
BROKEN = "the file is cut short or damaged"

_READERS: tuple[type[ImageFile], ...] = (JpegImageFile, PngImageFile, BmpImageFile, TiffImageFile)
_MOST_HEADER_READS = 100_000
_MOST_SCANS = 500  # of a progressive JPEG, which has about ten; each costs a pass over the whole picture
_LARGEST_SPARE_TILE_PX = 4096**2

# Pillow warns from 89 megapixels up, and refuses twice that. The refusal stays; `check_size` stands in for the warning.
warnings.simplefilter("ignore", PIL.Image.DecompressionBombWarning)


def check_size(width: int, height: int, most_pixels: int = MOST_PIXELS) -> None:
    if width * height > most_pixels:
        raise ValueError(f"the picture is {width} x {height} pixels; the limit is {most_pixels / 10**6:.3g} megapixels")
    if max(width, height) > LONGEST_SIDE_PX:
        raise ValueError(f"the picture is {width} x {height} pixels; the limit is {LONGEST_SIDE_PX:,} on a side")


def open_picture(file: BinaryIO, most_pixels: int = MOST_PIXELS) -> ImageFile:
    """The header, if the file is one picture of a format and size that can be decoded."""
    start = file.read(16)
    if not start:
        raise ValueError("the file is empty")
    reader = next((reader for reader in _READERS if _recognises(reader, start)), None)
    if reader is None:
        raise ValueError("the file is not a JPEG, PNG, BMP or TIFF image")
    rationed = _Rationed(file)
    try:
        header = reader(cast(BinaryIO, rationed))  # PIL.Image.open would not tell a damaged file from a foreign one
        if isinstance(header, TiffImageFile):
            _check_tiff(header, file)
        pages = _count_pages(header)
    except PIL.Image.DecompressionBombError as error:
        raise ValueError(f"the picture is far too large; the limit is {MOST_PIXELS // 10**6} megapixels") from error
    except Exception as error:  # Pillow's readers raise many types on a damaged header
        raise ValueError(f"{BROKEN}, or a kind of {reader.format} that is not supported") from error
    rationed.lift()
    check_size(*header.size, most_pixels)
    if pages > 1:
        raise ValueError(f"the file holds {pages} pages; save each board as a file of its own")
    return header


def decode(header: ImageFile, content: bytes, flags: int) -> NDArray[Any]:
    """`header` is what `open_picture` gave for this content."""
    if header.info.get("progressive") and content.count(b"\xff\xda") > _MOST_SCANS + len(content) // 10_000:
        raise ValueError(f"the file is a progressive JPEG of over {_MOST_SCANS} scans")
    try:
        pixels = cv2.imdecode(np.frombuffer(content, np.uint8), flags)  # unlike imread, it refuses a truncated JPEG
    except cv2.error as error:
        raise ValueError(f"{BROKEN} ({error.err})") from error
    if pixels is None:
        raise ValueError(BROKEN)
    return pixels


def picture_in(content: bytes, flags: int, most_pixels: int = PADDED_PIXELS) -> NDArray[Any]:
    """For the pictures that the product stored itself."""
    return decode(open_picture(io.BytesIO(content), most_pixels), content, flags)


def _recognises(reader: type[ImageFile], start: bytes) -> bool:
    _, accepts = PIL.Image.OPEN[str(reader.format)]
    return bool(accepts and accepts(start))


def _check_tiff(header: TiffImageFile, file: BinaryIO) -> None:
    """Refuses what would make the decoder allocate more than the size that was checked."""
    tags = header.tag_v2
    tile_px = int(tags.get(Tag.TileWidth, 1)) * int(tags.get(Tag.TileLength, 1))
    if tile_px > max(_LARGEST_SPARE_TILE_PX, 4 * header.width * header.height):
        raise ValueError("its tiles are far larger than the picture")
    length, entries = file.seek(0, io.SEEK_END), _tiff_entries(header, file)
    if sum(min(values, length) for _, values in entries) > 4 * length:
        raise ValueError("many tags refer to one block, and the decoder would copy it for each")
    sizes = [tag for tag, _ in entries if tag in (Tag.ImageWidth, Tag.ImageLength, Tag.TileWidth, Tag.TileLength)]
    if len(set(sizes)) < len(sizes):
        raise ValueError("it states two sizes, and the decoder might believe the other")


def _tiff_entries(header: TiffImageFile, file: BinaryIO) -> list[tuple[int, int]]:
    """Each tag of the first page with its number of values, as the file lists them."""
    file.seek(0)
    start = file.read(4)
    order, layouts = "<" if start.startswith(b"II") else ">", ("Q", "H2xQ8x") if b"+" in start else ("H", "H2xI4x")
    count, entry = (struct.Struct(order + layout) for layout in layouts)
    file.seek(header.tag_v2.offset or 0)
    return list(entry.iter_unpack(file.read(entry.size * min(count.unpack(file.read(count.size))[0], 0xFFFF))))


def _count_pages(header: ImageFile) -> int:
    if not isinstance(header, TiffImageFile):
        return getattr(header, "n_frames", 1)
    thumbnails = [header.tag_v2.get(Tag.NewSubfileType, 0) & 1 for _ in ImageSequence.Iterator(header)]
    header.seek(0)
    return len(thumbnails) - sum(thumbnails[1:])  # the first page is the one decoded, whatever it is


class _Rationed:
    """A file that runs dry. Pillow would crawl through junk byte by byte, or read one block for a thousand tags."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._reads_left: float = _MOST_HEADER_READS
        self._bytes_left: float = MB + 4 * file.seek(0, io.SEEK_END)
        file.seek(0)

    def read(self, size: int = -1) -> bytes:
        content = self._file.read(size)
        self._reads_left, self._bytes_left = self._reads_left - 1, self._bytes_left - len(content)
        if self._reads_left < 0 or self._bytes_left < 0:
            raise RuntimeError("the header does not end")  # a type that Pillow does not swallow
        return content

    def lift(self) -> None:
        self._reads_left = self._bytes_left = float("inf")

    def __getattr__(self, name: str) -> Any:
        return getattr(self._file, name)
