"""Verified defects as a Pascal VOC data set in a ZIP file."""

import re
import zipfile
from collections.abc import Iterable
from typing import BinaryIO
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from pcb_inspector.inspection.values import Box, Kind
from pcb_inspector.reports.frames import pixels_of
from pcb_inspector.store.database import Database
from pcb_inspector.store.evidence import read_frame_file
from pcb_inspector.store.png import encode_png
from pcb_inspector.store.records import Record

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write_voc(file: BinaryIO, log: Database, records: Iterable[Record]) -> int:
    """Returns the number of boards: those with a human verdict or a verified defect. Files are named by record."""
    boards = 0
    with zipfile.ZipFile(file, "w") as archive:
        for record in records:
            defects = [(call.kind, call.call.box) for call in record.calls if call.real]
            defects += [(miss.kind, miss.box) for miss in record.missed]
            if not defects and not record.human_verdict:
                continue
            suffix, picture = _picture_file(log, record)
            name = f"{record.id:08}"
            if picture:
                archive.writestr(f"JPEGImages/{name}{suffix}", picture)
            archive.writestr(f"Annotations/{name}.xml", _annotation(record, name + suffix, defects))
            boards += 1
    return boards


def _picture_file(log: Database, record: Record) -> tuple[str, bytes | None]:
    if kept := read_frame_file(log, record):
        return kept
    pixels = pixels_of(log, record)
    return ".png", None if pixels is None else encode_png(pixels)


def _annotation(record: Record, filename: str, defects: list[tuple[Kind, Box]]) -> bytes:
    root = Element("annotation", verified="yes" if record.human_verdict else "no")
    _add(root, folder="JPEGImages", filename=filename, path=record.source, serial=record.serial or "")
    if record.frame_size:
        _add(SubElement(root, "size"), width=record.frame_size[0], height=record.frame_size[1], depth=3)
    _add(root, segmented=0)
    for kind, (x0, y0, x1, y1) in defects:
        defect = SubElement(root, "object")
        _add(defect, name=kind, pose="Unspecified", truncated=0, difficult=0)
        _add(SubElement(defect, "bndbox"), xmin=x0 + 1, ymin=y0 + 1, xmax=x1, ymax=y1)  # from 1, both ends included
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, encoding="utf-8", xml_declaration=True))


def _add(parent: Element, **children: object) -> None:
    for tag, value in children.items():
        SubElement(parent, tag).text = _NOT_XML.sub("\N{REPLACEMENT CHARACTER}", str(value))
