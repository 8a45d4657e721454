"""Writes that a crash or a power cut leaves either whole or undone."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO


def replace_file(path: Path, content: bytes, *, private: bool = False) -> None:
    """Only its owner may read a `private` file."""
    with replacing(path, private=private) as file:
        file.write(content)


@contextmanager
def replacing(path: Path, *, private: bool = False) -> Iterator[BinaryIO]:
    """Yields a hidden file to fill bit by bit, which takes the name `path` once the block has ended well."""
    draft = _draft_name(path)
    try:
        draft.touch(0o600 if private else 0o666)
        with synced_file(draft) as file:
            yield file
        draft.replace(path)
        sync_folder(path.parent)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def synced_file(path: Path) -> Iterator[BinaryIO]:
    """On the disk once the block has ended. A crash may leave half of it, so nothing may refer to it before."""
    with path.open("wb") as file:
        yield file
        file.flush()
        os.fsync(file.fileno())


def create_file(path: Path, content: bytes) -> None:
    """Raises FileExistsError rather than overwrite, even when another process races for the name."""
    with _draft(path, content) as draft:
        try:
            os.link(draft, path)
        except OSError:
            if os.path.lexists(path):
                raise FileExistsError(path) from None
            draft.rename(path)  # FAT and some network shares have no hard links


@contextmanager
def create_folder(path: Path) -> Iterator[Path]:
    """Yields a hidden folder to fill, which takes the name `path` once the block has ended well."""
    draft = _draft_name(path)
    draft.mkdir(parents=True)
    try:
        yield draft
        draft.rename(path)
        sync_folder(path.parent)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


@contextmanager
def _draft(path: Path, content: bytes) -> Iterator[Path]:
    draft = _draft_name(path)
    try:
        with synced_file(draft) as file:
            file.write(content)
        yield draft
        sync_folder(path.parent)
    finally:
        draft.unlink(missing_ok=True)


def _draft_name(path: Path) -> Path:
    return path.with_name(f".{uuid.uuid4().hex}.partial")


def is_draft(path: Path) -> bool:
    """Whether this is what a killed write left behind."""
    return path.name.startswith(".") and path.suffix == ".partial"


def sync_folder(folder: Path) -> None:
    with suppress(OSError):  # Windows and some network shares cannot sync a folder
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
