"""The kinds of image file that OpenCV would decode to a wrong picture."""

from typing import BinaryIO

from PIL.ExifTags import Base as Tag
from PIL.ImageFile import ImageFile
from PIL.JpegImagePlugin import JpegImageFile
from PIL.TiffImagePlugin import TiffImageFile

from pcb_inspector.reading.pictures import open_picture


def read_header(file: BinaryIO) -> ImageFile:
    """Raises ValueError unless the file is one picture, of a format and size that can be decoded."""
    header = open_picture(file)
    if isinstance(header, TiffImageFile):
        _check_tiff_samples(header)
    return header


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


def _check_tiff_samples(header: TiffImageFile) -> None:
    """OpenCV would decode these to a wrong picture, or fail without saying why."""
    tags = header.tag_v2
    if _bits(header) > 16:
        raise ValueError(f"the pixels have {_bits(header)} bits; only unsigned 8 and 16 bits are read")
    in_planes = tags.get(Tag.PlanarConfiguration) == 2 and tags.get(Tag.SamplesPerPixel, 1) > 1
    if _bits(header) > 8 and (in_planes or tags.get(Tag.PhotometricInterpretation) == 0):
        raise ValueError("a 16-bit TIFF with separate colour planes, or with zero as white, is not supported")


def _bits(header: TiffImageFile) -> int:
    return int(max(header.tag_v2.get(Tag.BitsPerSample, (1,))))
