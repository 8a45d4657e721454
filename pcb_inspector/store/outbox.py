"""The records that the MES has yet to get. `Log.record` adds each in the same transaction as the record itself."""

from pcb_inspector.store.database import Database


def count_waiting(log: Database) -> int:
    return int(log.read("SELECT count(*) FROM outbox")[0][0])


def oldest_waiting(log: Database) -> int | None:
    record_id: int | None = log.read("SELECT min(inspection_id) FROM outbox")[0][0]
    return record_id


def mark_sent(log: Database, record_id: int) -> None:
    with log.writing() as connection:
        connection.execute("DELETE FROM outbox WHERE inspection_id = ?", [record_id])
