"""What a review of a folder keeps: results, to resume from, and people's labels.

Both belong to a picture's content and not to its name, so they follow a file that is moved, and leave one that is
replaced. Nothing is written beside the pictures.
"""

import hashlib
import json
import os
import stat
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from enum import StrEnum
from functools import cached_property
from pathlib import Path

from pydantic import FiniteFloat, Json, TypeAdapter, ValidationError

from pcb_inspector.errors import InspectorError
from pcb_inspector.inspection.values import LOWEST_THRESHOLD, Call, Inspection, Verdict
from pcb_inspector.paths import data_folder
from pcb_inspector.store.database import Database, insert, stamp
from pcb_inspector.store.errors import LogError
from pcb_inspector.store.review_schema import MIGRATIONS

RESULTS_KEPT = timedelta(days=30)  # since their folder was last open

_LOOK_UP = """SELECT files.content,
        (SELECT label FROM labels WHERE content = files.content ORDER BY id DESC LIMIT 1),
        (SELECT label FROM labels WHERE content = former_content ORDER BY id DESC LIMIT 1),
        threshold, score, reason, peaks, marks
    FROM files LEFT JOIN results ON judge = ? AND results.content = files.content WHERE path = ? AND stamp = ?"""
_NOTE_FILE = """INSERT INTO files VALUES (?, ?, ?, NULL) ON CONFLICT (path) DO UPDATE SET stamp = excluded.stamp,
    content = excluded.content, former_content = iif(content = excluded.content, former_content, content)"""
_FORGET_FILES = """DELETE FROM files WHERE content NOT IN (SELECT content FROM results)
    AND NOT EXISTS (SELECT 1 FROM labels WHERE labels.content IN (files.content, former_content))"""
_MARKS = TypeAdapter(tuple[Call, ...])
_RESULT = TypeAdapter(tuple[FiniteFloat, FiniteFloat | None, str | None, Json[dict[str, FiniteFloat]], str])


class LabelError(InspectorError):
    """A label cannot be given, since the file is not the picture that was shown."""


class BoardLabel(StrEnum):
    GOOD = "good"
    BAD = "bad"
    UNSURE = "unsure"


@dataclass(frozen=True)
class Choice:
    paths: tuple[Path, ...] = ()  # absolute
    recipe: Path | None = None


@dataclass(frozen=True)
class Result:
    """Enough of an inspection to judge it at any threshold. Its marks stay packed until they are looked at."""

    threshold: float  # as it was recorded
    score: float | None
    reason: str | None
    packed_peaks: str = field(repr=False)
    packed_marks: str = field(repr=False)

    def verdict(self, threshold: float) -> Verdict:
        return Inspection("", threshold, 0, self.score).verdict

    def calls(self, threshold: float) -> tuple[Call, ...]:
        return Inspection("", threshold, 0, self.score, self._marks).calls

    @cached_property
    def peaks(self) -> dict[str, float]:
        """The highest score of each kind."""
        return dict(json.loads(self.packed_peaks))

    @cached_property
    def _marks(self) -> tuple[Call, ...]:
        try:
            return _MARKS.validate_json(self.packed_marks)
        except ValidationError as error:
            raise _damaged("a board's marks") from error


@dataclass(frozen=True)
class Board:
    path: Path
    stamp: str | None  # changes when the file is written to; None when there is no ordinary file
    content: str | None = None  # the file's SHA-256; None until it has been read
    result: Result | None = None
    label: BoardLabel | None = None
    former_label: BoardLabel | None = None  # of another picture that had this path


def reviews_path() -> Path:
    return data_folder() / "reviews.sqlite"


def stamp_of(path: Path) -> str | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}" if stat.S_ISREG(status.st_mode) else None


