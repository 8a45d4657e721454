"""Whole files, as bytes or text. Each function raises OSError, or ValueError with a cause that begins "it"."""

import codecs
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

MB = 10**6


def open_file(path: Path, most_bytes: int) -> BinaryIO:
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):  # a pipe would wait for ever, and a device may never end
        raise ValueError("it is not an ordinary file")
    check_length(status.st_size, most_bytes)
    return path.open("rb")


def check_length(length: int, most_bytes: int) -> None:
    if length > most_bytes:
        raise ValueError(f"it is larger than {most_bytes / MB:,g} MB")


def read_file(path: Path, most_bytes: int) -> bytes:
    with open_file(path, most_bytes) as file:
        return file.read()


def read_text(path: Path, most_bytes: int) -> str:
    """UTF-8, or the UTF-16 that Notepad and PowerShell write. A legacy code page cannot be told from another."""
    content = read_file(path, most_bytes)
    try:
        text = content.decode("utf-16" if content.startswith((codecs.BOM_LE, codecs.BOM_BE)) else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise ValueError(f"it has an unknown character in line {line}: save the file as UTF-8") from None
    if "\0" in text:
        raise ValueError("it is not plain text: save the file as UTF-8")
    return text


@contextmanager
def named(name: str) -> Iterator[None]:
    """Says which of several files a ValueError is about."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from error
