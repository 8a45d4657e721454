"""An SQLite file: opening, migrating, reading and writing."""

import errno
import os
import shutil
import sqlite3
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Self

from pcb_inspector.store.errors import LogError
from pcb_inspector.store.files import make_folder

LOCK_TIMEOUT_S = 10.0
_LEAST_ROOM_BYTES = 2**20


class Database:
    """Open, use and close it on one thread. Other threads and processes may have the same file open."""

    def __init__(self, path: Path, migrations: Sequence[Sequence[str]], noun: str) -> None:
        """Migration n takes the schema from version n to n + 1. Messages call the file by its `noun`."""
        self.path, self._migrations, self._noun = path, migrations, noun
        with self._explained("open"):
            make_folder(path.parent)
            self._connection = sqlite3.connect(path, timeout=LOCK_TIMEOUT_S, isolation_level=None)
            self._connection.row_factory = sqlite3.Row
            try:
                self._opened = path.stat()
                self._migrate()
                self._make_durable()
            except BaseException:
                self.close()
                raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    def read(self, query: str, values: Sequence[object] = ()) -> list[sqlite3.Row]:
        with self._explained("read"):
            return self._connection.execute(query, values).fetchall()

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """One transaction, which is on the disk once the block has ended well. `read` sees it meanwhile."""
        with self._explained("write to"):
            # `with connection` alone begins no transaction for a schema change; IMMEDIATE queues up with other writers.
            self._connection.execute("BEGIN IMMEDIATE")
            with self._connection:
                yield self._connection
            # SQLite would go on writing to a file that nobody can open any more.
            if not (self.path.exists() and os.path.samestat(self.path.stat(), self._opened)):
                raise OSError("it was deleted, moved or replaced while it was in use: start the program again")

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Within the block, `read` sees nothing that others write. It holds nobody up."""
        self._connection.execute("BEGIN")
        with self._connection:
            yield

    @contextmanager
    def _explained(self, verb: str) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            raise LogError(f"cannot {verb} the {self._noun} {self.path}: {self._advice(error)}") from error

    def _advice(self, error: Exception) -> str:
        """SQLite often says no more than "disk I/O error" or "unable to open database file"."""
        code, number = getattr(error, "sqlite_errorcode", 0) & 0xFF, getattr(error, "errno", None)
        if code == sqlite3.SQLITE_BUSY:
            return f"another program has kept it locked for {LOCK_TIMEOUT_S:g} s: close that program ({error})"
        full = code == sqlite3.SQLITE_FULL or number in (errno.ENOSPC, errno.EDQUOT)
        forbidden = code == sqlite3.SQLITE_READONLY or number in (errno.EACCES, errno.EROFS)
        if code in (sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN):
            with suppress(OSError):
                full = shutil.disk_usage(self.path.parent).free < _LEAST_ROOM_BYTES
                forbidden = not os.access(self.path.parent, os.W_OK)
        if forbidden:
            return f"it or its folder is read-only: check the permissions and the disk ({error})"
        return f"the disk is full: make room on it ({error})" if full else str(error)

    def _version(self) -> int:
        version: int = self._connection.execute("PRAGMA user_version").fetchone()[0]
        if version > len(self._migrations):
            raise LogError(
                f"the {self._noun} {self.path} has schema {version}, newer than this program's "
                f"{len(self._migrations)}: update PCB Inspector"
            )
        return version

    def _migrate(self) -> None:
        if self._version() == len(self._migrations):
            return
        with self.writing() as connection:
            version = self._version()  # another process may have been quicker
            for number, statements in enumerate(self._migrations[version:], start=version + 1):
                for statement in (*statements, f"PRAGMA user_version = {number}"):
                    connection.execute(statement)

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


def side_files(path: Path) -> list[Path]:
    return [path.with_name(f"{path.name}-{ending}") for ending in ("wal", "shm", "journal")]


def insert(connection: sqlite3.Connection, table: str, row: Mapping[str, object]) -> int:
    """The new row's id."""
    statement = f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
    return connection.execute(statement, tuple(row.values())).lastrowid or 0


def stamp(moment: datetime | None = None) -> str:
    """A time, or else the present, as the log writes it. Such texts sort as their times do."""
    return (moment or datetime.now(UTC)).astimezone(UTC).isoformat(timespec="milliseconds")
