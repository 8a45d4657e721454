"""The SQLite log of every inspection."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from enum import StrEnum
from pathlib import Path

from pcb_inspector.inspection.values import Inspection
from pcb_inspector.paths import as_text, data_folder
from pcb_inspector.store.errors import LogError
from pcb_inspector.store.recipes import Recipe

LOCK_TIMEOUT_S = 10.0

# Entry n takes the schema from version n to n + 1. Add entries; never edit one that was released.
_MIGRATIONS = (
    (
        """CREATE TABLE inspections (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            time_utc TEXT NOT NULL,
            mode TEXT NOT NULL CHECK (mode IN ('production', 'offline', 'demo')),
            source TEXT NOT NULL,
            working_folder TEXT NOT NULL,
            recipe TEXT,
            recipe_folder TEXT,
            revision INTEGER,
            golden TEXT,
            threshold REAL NOT NULL,
            score REAL,
            verdict TEXT NOT NULL CHECK (verdict IN ('OK', 'NG', 'ERROR')),
            reason TEXT,
            elapsed_ms REAL NOT NULL
        )""",
        "CREATE INDEX inspections_by_time ON inspections (time_utc)",
        """CREATE TABLE calls (
            inspection_id INTEGER NOT NULL REFERENCES inspections (id),
            number INTEGER NOT NULL,
            kind TEXT NOT NULL,
            score REAL NOT NULL,
            x0 INTEGER NOT NULL, y0 INTEGER NOT NULL, x1 INTEGER NOT NULL, y1 INTEGER NOT NULL,
            golden_x0 INTEGER NOT NULL, golden_y0 INTEGER NOT NULL,
            golden_x1 INTEGER NOT NULL, golden_y1 INTEGER NOT NULL,
            length_px REAL NOT NULL, width_px REAL NOT NULL, area_px REAL NOT NULL,
            length_mm REAL, width_mm REAL, area_mm2 REAL,
            PRIMARY KEY (inspection_id, number)
        ) WITHOUT ROWID""",
    ),
)
SCHEMA_VERSION = len(_MIGRATIONS)


class Mode(StrEnum):
    PRODUCTION = "production"
    OFFLINE = "offline"  # files and arrays
    DEMO = "demo"


def log_path() -> Path:
    return data_folder() / "log.sqlite"


class Log:
    """Open, use and close it on one thread. Other threads and processes may have the same file open."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path or log_path()
        with self._explained("open"):
            self._working_folder = as_text(Path.cwd())  # what a relative source is relative to
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self._connection = sqlite3.connect(self.path, timeout=LOCK_TIMEOUT_S, isolation_level=None)
            try:
                self._migrate()
                self._make_durable()
            except BaseException:
                self.close()
                raise

    def close(self) -> None:
        self._connection.close()

    def record(
        self, inspection: Inspection, mode: Mode, *, recipe: Recipe | None = None, golden: Path | None = None
    ) -> None:
        """Returns once the inspection and its calls are on the disk; raises LogError otherwise."""
        row = {
            "time_utc": datetime.now(UTC).isoformat(timespec="milliseconds"),
            "mode": mode.value,
            "source": as_text(inspection.source),
            "working_folder": self._working_folder,
            "recipe": recipe and recipe.name,
            "recipe_folder": recipe and as_text(recipe.folder),
            "revision": recipe and recipe.revision,
            "golden": golden and as_text(golden),
            "threshold": float(inspection.threshold),
            "score": _plain(inspection.score),
            "verdict": inspection.verdict.value,
            "reason": inspection.reason and as_text(inspection.reason),
            "elapsed_ms": float(inspection.elapsed_ms),
        }
        with self._explained("write to"), self._transaction():
            insert = f"INSERT INTO inspections ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
            inspection_id = self._connection.execute(insert, tuple(row.values())).lastrowid
            for number, call in enumerate(inspection.calls, start=1):
                corners = map(int, (*call.box, *call.golden_box))
                sizes = (call.length_px, call.width_px, call.area_px, call.length_mm, call.width_mm, call.area_mm2)
                values = (inspection_id, number, call.kind.value, float(call.score), *corners, *map(_plain, sizes))
                self._connection.execute(f"INSERT INTO calls VALUES ({', '.join('?' * len(values))})", values)

    def _migrate(self) -> None:
        with self._transaction():
            version = self._connection.execute("PRAGMA user_version").fetchone()[0]
            if version > SCHEMA_VERSION:
                raise LogError(
                    f"the log {self.path} has schema {version}, newer than this program's {SCHEMA_VERSION}: "
                    "update PCB Inspector"
                )
            for number, statements in enumerate(_MIGRATIONS[version:], start=version + 1):
                for statement in (*statements, f"PRAGMA user_version = {number}"):
                    self._connection.execute(statement)

    def _make_durable(self) -> None:
        self._connection.execute("PRAGMA synchronous = FULL")
        # With a write-ahead log no reader can stall the line. SQLite does not wait for the lock that switching needs.
        deadline = time.monotonic() + LOCK_TIMEOUT_S
        while True:
            try:
                self._connection.execute("PRAGMA journal_mode = WAL")
                return
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.01)

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        # `with connection` alone begins no transaction for a schema change; IMMEDIATE queues up with other writers.
        self._connection.execute("BEGIN IMMEDIATE")
        with self._connection:
            yield

    @contextmanager
    def _explained(self, verb: str) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            raise LogError(f"cannot {verb} the log {self.path}: {error}") from error


def _plain(number: float | None) -> float | None:
    """SQLite would keep a numpy scalar as a blob."""
    return None if number is None else float(number)
