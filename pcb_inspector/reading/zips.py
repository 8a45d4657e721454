"""The members of a ZIP file that the product wrote, or that claims to be one."""

import io
import zipfile
import zlib
from collections.abc import Callable, Iterator
from typing import BinaryIO

from pcb_inspector.reading.files import MB

LARGEST_ZIP_BYTES = 4 * 2**30
_MOST_MEMBERS = 20_000
_MOST_GROWTH = 20  # ours are not compressed, and their members would hardly shrink
_HARMLESS_BYTES = 32 * 2**20


def read_members(file: BinaryIO, wanted: Callable[[str], bool] = lambda name: True) -> Iterator[tuple[str, bytes]]:
    """Names and contents, one at a time. `wanted` sees every name first. Raises ValueError with the cause."""
    try:
        with zipfile.ZipFile(file) as archive:
            members = [member for member in archive.infolist() if wanted(member.filename)]
            _check_members(members, file.seek(0, io.SEEK_END))
            for member in members:
                with archive.open(member) as source:
                    content = source.read(member.file_size + 1)  # with no size, zlib would unpack all that there is
                yield member.filename, content
    except (zipfile.BadZipFile, zlib.error, EOFError, OverflowError, RuntimeError) as error:  # the last for a password
        raise ValueError(f"it is not a ZIP file, or is damaged ({error})") from error


def _check_members(members: list[zipfile.ZipInfo], packed_bytes: int) -> None:
    if len(members) > _MOST_MEMBERS:
        raise ValueError(f"it holds over {_MOST_MEMBERS:,} files")
    if len({member.filename for member in members}) < len(members):
        raise ValueError("it holds two files of one name")
    for member in members:
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # the others unpack without limit
            raise ValueError(f"{member.filename} is compressed in a way that is not supported")
    total = sum(member.file_size for member in members)
    if total > min(LARGEST_ZIP_BYTES, max(_HARMLESS_BYTES, _MOST_GROWTH * packed_bytes)):
        raise ValueError(f"it would unpack to {total / MB:,.0f} MB, which is too large")
