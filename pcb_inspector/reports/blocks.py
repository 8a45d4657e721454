"""What a report is made of, whichever way it is written. All text is plain."""

from collections.abc import Sequence
from dataclasses import dataclass

INK, MUTED, RULE, SHADE = "#1c2530", "#5b6875", "#d5dbe1", "#f1f4f7"


@dataclass(frozen=True)
class Text:
    text: str


@dataclass(frozen=True)
class Figures:
    """A row of headline numbers."""

    figures: list[tuple[str, str, str]]  # name, number, and the counts behind it


@dataclass(frozen=True)
class Table:
    columns: dict[str, int]  # each heading, and its share of the width
    rows: Sequence[tuple[str, ...]]


@dataclass(frozen=True)
class Picture:
    content: bytes
    media_type: str
    caption: str


@dataclass(frozen=True)
class Gallery:
    pictures: list[Picture]
    across: int = 1


Block = Text | Figures | Table | Gallery


@dataclass(frozen=True)
class Section:
    heading: str
    blocks: list[Block]


@dataclass(frozen=True)
class Document:
    title: str
    subtitle: str
    sections: list[Section]
