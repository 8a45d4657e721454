"""Writes that a crash or a power cut leaves either whole or undone."""

import os
import re
import shutil
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import BinaryIO

_DRAFT_NAME = re.compile(r"\.[0-9a-f]{32}\.partial")
_ABANDONED_S = 86400  # a younger draft may be another process's work in hand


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
    make_folder(path.parent)
    draft = _draft_name(path)
    draft.mkdir()
    try:
        yield draft
        draft.rename(path)
        sync_folder(path.parent)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def make_folder(folder: Path) -> None:
    """With its parents, if they are missing. A file is only as safe from a power cut as the names that lead to it."""
    missing = [each for each in (folder, *folder.parents) if not each.is_dir()]
    folder.mkdir(parents=True, exist_ok=True)
    for each in missing:
        sync_folder(each.parent)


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
    _remove_abandoned_drafts(path.parent)
    return path.with_name(f".{uuid.uuid4().hex}.partial")


@cache  # once is enough, as whoever was killed starts anew; and a folder of overlays is slow to list
def _remove_abandoned_drafts(folder: Path) -> None:
    for draft in folder.glob(".*.partial"):
        with suppress(OSError):
            if _DRAFT_NAME.fullmatch(draft.name) and time.time() - draft.lstat().st_mtime > _ABANDONED_S:
                shutil.rmtree(draft) if draft.is_dir() else draft.unlink()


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
