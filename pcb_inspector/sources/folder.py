"""Image files and folders as a source of frames."""

import os
from collections.abc import Generator, Iterable, Iterator
from pathlib import Path

from natsort import natsorted, ns

from pcb_inspector.errors import FrameError
from pcb_inspector.inspection.values import Frame
from pcb_inspector.paths import OVERLAY_ENDING, as_text
from pcb_inspector.sources.ahead import one_ahead
from pcb_inspector.sources.decode import read_with_jpeg
from pcb_inspector.sources.source import SourceError

IMAGE_SUFFIXES = frozenset({".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".bmp", ".tif", ".tiff"})


class FolderSource:
    """The images at these paths, in the order given; each folder with its subfolders in natural order (2 before 10).

    Raises SourceError when there is none, a path is missing or a folder cannot be listed, since boards may be in it.
    """

    def __init__(self, paths: Iterable[Path]) -> None:
        paths = list(paths)
        files = _find_files(paths)
        self.images: list[Path] = []
        self.passed_over: list[Path] = []
        for path in files:
            (self.images if is_image(path) else self.passed_over).append(path)
        if not self.images:
            raise SourceError(f"no JPEG, PNG, BMP or TIFF images in {', '.join(map(str, paths))}")

    @property
    def total(self) -> int:
        return len(self.images)

    def frames(self) -> Generator[Frame, None, None]:
        return read_frames(self.images)


def read_frame(path: Path) -> Frame:
    """A file that cannot be read gives a frame with a fault."""
    try:
        pixels, jpeg = read_with_jpeg(path)
        return Frame(as_text(path), pixels, jpeg=jpeg)
    except FrameError as error:
        return Frame(as_text(path), None, fault=str(error))


def read_frames(images: Iterable[Path]) -> Generator[Frame, None, None]:
    """Decodes one file ahead, on a thread that ends with the generator."""
    return one_ahead(read_frame, images, "decode")


def is_image(path: Path) -> bool:
    # macOS leaves a "._" twin of each file on foreign disks.
    ours_or_macos = path.name.endswith(OVERLAY_ENDING) or path.name.startswith("._")
    return path.suffix.lower() in IMAGE_SUFFIXES and not ours_or_macos


def _find_files(paths: Iterable[Path]) -> list[Path]:
    files: dict[Path, Path] = {}  # by absolute path, so that a file named twice is one board
    try:
        for path in map(Path, paths):
            if not path.exists() and not path.is_symlink():
                raise SourceError(f"no such file or folder: {path}")
            for file in _walk(path, ancestors=frozenset()):
                files.setdefault(file.absolute(), file)
    except OSError as error:
        raise SourceError(f"cannot list {error.filename}: {error.strerror}") from error
    return list(files.values())


def _walk(path: Path, ancestors: frozenset[Path]) -> Iterator[Path]:
    if not path.is_dir():
        yield path
    elif (real := path.resolve()) not in ancestors:  # a link may lead back up
        with os.scandir(path) as entries:  # knows the plain files without asking the disk about each
            is_plain = {entry.name: entry.is_file(follow_symlinks=False) for entry in entries}
        for name in natsorted(sorted(is_plain), alg=ns.IGNORECASE | ns.PATH):
            child = path / name
            if is_plain[name]:
                yield child
            elif not (name.startswith(".") and child.is_dir()):  # trash and thumbnail caches
                yield from _walk(child, ancestors | {real})