class Reviews(Database):
    """`judge` is any text that names what the scores depend on. A result holds only for the same text."""

    def __init__(self) -> None:
        super().__init__(reviews_path(), MIGRATIONS, "review file")

    def last_choice(self) -> Choice:
        for paths, recipe in self.read("SELECT paths, recipe FROM last_choice"):
            with suppress(ValueError, TypeError, RecursionError):  # a damaged choice is only forgotten
                return Choice(tuple(map(Path, json.loads(paths))), Path(os.fsdecode(recipe)) if recipe else None)
        return Choice()

    def remember(self, choice: Choice) -> None:
        if choice != self.last_choice():
            values = (json.dumps(list(map(str, choice.paths))), choice.recipe and os.fsencode(choice.recipe))
            with self.writing() as connection:
                connection.execute("REPLACE INTO last_choice VALUES (1, ?, ?)", values)

    def look_up(self, paths: Iterable[Path], judge: str) -> list[Board]:
        """What is known of these files without reading them."""
        return [self._look_up(path, stamp_of(path), judge) for path in paths]

    def prune(self, in_use: Iterable[Board], judge: str) -> None:
        """Drops the results that nobody has used for long, which can be made again. Never a label."""
        today = date.today()
        renew = "UPDATE results SET used_day = :day WHERE judge = :judge AND content = :content AND used_day != :day"
        with self.writing() as connection:
            connection.executemany(renew, ({"day": str(today), "judge": judge, "content": b.content} for b in in_use))
            if connection.execute("DELETE FROM results WHERE used_day < ?", [str(today - RESULTS_KEPT)]).rowcount:
                connection.execute(_FORGET_FILES)

    def recognise(self, path: Path, judge: str) -> Board:
        """Reads the file if it is new here or has been written to. One that cannot be read stays without content."""
        board = self._look_up(path, stamp_of(path), judge)
        if board.content or board.stamp is None:
            return board
        try:
            with path.open("rb") as file:
                content = hashlib.file_digest(file, "sha256").hexdigest()
        except OSError:
            return board
        with self.writing() as connection:
            connection.execute(_NOTE_FILE, (os.fsencode(path), board.stamp, content))
        return self._look_up(path, board.stamp, judge)

    def keep_result(self, board: Board, judge: str, inspection: Inspection) -> Board:
        """A file that changed meanwhile goes on waiting: there is no telling which picture was inspected."""
        if (now := stamp_of(board.path)) != board.stamp:
            return Board(board.path, now)
        marks = inspection.at_threshold(LOWEST_THRESHOLD).calls
        peaks = {call.kind: float(call.score) for call in reversed(marks)}
        outcome = (inspection.threshold, inspection.score, inspection.reason)
        values = (*outcome, json.dumps(peaks), _MARKS.dump_json(marks).decode())
        if board.content:
            with self.writing() as connection:
                row = (judge, board.content, str(date.today()), inspection.record_id, *values)
                connection.execute("REPLACE INTO results VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
        return replace(board, result=Result(*values))

    def confirmed(self, board: Board) -> Board:
        """The board with its content, which a label needs. Raises LabelError unless the file is as it was listed."""
        if stamp_of(board.path) != board.stamp:
            raise LabelError(f"no label was given: {board.path} has changed or gone since the folder was listed")
        if content := board.content or self.recognise(board.path, "").content:
            return replace(board, content=content)
        raise LabelError(f"no label was given: {board.path} cannot be read")

    def set_labels(self, boards: Sequence[Board]) -> list[Board]:
        """Stores these confirmed boards' labels, all or none. Returns the boards with the labels they had before."""
        with self.writing() as connection:
            before = [replace(board, label=self._label_of(board)) for board in boards]
            for board in boards:
                picture = {"content": board.content, "path": os.fsencode(board.path)}
                insert(connection, "labels", {"time_utc": stamp(), **picture, "label": board.label})
        return before

    def _label_of(self, board: Board) -> BoardLabel | None:
        rows = self.read("SELECT label FROM labels WHERE content = ? ORDER BY id DESC LIMIT 1", [board.content])
        return _label(rows[0][0]) if rows else None

    def _look_up(self, path: Path, its_stamp: str | None, judge: str) -> Board:
        for content, label, former_label, *result in self.read(_LOOK_UP, (judge, os.fsencode(path), its_stamp)):
            known = Result(*result) if _is_sound(result) else None
            return Board(path, its_stamp, content, known, _label(label), _label(former_label))
        return Board(path, its_stamp)


def _is_sound(result: Sequence[object]) -> bool:
    """SQLite notices no damage inside a row. Such a result counts as absent, so its board is inspected again."""
    try:
        _, score, _, peaks, _ = _RESULT.validate_python(tuple(result), strict=True)
    except ValidationError:
        return False
    return score is None or score >= max(peaks.values(), default=0)


def _label(text: str | None) -> BoardLabel | None:
    try:
        return None if text is None else BoardLabel(text)
    except ValueError as error:
        raise _damaged("a label") from error


def _damaged(what: str) -> LogError:
    return LogError(f"the review file {reviews_path()} is damaged in {what}: restore it from a backup")
