"""Which kinds of defect the selected records hold, and where on the board they fall."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pcb_inspector.inspection.values import Image, Kind
from pcb_inspector.store.database import Database
from pcb_inspector.store.evidence import read_golden
from pcb_inspector.store.search import RecordFilter, read_record
from pcb_inspector.store.statistics import Rate

_ANSWERS = (True, "unverified", "missed", False)  # in the order of KindCount's fields


@dataclass(frozen=True)
class KindCount:
    kind: Kind
    share: Rate  # of all defects: real, unverified and missed ones
    real: int
    unverified: int
    missed: int
    false: int


@dataclass(frozen=True, eq=False)
class Places:
    standard: str | None  # the recipe, or what stood in for one
    counts: NDArray[Any]  # (rows, columns) defects, on a grid over the whole golden image
    golden_size: tuple[int, int]
    golden: Image | None  # it goes with the last evidence that needs it


def pareto(log: Database, wanted: RecordFilter) -> list[KindCount]:
    """By the kinds as people corrected them, the commonest first."""
    rows, values = wanted.rows(of_note=True)
    boards = f"(SELECT id AS board {rows}) CROSS JOIN"
    query = f"""SELECT ifnull(corrected_kind, kind), ifnull(is_real, 'unverified'), count(*)
        FROM {boards} calls ON inspection_id = board GROUP BY 1, 2
        UNION ALL SELECT kind, 'missed', count(*) FROM {boards} missed_defects ON inspection_id = board GROUP BY 1"""
    found: dict[str, Counter[object]] = defaultdict(Counter)
    for kind, answer, count in log.read(query, values * 2):
        found[kind][answer] = count
    defects = {kind: answers.total() - answers[False] for kind, answers in found.items()}
    return [
        KindCount(Kind(kind), Rate(defects[kind], sum(defects.values())), *(found[kind][answer] for answer in _ANSWERS))
        for kind in sorted(found, key=lambda kind: (-defects[kind], kind))
    ]


def defect_places(log: Database, wanted: RecordFilter, columns: int = 48) -> Places | None:
    """Where all but the false calls fall. Places mean something on one product only: that of the latest defect."""
    rows, values = wanted.rows(of_note=True)
    faulty = "AND ifnull(human_verdict, verdict) = 'NG'"
    latest = log.read(f"SELECT id {rows} {faulty} ORDER BY time_utc DESC, id DESC LIMIT 1", values)
    if not latest:
        return None
    example = read_record(log, latest[0]["id"])
    boards = f"(SELECT id AS board {rows} {faulty} AND coalesce(recipe, golden, model) IS ?) CROSS JOIN"
    centre = "SELECT (golden_x0 + golden_x1) / 2, (golden_y0 + golden_y1) / 2"
    query = f"""{centre} FROM {boards} calls ON inspection_id = board WHERE is_real IS NOT 0
        UNION ALL {centre} FROM {boards} missed_defects ON inspection_id = board"""
    centres = np.array([tuple(row) for row in log.read(query, [*values, example.standard] * 2)]).reshape(-1, 2)
    width, height = example.golden_size or (int(edge) + 1 for edge in centres.max(0, initial=0))  # schema 1 kept none
    grid = (max(1, round(columns * height / width)), columns)
    found = np.histogram2d(centres[:, 1].clip(0, height), centres[:, 0].clip(0, width), grid, [(0, height), (0, width)])
    pictured = f"""SELECT board FROM {boards} evidence ON inspection_id = board CROSS JOIN inspections ON id = board
        WHERE evidence.golden IS NOT NULL AND (golden_width, golden_height) = (?, ?) ORDER BY board DESC LIMIT 1"""
    kept = log.read(pictured, [*values, example.standard, width, height])
    golden = read_golden(log, read_record(log, kept[0][0])) if kept else None
    return Places(example.standard, found[0].astype(int), (width, height), golden)
