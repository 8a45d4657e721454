"""Keeps pictures and maps out of memory until they are read, so that memory does not grow with the boards."""

import mmap
import tempfile
import weakref
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from typing import IO, Self

import numpy as np

from pcb_inspector.errors import TeachError
from pcb_inspector.inspection.geometry import Window
from pcb_inspector.inspection.values import Floats
from pcb_inspector.inspection.workers import on_all_cores
from pcb_inspector.paths import data_folder

IN_MEMORY_BYTES = 256 << 20  # a small product never touches the disk
_BAND_ROWS = 32  # a band of every board fits the processor's cache


@dataclass(frozen=True, eq=False)
class Kept:
    """A picture or a map that is read when it is wanted. What is read must not be changed."""

    shape: tuple[int, ...]
    part: Callable[[Window], Floats]

    def whole(self) -> Floats:
        return self.part(np.s_[:, :])


def in_memory(array: Floats) -> Kept:
    return Kept(array.shape, array.__getitem__)


def in_bands(combine: Callable[[list[Floats]], Floats], arrays: Sequence[Kept]) -> Floats:
    """`combine` of all the arrays, which must treat each place by itself. Only a band of each is read at a time."""
    bands = [np.s_[top : top + _BAND_ROWS, :] for top in range(0, arrays[0].shape[0], _BAND_ROWS)]
    return np.concatenate(on_all_cores(lambda band: combine([array.part(band) for array in arrays]), bands))


class Scratch:
    """Holds the first arrays in memory and the rest in one file. One thread may keep, or any number read.

    The system removes the file when the process ends, however it ends. It is in the data folder, since the folder for
    temporary files may itself be memory.
    """

    def __init__(self) -> None:
        self._held_bytes = self._file_bytes = 0
        self._vacant: dict[int, list[int]] = defaultdict(list)  # by size, the offsets of arrays that were let go

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._file_bytes:
            with suppress(OSError):  # it still holds what a full disk did not take
                self._file.close()

    def keep(self, array: Floats) -> Kept:
        """Raises TeachError when the disk will not take it."""
        if self._held_bytes + array.nbytes <= IN_MEMORY_BYTES:
            self._held_bytes += array.nbytes
            return in_memory(array)
        shape, dtype, offset = array.shape, array.dtype, self._write(array)

        def part(window: Window) -> Floats:
            # Mapped anew for each read: pages that were touched count as memory for as long as they are mapped.
            with mmap.mmap(self._file.fileno(), 0, access=mmap.ACCESS_READ) as mapped:
                return np.ndarray(shape, dtype, mapped, offset)[window].copy()

        weakref.finalize(part, self._vacant[array.nbytes].append, offset)
        return Kept(shape, part)

    def when_read(self, shape: tuple[int, ...], make: Callable[[], Floats]) -> Kept:
        """An array that is made and kept only once it is read, which must first be on the thread that keeps."""
        made = cache(lambda: self.keep(make()))
        return Kept(shape, lambda window: made().part(window))

    @cached_property
    def _file(self) -> IO[bytes]:
        data_folder().mkdir(parents=True, exist_ok=True)
        return tempfile.TemporaryFile(dir=data_folder())

    def _write(self, array: Floats) -> int:
        vacant = self._vacant[array.nbytes]
        offset = vacant.pop() if vacant else self._file_bytes
        try:
            self._file.seek(offset)
            self._file_bytes = max(self._file_bytes, offset + array.nbytes)
            self._file.write(np.ascontiguousarray(array).data)
            self._file.flush()
        except OSError as error:
            raise TeachError(
                f"the boards cannot be set aside in {data_folder()}: {error.strerror}. While it runs, teaching needs "
                "about 5 MB there for each megapixel of each board: make room, or teach from fewer boards"
            ) from error
        return offset
