"""Reads a database that a run may be writing, and leaves it as it is: not made, migrated or tidied."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

from pcb_inspector.store import database
from pcb_inspector.store.database import Database, side_files


class Onlooker(Database):
    def __init__(self, path: Path, noun: str) -> None:
        self.path, self._noun = path, noun
        if any(side.exists() for side in side_files(path)):
            access = "mode=ro"  # a writer that leaves last would fold them into the file
        elif os.access(path, os.W_OK) and os.access(path.parent, os.W_OK):
            access = "mode=rw"  # a reader would leave side files behind
        else:
            access = "mode=ro&immutable=1"  # with no mode, a missing file would be made
        with self._explained("open"):
            self._connection = self._connect(access)
            self._connection.row_factory = sqlite3.Row

    @property
    def version(self) -> int:
        return int(self.read("PRAGMA user_version")[0][0])

    def parts(self) -> set[str]:
        """The names of its tables, views, indexes and triggers."""
        return {name for (name,) in self.read("SELECT name FROM sqlite_master")}

    def damage(self) -> str | None:
        """The first thing that SQLite's integrity check finds."""
        found = " ".join(self.read("PRAGMA integrity_check(1)")[0][0].split())
        return None if found == "ok" else found

    def try_lock(self) -> None:
        """Waits as long as a run would, and raises the same LogError."""
        with self._explained("write to"), closing(self._connect("mode=rw")) as writer:
            writer.execute("BEGIN IMMEDIATE")

    def copy_to(self, path: Path) -> None:
        """As it is at one moment. Writers do not wait for that."""
        with self._explained("copy"), self.snapshot(), closing(sqlite3.connect(path)) as copy:
            self.parts()  # fails after a while if the file is locked, where the copying would wait for ever
            self._connection.backup(copy)

    def _connect(self, access: str) -> sqlite3.Connection:
        address = f"{self.path.absolute().as_uri()}?{access}"
        return sqlite3.connect(address, timeout=database.LOCK_TIMEOUT_S, isolation_level=None, uri=True)
