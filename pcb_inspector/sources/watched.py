"""A folder that another program drops pictures into, as a source of frames."""

import os
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from natsort import natsorted

from pcb_inspector.inspection.values import Frame
from pcb_inspector.paths import as_text
from pcb_inspector.sources.folder import is_image, read_frame
from pcb_inspector.sources.source import SourceError

LOOK_EVERY_S = 0.2  # polled, because network shares do not report changes
SETTLED_S = 0.5  # a file is read once it has not changed for this long
ABANDONED_S = 30.0  # and if it is still unreadable after this long, it is a frame with a fault
_RESTING = 4  # times as long as a look took, so that a huge folder leaves the processor to inspection


@dataclass(frozen=True)
class _Version:
    """A file that is written again is another board."""

    path: str
    size: int
    modified_ns: int

    @classmethod
    def of(cls, path: str) -> "_Version | None":
        try:
            status = Path(path).stat()
        except OSError:  # it has been moved on
            return None
        return cls(path, status.st_size, status.st_mtime_ns)

    @property
    def key(self) -> str:
        """Not a hash of the content, which would have every start read the whole folder."""
        return f"{self.size}:{self.modified_ns}:{as_text(self.path)}"


@dataclass
class _Waiting:
    since: float
    next_try: float


class WatchedFolder:
    """Each image in the folder and its subfolders, once, when it is complete; oldest first.

    `seen` says whether a frame's key is in the log from an earlier run. It is called by the thread that takes the
    frames. Raises SourceError when there is no such folder.
    """

    total: int | None = None

    def __init__(self, folder: Path, seen: Callable[[str], bool]) -> None:
        if not os.path.isdir(folder):  # noqa: PTH112  (Path.is_dir raises on a parent that may not be read)
            raise SourceError(f"no such folder to watch: {folder}")
        self.folder = folder.resolve()
        self.fault: str | None = None  # while a folder cannot be listed; it is tried again all the time
        self._seen = seen
        self._stopped = threading.Event()
        self._done: set[_Version] = set()
        self._waiting: dict[_Version, _Waiting] = {}
        self._scans: deque[str | None] = deque()  # that no file has followed yet; None is one that was given up
        self._serials: dict[str, str | None] = {}  # of each waiting file, by path: its version changes as it is written

    def stop(self) -> None:
        """From any thread."""
        self._stopped.set()

    def scan(self, serial: str) -> None:
        """Names the next file that appears, not one that is already waiting. From any thread."""
        self._scans.append(serial)

    def frames(self) -> Generator[Frame, None, None]:
        while not self._stopped.is_set():
            started = time.monotonic()
            due = self._look()
            rest_s = max(LOOK_EVERY_S, _RESTING * (time.monotonic() - started))
            for version in due:
                if self._stopped.is_set():
                    return
                if frame := self._read(version):
                    yield frame
            self._stopped.wait(0 if due else rest_s)

    def _look(self) -> list[_Version]:
        """The files that it is time to read."""
        errors: list[OSError] = []
        earlier_scans = len(self._scans)
        present = {version for version in map(_Version.of, self._images(errors.append)) if version}
        self.fault = f"cannot list {as_text(errors[0].filename)}: {errors[0].strerror}" if errors else None
        if not errors:
            self._done &= present
        self._done.update(new for new in present - self._done - self._waiting.keys() if self._seen(new.key))
        now = time.monotonic()
        self._waiting = {new: self._waiting.get(new, _Waiting(now, now + SETTLED_S)) for new in present - self._done}
        self._name_new_files(earlier_scans)
        due = [version for version, waiting in self._waiting.items() if waiting.next_try <= now]
        return natsorted(due, key=lambda version: (version.modified_ns, version.path))

    def _name_new_files(self, earlier_scans: int) -> None:
        """Between two looks the order of scans and files is unknown, and no serial is better than another board's."""
        paths = {version.path for version in self._waiting}
        serial = None
        if new := paths - self._serials.keys():
            scans = {self._scans.popleft() for _ in range(len(self._scans))}
            serial = scans.pop() if len(scans) == len(new) == 1 else None
            if len(scans) > len(new):  # a file may still be due for one of them, and must not take the next scan
                self._scans.appendleft(None)
        else:
            for _ in range(earlier_scans - 1):  # no file came between these, so the last corrects the others
                self._scans.popleft()
        self._serials = {path: self._serials.get(path, serial) for path in paths}

    def _images(self, on_error: Callable[[OSError], None]) -> Iterator[str]:
        """Hidden names are left alone: programs write under one, and rename the file when it is whole."""
        for folder, subfolders, names in os.walk(self.folder, onerror=on_error):
            subfolders[:] = [name for name in subfolders if not name.startswith(".")]
            yield from (str(path) for name in names if name[0] != "." and is_image(path := Path(folder, name)))

    def _read(self, version: _Version) -> Frame | None:
        """None for a file that may still be being written."""
        frame, waiting = read_frame(Path(version.path)), self._waiting[version]
        waited_s = time.monotonic() - waiting.since
        if _Version.of(version.path) != version or (frame.fault and waited_s < ABANDONED_S):
            waiting.next_try = waiting.since + min(2 * waited_s, ABANDONED_S)
            return None
        self._done.add(version)
        return replace(frame, key=version.key, serial=self._serials.pop(version.path))
