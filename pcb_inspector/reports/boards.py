"""One board's section of a report: its picture, and each defect beside the golden board."""

import cv2
import numpy as np

from pcb_inspector.inspection.geometry import shrink_factor, shrunk
from pcb_inspector.inspection.values import Box, Image, Kind, Pictures, Verdict
from pcb_inspector.reports.blocks import Block, Gallery, Picture, Section, Table, Text
from pcb_inspector.reports.frames import pixels_of
from pcb_inspector.store.database import Database
from pcb_inspector.store.errors import RecordError
from pcb_inspector.store.evidence import read_pictures
from pcb_inspector.store.overlays import draw_overlay
from pcb_inspector.store.records import Record, RecordedCall, score_text
from pcb_inspector.store.search import local_text

_CLOSE_UPS = 6
_CALLS_LISTED = 20
_CLOSE_UP_PX = 200
_ANSWERS = {True: "real", False: "false call", None: "unverified"}


def board_section(log: Database, record: Record) -> Section:
    judge = f"{record.recipe}, revision {record.revision}" if record.recipe else record.standard
    facts = f"Record {record.id}, attempt {record.attempt}, {local_text(record.time)}, judged by {judge}."
    rows = [_call_row(call) for call in record.calls[:_CALLS_LISTED]]
    rows += [("", kind_text(miss.kind), "", "", "missed by the machine") for miss in record.missed]
    blocks: list[Block] = [Text(f"{facts} Human verdict: {human_text(record)}."), *_pictures(log, record)]
    blocks.append(Table({"Call": 1, "Kind": 4, "Score": 2, "Size": 3, "Verification": 3}, rows))
    if len(record.calls) > _CALLS_LISTED:
        blocks.append(Text(f"These are the strongest {_CALLS_LISTED} of {len(record.calls)} calls."))
    outcome = "Escape" if record.verdict is Verdict.OK else record.verdict
    return Section(f"{outcome}: {record.serial or record.source}", blocks)


def kind_text(kind: Kind) -> str:
    return kind.replace("_", " ")


def human_text(record: Record) -> str:
    if record.human_verdict:
        return f"{record.human_verdict} by {record.verified_by}" if record.verified_by else record.human_verdict
    return "unverified" if record.unverified else ""


def _call_row(recorded: RecordedCall) -> tuple[str, ...]:
    call, kind = recorded.call, kind_text(recorded.kind)
    if recorded.corrected_kind:
        kind += f" (called {kind_text(call.kind)})"
    size = f"{call.length_px:.0f} x {call.width_px:.0f} px"
    if call.length_mm is not None:
        size = f"{call.length_mm:.2f} x {call.width_mm:.2f} mm"
    return str(recorded.number), kind, score_text(call.score), size, _ANSWERS[recorded.real]


def _pictures(log: Database, record: Record) -> list[Block]:
    try:
        pixels, pictures = pixels_of(log, record), read_pictures(log, record)
    except RecordError:
        return [Text("Its pictures are damaged.")]
    if pixels is None:
        return [Text("Its pictures are not kept.")]
    overlay = draw_overlay(pixels, record.inspection(pictures))
    overlay = shrunk(overlay, shrink_factor(overlay.shape, 1600))
    if pictures is None:
        return [Gallery([_jpeg(overlay, "The source file, with its calls. The disk budget had no room for a copy.")])]
    whole = _jpeg(overlay, "The frame, with its calls and heatmap")
    defects = [(f"Missed {kind_text(miss.kind)}", miss.golden_box) for miss in record.missed]
    defects += [(f"Call {call.number}", call.call.golden_box) for call in record.calls]
    close_ups = [_jpeg(_close_up(pictures, box), f"{name}: board and golden") for name, box in defects[:_CLOSE_UPS]]
    return [Gallery([whole]), Gallery(close_ups, across=3)]


def _close_up(pictures: Pictures, box: Box) -> Image:
    x0, y0, x1, y1 = box
    side = max(64, 2 * max(x1 - x0, y1 - y0))
    crops = (
        cv2.getRectSubPix(picture, (side, side), ((x0 + x1) // 2 - 0.5, (y0 + y1) // 2 - 0.5))
        for picture in (pictures.board, pictures.golden)
    )
    way = cv2.INTER_AREA if side > _CLOSE_UP_PX else cv2.INTER_CUBIC
    board, golden = (cv2.resize(crop, (_CLOSE_UP_PX, _CLOSE_UP_PX), interpolation=way) for crop in crops)
    return np.hstack([board, np.full((_CLOSE_UP_PX, 4, 3), 255, np.uint8), golden])


def _jpeg(pixels: Image, caption: str) -> Picture:
    return Picture(cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, 82])[1].tobytes(), "image/jpeg", caption)
