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
    draft = _draft_path(path)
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
    draft = _draft_path(path)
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


def nearest(folder: Path) -> Path:
    """The folder itself, or the one in which it would be made."""
    return next((place for place in (folder, *folder.parents) if os.path.lexists(place)), folder)


@contextmanager
def _draft(path: Path, content: bytes) -> Iterator[Path]:
    draft = _draft_path(path)
    try:
        with synced_file(draft) as file:
            file.write(content)
        yield draft
        sync_folder(path.parent)
    finally:
        draft.unlink(missing_ok=True)


def _draft_path(path: Path) -> Path:
    _remove_abandoned_drafts(path.parent)
    return path.with_name(_new_draft_name())


def _new_draft_name() -> str:
    return f".{uuid.uuid4().hex}.partial"


@cache  # once is enough, as whoever was killed starts anew; and a folder of overlays is slow to list
def _remove_abandoned_drafts(folder: Path) -> None:
    for draft in filter(is_draft, folder.glob(".*")):
        with suppress(OSError):
            if time.time() - draft.lstat().st_mtime > _ABANDONED_S:
                # Clocks can be wrong. Under another name, a draft that is alive after all cannot be taken half emptied.
                doomed = draft.rename(draft.with_name(_new_draft_name()))
                shutil.rmtree(doomed) if doomed.is_dir() else doomed.unlink()


def is_draft(path: Path) -> bool:
    """Whether this is a write in hand, or what a killed one left behind."""
    return bool(_DRAFT_NAME.fullmatch(path.name))


def sync_folder(folder: Path) -> None:
    with suppress(OSError):  # Windows and some network shares cannot sync a folder
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
