"""What the MES is told of one record. docs/line.md lists the keys."""

from pcb_inspector.store.records import Record, call_fields

_AS_RECORDED = ("serial", "attempt", "lot", "operator", "recipe", "revision", "verdict", "reason", "score", "threshold")


def message_for(record: Record, station_id: str, log_id: str) -> dict[str, object]:
    """The machine's verdict alone, so that a message that is sent again is the same message."""
    return {
        "station_id": station_id,
        "log_id": log_id,
        "record_id": record.id,
        "time": record.time.isoformat(timespec="milliseconds"),
        **{name: getattr(record, name) for name in _AS_RECORDED},
        "defects": [call_fields(recorded.call) for recorded in record.calls],
    }
