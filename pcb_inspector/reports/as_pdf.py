"""A report as a PDF file."""

import io
from collections.abc import Sequence
from typing import Any

from reportlab.lib.colors import HexColor
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.units import mm
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import CondPageBreak, Flowable, Image, LongTable, Paragraph, SimpleDocTemplate

from pcb_inspector.reports.blocks import INK, MUTED, RULE, SHADE, Block, Document, Figures, Gallery, Table, Text
from pcb_inspector.reports.fonts import BOLD, REGULAR, markup, register_fonts

_MARGIN = 16 * mm
_WIDTH = A4[0] - 2 * _MARGIN - 12  # the page's frame has a padding of 6 points
_TALLEST_PICTURE = 95 * mm


def _style(size: float, font: str = REGULAR, colour: str = INK, before: float = 0, after: float = 0) -> ParagraphStyle:
    return ParagraphStyle(
        "",
        fontName=font,
        fontSize=size,
        leading=1.35 * size,
        textColor=HexColor(colour),
        spaceBefore=before,
        spaceAfter=after,
    )


_TITLE, _HEADING, _BODY = _style(20, BOLD), _style(12, BOLD, before=16, after=6), _style(9, after=4)
_NUMBER, _CELL, _COLUMN, _SMALL = _style(15), _style(8), _style(7.5, BOLD), _style(7.5, colour=MUTED)


def render(document: Document) -> bytes:
    register_fonts()
    story: list[Flowable] = [_text(document.title, _TITLE), _text(document.subtitle, _SMALL)]
    for section in document.sections:
        pictured = any(isinstance(block, Gallery) for block in section.blocks)
        story += [CondPageBreak(30 * mm + pictured * _TALLEST_PICTURE), _text(section.heading, _HEADING)]
        story += map(_flowable, section.blocks)
    file = io.BytesIO()
    margins: dict[str, Any] = dict.fromkeys(("leftMargin", "rightMargin", "topMargin", "bottomMargin"), _MARGIN)
    pages = SimpleDocTemplate(file, pagesize=A4, title=document.title, author="PCB Inspector", **margins)
    pages.build(story, onFirstPage=_number_page, onLaterPages=_number_page)
    return file.getvalue()


def _flowable(block: Block) -> Flowable:
    match block:
        case Text(text):
            return _text(text, _BODY)
        case Figures(figures):
            tiles = [[_text(name, _SMALL), _text(number, _NUMBER), _text(of, _SMALL)] for name, number, of in figures]
            look: list[Any] = [("BACKGROUND", (0, 0), (-1, -1), SHADE), ("INNERGRID", (0, 0), (-1, -1), 3, "white")]
            return _grid([tiles], [1] * len(tiles), look)
        case Table(columns, rows):
            cells = [
                [_text(name, _COLUMN) for name in columns],
                *([_text(cell, _CELL) for cell in row] for row in rows),
            ]
            look = [("BACKGROUND", (0, 0), (-1, 0), SHADE), ("LINEBELOW", (0, 0), (-1, -1), 0.4, RULE)]
            return _grid(cells, list(columns.values()), look, headed=True)
        case Gallery(pictures, across):
            room = (_WIDTH / across - 8, _TALLEST_PICTURE)
            shown = [
                [Image(io.BytesIO(picture.content), *room, kind="proportional"), _text(picture.caption, _SMALL)]
                for picture in pictures
            ]
            shown += [[]] * (-len(shown) % across)
            return _grid([shown[start : start + across] for start in range(0, len(shown), across)], [1] * across, [])


def _grid(cells: Sequence[list[Any]], shares: list[int], look: Sequence[Any], *, headed: bool = False) -> Flowable:
    widths = [_WIDTH * share / sum(shares) for share in shares]
    whole = ((0, 0), (-1, -1))
    style = [("VALIGN", *whole, "TOP"), ("LEFTPADDING", *whole, 4), ("RIGHTPADDING", *whole, 4), *look]
    # A row may be split, or one very long name would fit on no page.
    return LongTable(cells, widths, style=style, repeatRows=int(headed), splitInRow=int(headed), spaceAfter=8)


def _text(text: str, style: ParagraphStyle) -> Paragraph:
    return Paragraph(markup(text), style)


def _number_page(canvas: Canvas, _: object) -> None:
    canvas.setFont(REGULAR, 7.5)
    canvas.setFillColor(MUTED)
    canvas.drawRightString(A4[0] - _MARGIN - 6, 10 * mm, f"Page {canvas.getPageNumber()}")
