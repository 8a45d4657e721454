"""What a lot or shift report says."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime

from pcb_inspector.inspection.values import Verdict
from pcb_inspector.reports import charts
from pcb_inspector.reports.blocks import Block, Document, Figures, Gallery, Picture, Section, Table, Text
from pcb_inspector.reports.boards import board_section, human_text, kind_text
from pcb_inspector.reports.output import Progress
from pcb_inspector.store.database import Database
from pcb_inspector.store.defects import defect_places, pareto
from pcb_inspector.store.records import Mode, Record, score_text
from pcb_inspector.store.search import RecordFilter, Review, local_text, search
from pcb_inspector.store.statistics import Counts, Rate, counts_by, over_time

BOARDS_PICTURED = 30
BOARDS_LISTED = 1000

_COUNT_COLUMNS = {"Boards": 2, "OK": 2, "NG": 2, "ERROR": 2, "First-pass yield": 5}


def compose(log: Database, wanted: RecordFilter, total: Counts, progress: Progress) -> Document:
    progress("Drawing the charts", 0)
    sections = [_summary(log, wanted, total)]
    if total.total:
        sections += [*_trends(log, wanted), *_defects(log, wanted)]
    pictured = _some(log, wanted, BOARDS_PICTURED, Verdict.NG)
    if len(pictured) < total.ng + total.escapes:
        note = f"The pictures show {len(pictured)} of the {total.ng + total.escapes} boards with a call or a defect."
        sections.append(Section("Pictures", [Text(note)]))
    for number, record in enumerate(pictured):
        progress("Adding the pictures", 0.2 + 0.7 * number / len(pictured))
        sections.append(board_section(log, record))
    if total.total:
        sections.append(_board_list(log, wanted, total))
    progress("Writing the report", 0.9)
    title = f"Lot {wanted.lot}" if wanted.lot else "Shift report" if wanted.since else "Inspection report"
    now = datetime.now().astimezone()
    subtitle = f"Selection: {wanted.describe()}. Made by PCB Inspector at {local_text(now)} {now:%z}. Times are local."
    return Document(title, subtitle, sections)


def _summary(log: Database, wanted: RecordFilter, total: Counts) -> Section:
    if not total.total:
        return Section("Summary", [Text("No record matches this selection.")])
    first, last = (search(log, wanted, limit=1, oldest_first=oldest)[0].time for oldest in (True, False))
    figures = [
        ("Boards", str(total.total), f"{total.ok} OK, {total.ng} NG, {total.error} ERROR"),
        _figure("First-pass yield", total.first_pass, "at the first attempt"),
        _figure("False alarms", total.false_alarms, "verified NG"),
        ("Unverified NG", str(total.unverified), f"of {total.ng} NG"),
        ("Escapes", str(total.escapes), f"marked on {total.ok} OK"),
    ]
    blocks: list[Block] = [Figures(figures), Text(f"Inspected from {local_text(first)} to {local_text(last)}.")]
    modes = counts_by(log, wanted, "mode")
    if list(modes) != [Mode.PRODUCTION]:
        blocks += [Text("These are not the figures of production alone."), _count_table("Mode", modes)]
    for column in ("recipe", "lot", "operator"):
        if any(groups := counts_by(log, wanted, column)):
            blocks.append(_count_table(column.capitalize(), groups))
    return Section("Summary", blocks)


def _trends(log: Database, wanted: RecordFilter) -> Iterator[Section]:
    periods = over_time(log, wanted, most_periods=36)
    rows = [(f"{period.start:%Y-%m-%d %H:%M}", *_count_cells(period.counts)) for period in periods]
    chart = _chart(charts.yield_chart(periods), "The machine's verdicts. Boards that were not inspected are left out.")
    yield Section("Yield over time", [chart, Table({"From": 6, **_COUNT_COLUMNS}, rows)])
    caption = "Scores of good boards that creep towards the threshold come before false calls."
    yield Section("Score drift", [_chart(charts.drift_chart(periods), caption)])


def _defects(log: Database, wanted: RecordFilter) -> Iterator[Section]:
    if kinds := pareto(log, wanted):
        columns = {"Kind": 4, "Share of defects": 5, "Real": 2, "Missed": 2, "Unverified": 3, "False calls": 3}
        rows = [
            (kind_text(found.kind), *map(str, (found.share, found.real, found.missed, found.unverified, found.false)))
            for found in kinds
        ]
        chart = _chart(charts.pareto_chart(kinds), "By kind as corrected. False calls are left out.")
        yield Section("Kinds of defect", [chart, Table(columns, rows)])
    if places := defect_places(log, wanted):
        caption = f"Defects on {places.standard}: {places.counts.sum()}"
        chart = _chart(charts.places_chart(places), caption)
        yield Section("Where defects fall", [chart])


def _board_list(log: Database, wanted: RecordFilter, total: Counts) -> Section:
    blocks: list[Block] = []
    if total.total <= BOARDS_LISTED:
        records = search(log, wanted, limit=BOARDS_LISTED, oldest_first=True)
    else:
        records = _some(log, wanted, BOARDS_LISTED, Verdict.NG, Verdict.ERROR)
        cut = total.escapes + total.ng + total.error - len(records)
        left_out = f"good boards, and {cut} of the others," if cut else "good boards"
        blocks.append(Text(f"{len(records)} of {total.total}: {left_out} are left out. An export has every record."))
    rows = [
        (
            str(record.id),
            local_text(record.time),
            record.serial or record.source,
            str(record.attempt),
            record.verdict,
            "" if record.score is None else score_text(record.score),
            record.reason or human_text(record),
        )
        for record in records
    ]
    columns = {"Record": 4, "Time": 8, "Serial or file": 10, "Attempt": 4, "Verdict": 4, "Score": 3, "Remark": 8}
    return Section("Boards", [*blocks, Table(columns, rows)])


def _some(log: Database, wanted: RecordFilter, limit: int, *verdicts: Verdict) -> list[Record]:
    """Escapes first, since they matter most; then the boards of each verdict in turn."""
    parts = [replace(wanted, verdict=verdict) for verdict in verdicts if wanted.verdict in (None, verdict)]
    if wanted.review in (None, Review.VERIFIED, Review.ESCAPE):
        parts.insert(0, replace(wanted, review=Review.ESCAPE))
    return [record for part in parts for record in search(log, part, limit=limit, oldest_first=True)][:limit]


def _figure(name: str, rate: Rate, among: str) -> tuple[str, str, str]:
    return name, rate.percent, f"{rate.count} of {rate.of} {among}"


def _count_table(heading: str, groups: dict[str, Counts]) -> Table:
    rows = [(name or "(none)", *_count_cells(found)) for name, found in groups.items()]
    return Table({heading: 6, **_COUNT_COLUMNS}, rows)


def _count_cells(found: Counts) -> tuple[str, ...]:
    return tuple(map(str, (found.total, found.ok, found.ng, found.error, found.first_pass)))


def _chart(png: bytes, caption: str) -> Gallery:
    return Gallery([Picture(png, "image/png", caption)])
