"""A camera's frames as numbered PNG files. None is ever overwritten."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path

import cv2

from pcb_inspector.errors import InspectorError
from pcb_inspector.inspection.values import Image
from pcb_inspector.store.files import create_file

_FRAME_NAME = re.compile(r"frame_(\d+)\.png", re.IGNORECASE)


def free_names(folder: Path) -> Iterator[Path]:
    """They go on from the highest number there, so that the names' order is the order of capture."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        taken = [int(name[1]) for file in folder.iterdir() if (name := _FRAME_NAME.fullmatch(file.name))]
    except OSError as error:
        raise InspectorError(f"cannot use {folder} as a folder for frames: {error.strerror}") from error
    return (folder / f"frame_{number:04d}.png" for number in count(max(taken, default=0) + 1))


def save_frame(pixels: Image, names: Iterator[Path]) -> Path:
    content = cv2.imencode(".png", pixels)[1].tobytes()
    while True:
        name = next(names)
        try:
            with suppress(FileExistsError):  # another capture took the name meanwhile
                create_file(name, content)
                return name
        except OSError as error:
            raise InspectorError(f"cannot write {name}: {error.strerror}") from error
