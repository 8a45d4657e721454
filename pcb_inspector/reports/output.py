"""What exports and reports share: their progress, and a file that appears whole or not at all."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from pcb_inspector.store.database import Database, side_files
from pcb_inspector.store.errors import ExportError
from pcb_inspector.store.evidence import evidence_folder
from pcb_inspector.store.files import replacing

Progress = Callable[[str, float], None]  # a stage and the share that is done; it may raise to cancel


def no_progress(stage: str, share: float) -> None:
    pass


@contextmanager
def output_file(log: Database, path: Path) -> Iterator[BinaryIO]:
    try:
        target = path.resolve()  # through a link, rather than over it
        ours = log.path.resolve()
        if target in (ours, *side_files(ours)) or target.is_relative_to(evidence_folder(log).resolve()):
            raise ExportError(f"{path} is part of the log: choose another name")
        if target.exists() and not target.is_file():
            raise ExportError(f"{path} is not an ordinary file: choose another name")
        target.parent.mkdir(parents=True, exist_ok=True)
        with replacing(target) as file:
            yield file
    except OSError as error:
        raise ExportError(f"cannot write {path}: {error.strerror or error}") from error
