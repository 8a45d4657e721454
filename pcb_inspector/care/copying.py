"""What backup and restore share: copying with checksums."""

import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from pcb_inspector.care.manifest import Content
from pcb_inspector.store.files import nearest, sync_folder, synced_file
from pcb_inspector.teaching.report import Progress

SPARE_BYTES = 100_000_000  # a run may be writing to the same disk
_PIECE_BYTES = 2**20
_READABLE_BY_OTHERS = 0o044


class Copier:
    """Fills a folder. With None for that, it only reads."""

    def __init__(self, folder: Path | None, total_bytes: int, progress: Progress) -> None:
        self._folder, self._total_bytes, self._progress = folder, max(1, total_bytes), progress
        self._done_bytes = 0
        self._contents: dict[str, Content] = {}

    def copy(self, source: Path, name: str) -> Content:
        digest, size = hashlib.sha256(), 0
        with source.open("rb") as original, ExitStack() as stack:
            copy = self._folder and stack.enter_context(_new_file(self._folder / name, original))
            while piece := original.read(_PIECE_BYTES):
                digest.update(piece)
                size += len(piece)
                if copy:
                    copy.write(piece)
                self._progress(
                    "Copying" if copy else "Verifying", min(1, (self._done_bytes + size) / self._total_bytes)
                )
        if self._folder:
            with suppress(OSError):  # a slow copy that looked a day old would be cleared away by the next
                os.utime(self._folder)
        self._done_bytes += size
        self._contents[name] = Content(bytes=size, sha256=digest.hexdigest())
        return self._contents[name]

    def finish(self) -> dict[str, Content]:
        """All that was copied, once the folders too are on the disk."""
        if self._folder:
            if gone := next((name for name in self._contents if not (self._folder / name).is_file()), None):
                raise ValueError(f"another program has removed the copy of {gone} meanwhile")
            for inner in {parent for name in self._contents for parent in Path(name).parents}:
                sync_folder(self._folder / inner)
        return self._contents


@contextmanager
def _new_file(path: Path, original: BinaryIO) -> Iterator[BinaryIO]:
    # Settings may hold a password, also when they come from a disk that knows no owners.
    private = path.suffix == ".ini" or not os.fstat(original.fileno()).st_mode & _READABLE_BY_OTHERS
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(0o600 if private else 0o666, exist_ok=False)
    with synced_file(path) as file:
        yield file


def check_room(folder: Path, size: int) -> None:
    free = shutil.disk_usage(nearest(folder)).free
    if free < size + SPARE_BYTES:
        raise ValueError(f"it needs {(size + SPARE_BYTES) / 1e6:,.0f} MB, and {free / 1e6:,.0f} MB are free there")
