"""Lots: who is running which batch of boards. One that was never closed is resumed."""

from dataclasses import dataclass
from pathlib import Path

from pcb_inspector.paths import as_text
from pcb_inspector.store.database import Database, stamp
from pcb_inspector.store.errors import RecordError
from pcb_inspector.store.records import Record
from pcb_inspector.store.search import RecordFilter, Review, clean, each_record


@dataclass(frozen=True)
class Lot:
    name: str
    operator: str = ""
    recipe_folder: Path | None = None
    source: str | None = None  # whatever lets the window find its camera or folder again


def open_lot(
    log: Database, name: str, operator: str, recipe_folder: Path | None = None, source: str | None = None
) -> Lot:
    """Starts a lot, or goes on with the one of that name, perhaps under another operator. Any other is closed."""
    lot_name, operators_name = clean(name), clean(operator)
    if not lot_name or not operators_name:
        raise RecordError("a lot needs its own name and its operator's")
    with log.writing() as connection:
        connection.execute("UPDATE lots SET closed_utc = ? WHERE closed_utc IS NULL", [stamp()])
        connection.execute(
            """INSERT INTO lots VALUES (?, ?, ?, ?, ?, NULL) ON CONFLICT (name) DO UPDATE SET closed_utc = NULL,
            operator = excluded.operator, recipe_folder = ifnull(excluded.recipe_folder, recipe_folder),
            source = ifnull(excluded.source, source)""",
            [lot_name, operators_name, recipe_folder and as_text(recipe_folder), source and as_text(source), stamp()],
        )
        lot = unfinished_lot(log)
    assert lot is not None
    return lot


def close_lot(log: Database, lot: Lot) -> None:
    with log.writing() as connection:
        connection.execute("UPDATE lots SET closed_utc = ? WHERE name = ?", [stamp(), clean(lot.name)])


def unfinished_lot(log: Database) -> Lot | None:
    return _first_lot(log, "WHERE closed_utc IS NULL")


def latest_lot(log: Database) -> Lot | None:
    """The open one, or else the one that was closed last."""
    return _first_lot(log, "ORDER BY closed_utc DESC NULLS FIRST, opened_utc DESC, rowid DESC")


def unverified_boards(log: Database, lot: Lot) -> list[Record]:
    """Oldest first."""
    return list(each_record(log, RecordFilter(lot=lot.name, review=Review.UNVERIFIED)))


def _first_lot(log: Database, clause: str) -> Lot | None:
    for row in log.read(f"SELECT * FROM lots {clause} LIMIT 1"):
        return Lot(row["name"], row["operator"], row["recipe_folder"] and Path(row["recipe_folder"]), row["source"])
    return None
