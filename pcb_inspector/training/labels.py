"""Label files: Pascal VOC, and DeepPCB's lines of numbers."""

import re
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from pcb_inspector.errors import InspectorError
from pcb_inspector.inspection.values import Box, Kind
from pcb_inspector.reading.files import MB, read_file, read_text

LARGEST_FILE_BYTES = 5 * MB
MOST_LABELS = 10_000
_NUMBER = re.compile(r"[+-]?[\d.]+")
_DEEPPCB_ORDER = (Kind.OPEN_CIRCUIT, Kind.SHORT, Kind.MOUSE_BITE, Kind.SPUR, Kind.SPURIOUS_COPPER, Kind.PIN_HOLE)
_DEEPPCB_KINDS = {str(number): kind for number, kind in enumerate(_DEEPPCB_ORDER, 1)}
_KINDS = {kind.replace("_", ""): kind for kind in Kind} | {"open": Kind.OPEN_CIRCUIT, "copper": Kind.SPURIOUS_COPPER}


class DatasetError(InspectorError):
    """A dataset cannot be used. The message names the file."""


@dataclass(frozen=True)
class Label:
    box: Box
    kind: Kind | None  # None when the label names none of ours


@dataclass(frozen=True)
class Labels:
    file: Path
    defects: tuple[Label, ...]
    size: tuple[int, int] | None = None  # width and height of the picture that was labelled, where the file says


def read_labels(file: Path) -> Labels:
    try:
        labels = _read_voc(file) if file.suffix.lower() == ".xml" else _read_deeppcb(file)
        if len(labels.defects) > MOST_LABELS:
            raise ValueError(f"it has over {MOST_LABELS:,} boxes")
        return labels
    except OSError as error:
        raise DatasetError(f"cannot read the labels {file}: {error.strerror}") from error
    except (ValueError, OverflowError, LookupError, ElementTree.ParseError) as error:
        raise DatasetError(f"the labels {file} are malformed: {error}") from error


def is_voc(file: Path) -> bool:
    """Other programs leave XML files too."""
    try:
        read_labels(file)
    except DatasetError:
        return False
    return True


def check_fit(labels: Labels, image: Path, width: int, height: int) -> tuple[Label, ...]:
    """The defects, clipped to the picture. Labelling tools overshoot an edge by a pixel or two."""
    if labels.size not in (None, (width, height)):
        stated = " x ".join(map(str, labels.size or ()))
        raise DatasetError(f"{labels.file} labels a picture of {stated} pixels, but {image} has {width} x {height}")
    clipped = []
    for label in labels.defects:
        x0, y0, x1, y1 = label.box
        box = max(x0, 0), max(y0, 0), min(x1, width), min(y1, height)
        if box[0] >= box[2] or box[1] >= box[3] or max(-x0, -y0, x1 - width, y1 - height) > 2:
            raise DatasetError(f"{labels.file} has the box {label.box}, outside {image} ({width} x {height} pixels)")
        clipped.append(Label(box, label.kind))
    return tuple(clipped)


def _read_voc(file: Path) -> Labels:
    content = read_file(file, LARGEST_FILE_BYTES).lstrip(b" \t\r\n")
    if b"<!ENTITY" in content.replace(b"\0", b""):  # in UTF-16 too
        raise ValueError("it defines XML entities, which can grow without limit")
    root = ElementTree.fromstring(content)
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2].lower()
    if root.tag != "annotation":
        raise ValueError(f"the file holds <{root.tag}>, not a VOC <annotation>")
    defects = []
    for number, found in enumerate(root.iter("object"), 1):  # one that is overlooked would make the board a good one
        edges = [found.findtext(f"bndbox/{edge}", "") for edge in ("xmin", "ymin", "xmax", "ymax")]
        name = re.sub(r"[\W_]", "", found.findtext("name", "").lower())
        defects.append(Label(_box(edges, f"object {number}"), _KINDS.get(name)))
    width, height = (round(float(root.findtext(f"size/{side}", "").strip() or 0)) for side in ("width", "height"))
    return Labels(file, tuple(defects), (width, height) if width and height else None)


def _read_deeppcb(file: Path) -> Labels:
    defects: list[Label] = []
    for number, line in enumerate(read_text(file, LARGEST_FILE_BYTES).splitlines(), 1):
        fields = re.findall(r"""[^\s,;|"']+""", line)
        is_title = not defects and sum(bool(_NUMBER.fullmatch(field)) for field in fields) < 2
        if fields and not is_title:
            if len(fields) != 5 or (kind := _DEEPPCB_KINDS.get(fields[4].lstrip("0").removesuffix(".0"))) is None:
                raise ValueError(f"line {number} is not x0 y0 x1 y1 and a kind from 1 to 6")
            defects.append(Label(_box(fields[:4], f"line {number}"), kind))
    if not defects:  # a failed export must not turn a bad board into a good one
        raise ValueError("the file is empty of boxes")
    return Labels(file, tuple(defects))


def _box(edges: list[str], where: str) -> Box:
    try:
        x0, y0, x1, y1 = (round(float(edge)) for edge in edges)
    except (ValueError, OverflowError):
        raise ValueError(f"{where} lacks four numbers for its box") from None
    if x0 >= x1 or y0 >= y1:
        raise ValueError(f"{where} has an empty box, {x0, y0, x1, y1}")
    return x0, y0, x1, y1
