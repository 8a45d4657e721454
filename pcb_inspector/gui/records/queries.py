"""What the workspace asks of the log. All of it runs on a job's thread."""

from dataclasses import dataclass, replace

import numpy as np

from pcb_inspector.errors import InspectorError
from pcb_inspector.gui.widgets.job import explained
from pcb_inspector.inspection.values import Image, Pictures
from pcb_inspector.store.defects import KindCount, Places, defect_places, pareto
from pcb_inspector.store.evidence import read_frame, read_golden, read_pictures
from pcb_inspector.store.log import Log, Mode
from pcb_inspector.store.records import Record
from pcb_inspector.store.retention import DiskUse, disk_use
from pcb_inspector.store.search import RecordFilter, known, read_record, search
from pcb_inspector.store.statistics import Counts, Period, counts, counts_by, over_time
from pcb_inspector.store.verification import Step, history

_BLANK_GREY = 90


@dataclass(frozen=True)
class Found:
    wanted: RecordFilter  # as it was understood
    page: list[Record]
    counts: Counts
    not_production: int  # how many of them are offline or demo
    names: dict[str, list[str]]  # of lots, recipes and operators
    disk_use: DiskUse


@dataclass(frozen=True, eq=False)
class Opened:
    record: Record
    attempts: list[Record]  # with its serial, itself among them
    steps: list[Step]
    pictures: Pictures | None = None
    frame: Image | None = None  # of a board that was not inspected
    fault: str = ""


@dataclass(frozen=True, eq=False)
class Figures:
    counts: Counts
    periods: list[Period]
    kinds: list[KindCount]
    places: Places | None
    golden: Image | None


def understood(log: Log, typed: RecordFilter) -> RecordFilter:
    """A serial that the log has means that board alone. Any other text is looked for within serials."""
    serial = (typed.serial or "").strip()
    if not serial or "*" in serial or search(log, RecordFilter(serial=serial), limit=1):
        return typed
    return replace(typed, serial=f"*{serial}*")


def find(typed: RecordFilter) -> Found:
    with Log() as log, log.snapshot():  # so that the list and the totals agree while the line goes on
        wanted = understood(log, typed)
        modes = counts_by(log, wanted, "mode")
        return Found(
            wanted,
            search(log, wanted),
            counts(log, wanted),
            sum(found.total for mode, found in modes.items() if mode != Mode.PRODUCTION),
            {"lot": known(log, "lot"), "recipe": known(log, "recipe"), "operator": known(log, "operator")},
            disk_use(log),
        )


def next_page(wanted: RecordFilter, after: Record) -> list[Record]:
    with Log() as log:
        return search(log, wanted, after=after)


def open_record(record_id: int) -> Opened:
    with Log() as log:
        record = read_record(log, record_id)
        # A serial may itself hold a *, which would match others.
        like_it = search(log, RecordFilter(serial=record.serial)) if record.serial else []
        attempts = [other for other in like_it if str(other.serial).lower() == str(record.serial).lower()]
        opened = Opened(record, attempts, history(log, record_id))
        try:
            if pictures := read_pictures(log, record):
                return replace(opened, pictures=pictures)
            frame = read_frame(log, record)
            return replace(opened, frame=frame.pixels if frame else None)
        except InspectorError as error:  # the record is still worth seeing
            return replace(opened, fault=explained(error))


def figures(wanted: RecordFilter) -> Figures:
    with Log() as log, log.snapshot():
        places = defect_places(log, wanted)
        golden = read_golden(log, places.example) if places else None
        if places and golden is None:  # it goes with the evidence, and a blank board stands in
            golden = np.full((*places.golden_size[::-1], 3), _BLANK_GREY, np.uint8)
        return Figures(counts(log, wanted), over_time(log, wanted), pareto(log, wanted), places, golden)
