"""What a file's header says, checked before any memory is spent on its pixels."""

from typing import BinaryIO

import PIL.Image
from PIL import ImageSequence
from PIL.BmpImagePlugin import BmpImageFile
from PIL.ExifTags import Base as Tag
from PIL.ImageFile import ImageFile
from PIL.JpegImagePlugin import JpegImageFile
from PIL.PngImagePlugin import PngImageFile
from PIL.TiffImagePlugin import TiffImageFile

from pcb_inspector.errors import FrameError

MAX_PIXELS = 160_000_000
BROKEN = "the file is cut short or damaged"
_READERS: tuple[type[ImageFile], ...] = (JpegImageFile, PngImageFile, BmpImageFile, TiffImageFile)


def read_header(file: BinaryIO) -> ImageFile:
    """Raises FrameError unless the file is one picture, of a format and size that can be decoded."""
    start = file.read(16)
    if not start:
        raise FrameError("the file is empty")
    reader = next((reader for reader in _READERS if _recognises(reader, start)), None)
    if reader is None:
        raise FrameError("the file is not a JPEG, PNG, BMP or TIFF image")
    file.seek(0)
    try:
        # Not PIL.Image.open: it warns at half our pixel limit, and can be told otherwise only for the whole process.
        header = reader(file)
        pages = _count_pages(header)
    except Exception as error:  # Pillow's readers raise many types on a damaged header
        raise FrameError(f"{BROKEN}, or a kind of {reader.format} that is not supported") from error
    check_size(*header.size)
    if pages > 1:
        raise FrameError(f"the file holds {pages} pages; save each board as a file of its own")
    if isinstance(header, TiffImageFile):
        _check_tiff_samples(header)
    return header


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise FrameError(f"the picture is {width} x {height} pixels; the limit is {MAX_PIXELS // 10**6} megapixels")


def opencv_misreads(header: ImageFile) -> bool:
    """In an 8-bit TIFF, OpenCV darkens pixels by their alpha, and mirrors each tile where it lies."""
    if not isinstance(header, TiffImageFile) or _bits(header) > 8:
        return False
    return header.mode == "RGBA" or (Tag.TileWidth in header.tag_v2 and header.tag_v2.get(Tag.Orientation, 1) != 1)


def is_upright_jpeg(header: ImageFile) -> bool:
    """Damaged EXIF data counts as a turn."""
    if not isinstance(header, JpegImageFile):
        return False
    try:
        return bool(header.getexif().get(Tag.Orientation, 1) == 1)
    except Exception:  # Pillow raises many types on it
        return False


def _recognises(reader: type[ImageFile], start: bytes) -> bool:
    _, accepts = PIL.Image.OPEN[str(reader.format)]
    return bool(accepts and accepts(start))


def _count_pages(header: ImageFile) -> int:
    if not isinstance(header, TiffImageFile):
        return getattr(header, "n_frames", 1)
    thumbnails = [header.tag_v2.get(Tag.NewSubfileType, 0) & 1 for _ in ImageSequence.Iterator(header)]
    header.seek(0)
    return len(thumbnails) - sum(thumbnails[1:])  # the first page is the one decoded, whatever it is


def _check_tiff_samples(header: TiffImageFile) -> None:
    """OpenCV would decode these to a wrong picture, or fail without saying why."""
    tags = header.tag_v2
    if _bits(header) > 16:
        raise FrameError(f"the pixels have {_bits(header)} bits; only unsigned 8 and 16 bits are read")
    in_planes = tags.get(Tag.PlanarConfiguration) == 2 and tags.get(Tag.SamplesPerPixel, 1) > 1
    if _bits(header) > 8 and (in_planes or tags.get(Tag.PhotometricInterpretation) == 0):
        raise FrameError("a 16-bit TIFF with separate colour planes, or with zero as white, is not supported")


def _bits(header: TiffImageFile) -> int:
    return int(max(header.tag_v2.get(Tag.BitsPerSample, (1,))))
