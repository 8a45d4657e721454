"""Writes that a crash or a power cut leaves either whole or undone."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


def replace_file(path: Path, content: bytes) -> None:
    with _draft(path, content) as draft:
        draft.replace(path)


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
        _sync_folder(path.parent)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


@contextmanager
def _draft(path: Path, content: bytes) -> Iterator[Path]:
    draft = _draft_name(path)
    try:
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        yield draft
        _sync_folder(path.parent)
    finally:
        draft.unlink(missing_ok=True)


def _draft_name(path: Path) -> Path:
    return path.with_name(f".{uuid.uuid4().hex}.partial")


def is_draft(path: Path) -> bool:
    """Whether this is what a killed write left behind."""
    return path.name.startswith(".") and path.suffix == ".partial"


def _sync_folder(folder: Path) -> None:
    with suppress(OSError):  # Windows and some network shares cannot sync a folder
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
