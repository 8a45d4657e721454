"""What the log knows of one inspection, as frozen values."""

import sqlite3
from dataclasses import dataclass
from datetime import datetime
from decimal import ROUND_DOWN, Decimal
from enum import StrEnum
from typing import Self

from pcb_inspector.inspection.values import Box, Call, Inspection, Kind, Pictures, Verdict
from pcb_inspector.store.database import stamp

BOX_COLUMNS = ("x0", "y0", "x1", "y1", "golden_x0", "golden_y0", "golden_x1", "golden_y1")
SIZE_COLUMNS = ("length_px", "width_px", "area_px", "length_mm", "width_mm", "area_mm2")


class Mode(StrEnum):
    PRODUCTION = "production"
    OFFLINE = "offline"  # files and arrays
    DEMO = "demo"


@dataclass(frozen=True)
class RecordedCall:
    number: int  # from 1
    call: Call  # as the machine made it
    real: bool | None  # None until a person has answered
    corrected_kind: Kind | None

    @property
    def kind(self) -> Kind:
        return self.corrected_kind or self.call.kind

    def as_json(self) -> dict[str, object]:
        human = {"real": self.real, "corrected_kind": self.corrected_kind}
        return {"number": self.number, **call_fields(self.call), "golden_box": self.call.golden_box, **human}

    @classmethod
    def from_row(cls, row: sqlite3.Row) -> Self:
        call = Call(*_boxes(row), row["score"], Kind(row["kind"]), *(row[name] for name in SIZE_COLUMNS))
        real = None if row["is_real"] is None else bool(row["is_real"])
        return cls(row["number"], call, real, row["corrected_kind"] and Kind(row["corrected_kind"]))


@dataclass(frozen=True)
class MissedDefect:
    """One that a person found, and the machine did not."""

    id: int
    kind: Kind
    box: Box  # in the frame
    golden_box: Box

    @classmethod
    def from_row(cls, row: sqlite3.Row) -> Self:
        return cls(row["id"], Kind(row["kind"]), *_boxes(row))


@dataclass(frozen=True)
class Record:
    id: int
    time: datetime  # in UTC
    mode: Mode
    source: str
    working_folder: str
    serial: str | None
    attempt: int  # from 1, among the records with this serial, recipe and mode
    lot: str | None
    operator: str | None
    recipe: str | None
    recipe_folder: str | None
    revision: int | None
    golden: str | None
    model: str | None
    threshold: float
    score: float | None
    verdict: Verdict
    reason: str | None
    elapsed_ms: float
    human_verdict: Verdict | None  # None while a call awaits its answer, or nobody has found fault with an OK board
    verified_by: str | None  # who took the latest step that stands
    verified_at: datetime | None
    frame_size: tuple[int, int] | None  # width and height
    golden_size: tuple[int, int] | None
    has_evidence: bool
    uncopied_digest: str | None  # of its pixels, where the disk budget had no room for a copy
    calls: tuple[RecordedCall, ...]
    missed: tuple[MissedDefect, ...]

    @property
    def unverified(self) -> bool:
        return self.verdict is Verdict.NG and self.human_verdict is None

    @property
    def standard(self) -> str | None:
        """What judged the board: a recipe, or else a golden image or a model."""
        return self.recipe or self.golden or self.model

    def inspection(self, pictures: Pictures | None = None) -> Inspection:
        """The machine's outcome again. Marks below the threshold were not kept."""
        calls = tuple(recorded.call for recorded in self.calls)
        outcome = (self.source, self.threshold, self.elapsed_ms, self.score, calls, self.reason, pictures)
        return Inspection(*outcome, serial=self.serial, record_id=self.id)

    def as_json(self) -> dict[str, object]:
        """As it is exported."""
        return {
            **{name: getattr(self, name) for name in _TAKEN_AS_STORED},
            "time_utc": stamp(self.time),
            "mode": self.mode,
            "verdict": self.verdict,
            "human_verdict": self.human_verdict,
            "verified_utc": self.verified_at and stamp(self.verified_at),
            "defects": [call.as_json() for call in self.calls],
            "missed": [{"kind": miss.kind, "box": miss.box, "golden_box": miss.golden_box} for miss in self.missed],
        }

    @classmethod
    def from_row(cls, row: sqlite3.Row, calls: tuple[RecordedCall, ...], missed: tuple[MissedDefect, ...]) -> Self:
        return cls(
            **{name: row[name] for name in _TAKEN_AS_STORED},
            time=datetime.fromisoformat(row["time_utc"]),
            mode=Mode(row["mode"]),
            verdict=Verdict(row["verdict"]),
            human_verdict=row["human_verdict"] and Verdict(row["human_verdict"]),
            verified_at=row["verified_utc"] and datetime.fromisoformat(row["verified_utc"]),
            frame_size=row["frame_width"] and (row["frame_width"], row["frame_height"]),
            golden_size=row["golden_width"] and (row["golden_width"], row["golden_height"]),
            has_evidence=bool(row["has_evidence"]),
            uncopied_digest=row["uncopied_digest"],
            calls=calls,
            missed=missed,
        )


_TAKEN_AS_STORED = (
    *("id", "source", "working_folder", "serial", "attempt", "lot", "operator", "recipe", "recipe_folder", "revision"),
    *("golden", "model", "threshold", "score", "reason", "elapsed_ms", "verified_by"),
)


def score_text(score: float) -> str:
    """Rounded down, or a board that passed with 0.996 would seem to have reached a threshold of 1.00."""
    return str(Decimal(str(score)).quantize(Decimal("0.01"), ROUND_DOWN))


def call_fields(call: Call) -> dict[str, object]:
    """A call wherever it is written as JSON."""
    sizes = {name: round(float(size), 6) for name in SIZE_COLUMNS if (size := getattr(call, name)) is not None}
    return {"box": [int(edge) for edge in call.box], "score": float(call.score), "kind": call.kind, **sizes}


def box_columns(box: Box, golden_box: Box) -> dict[str, int]:
    return dict(zip(BOX_COLUMNS, map(int, (*box, *golden_box)), strict=True))


def _boxes(row: sqlite3.Row) -> tuple[Box, Box]:
    edges = tuple(row[name] for name in BOX_COLUMNS)
    return edges[:4], edges[4:]
