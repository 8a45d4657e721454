"""What the workspace asks of the log. All of it runs on a job's thread."""

from dataclasses import dataclass, replace

import numpy as np

from pcb_inspector.errors import InspectorError
from pcb_inspector.gui.widgets.exhibit import Exhibit
from pcb_inspector.gui.widgets.job import explained
from pcb_inspector.inspection.values import Image
from pcb_inspector.reports.frames import pixels_of
from pcb_inspector.store.defects import KindCount, Places, defect_places, pareto
from pcb_inspector.store.evidence import read_pictures
from pcb_inspector.store.log import Log, Mode
from pcb_inspector.store.records import Record
from pcb_inspector.store.retention import DiskUse, Retention, disk_use
from pcb_inspector.store.search import RecordFilter, known, read_record, search
from pcb_inspector.store.settings import load_settings
from pcb_inspector.store.statistics import Counts, Period, counts, counts_by, over_time
from pcb_inspector.store.verification import Step, history

_BLANK_GREY = 90


@dataclass(frozen=True)
class Found:
    wanted: RecordFilter
    page: list[Record]
    counts: Counts
    not_production: int  # how many of them are offline or demo
    names: dict[str, list[str]]  # of lots, recipes and operators
    disk_use: DiskUse
    retention: Retention


@dataclass(frozen=True, eq=False)
class Opened:
    record: Record
    attempts: list[Record]  # with its serial, itself among them
    steps: list[Step]
    pictures: Exhibit | None = None
    frame: Image | None = None  # of a board that was not inspected, or of which no copy was kept
    fault: str = ""


@dataclass(frozen=True, eq=False)
class Figures:
    counts: Counts
    periods: list[Period]
    kinds: list[KindCount]
    places: Places | None
    golden: Image | None


def find(wanted: RecordFilter) -> Found:
    retention = _retention()
    with Log() as log, log.snapshot():  # so that the list and the totals agree while the line goes on
        modes = counts_by(log, wanted, "mode")
        return Found(
            wanted,
            search(log, wanted),
            counts(log, wanted),
            sum(found.total for mode, found in modes.items() if mode != Mode.PRODUCTION),
            {"lot": known(log, "lot"), "recipe": known(log, "recipe"), "operator": known(log, "operator")},
            disk_use(log, retention),
            retention,
        )


def next_page(wanted: RecordFilter, after: Record) -> list[Record]:
    with Log() as log:
        return search(log, wanted, after=after)


def steps_of(record_id: int) -> list[Step]:
    with Log() as log:
        return history(log, record_id)


def open_record(record_id: int) -> Opened:
    with Log() as log:
        record = read_record(log, record_id)
        # A serial may itself hold a *, which would match others.
        like_it = search(log, RecordFilter(serial=record.serial)) if record.serial else []
        attempts = [other for other in like_it if str(other.serial).lower() == str(record.serial).lower()]
        opened = Opened(record, attempts, history(log, record_id))
        try:
            if pictures := read_pictures(log, record):
                return replace(opened, pictures=Exhibit.of(pictures))
            return replace(opened, frame=pixels_of(log, record))
        except InspectorError as error:  # the record is still worth seeing
            return replace(opened, fault=explained(error))


def figures(wanted: RecordFilter) -> Figures:
    with Log() as log, log.snapshot():
        places = defect_places(log, wanted)
        golden = places.golden if places else None
        if places and golden is None:  # a blank board stands in
            golden = np.full((*places.golden_size[::-1], 3), _BLANK_GREY, np.uint8)
        return Figures(counts(log, wanted), over_time(log, wanted), pareto(log, wanted), places, golden)


def _retention() -> Retention:
    try:
        return load_settings().evidence
    except InspectorError:  # damaged settings stop every run, which says so; the records must still open
        return Retention()
