"""What the board view draws, in the golden image's coordinates."""

import math
from collections.abc import Iterable, Sequence
from itertools import chain, groupby, starmap

import cv2
import numpy as np
from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QTransform
from PySide6.QtWidgets import QGraphicsItem, QStyleOptionGraphicsItem, QWidget

from pcb_inspector.gui import theme
from pcb_inspector.gui.widgets.exhibit import Drawable
from pcb_inspector.inspection.values import Box, Call

_SMALLEST_MARKER_PX = 22  # on the screen, however far the view is zoomed out
_MARKER_GAP_PX = 5  # between a defect and its marker, which must not hide it
_TAG_PX = 18
_MOST_NUMBERED = 20  # in view; more numbers would bury the board, and slow every step of the zoom
_SHARP_FROM_ZOOM = 4  # from here on the camera's own pixels are shown, not a blur of them


def box_rect(box: Box) -> QRectF:
    return QRectF(QPointF(box[0], box[1]), QPointF(box[2], box[3]))


class PictureLayer(QGraphicsItem):
    """Draws only the part in view, from a copy halved to suit the zoom, so the cost follows the screen's size.

    pyqtgraph's ImageItem would copy the whole picture to reorder its colours, and then either skip pixels, which
    breaks up thin traces, or average all of them again at every step of the zoom.
    """

    def __init__(self) -> None:
        super().__init__()
        self.setFlag(QGraphicsItem.GraphicsItemFlag.ItemUsesExtendedStyleOption)
        self._picture: Drawable | None = None

    def set_picture(self, picture: Drawable | None) -> None:
        if picture is not self._picture:
            self.prepareGeometryChange()
            self._picture = picture
            self.update()

    def boundingRect(self) -> QRectF:
        return QRectF(0, 0, *self._picture.size()) if self._picture else QRectF()

    def paint(self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None) -> None:
        if self._picture is None:
            return
        zoom = abs(painter.deviceTransform().m11())
        halvings = max(0, math.floor(-math.log2(zoom)))
        whole, halved = self.boundingRect(), QRect(0, 0, *self._picture.size(halvings))
        to_whole = QTransform.fromScale(whole.width() / halved.width(), whole.height() / halved.height())
        part = to_whole.inverted()[0].mapRect(option.exposedRect).toAlignedRect().adjusted(-1, -1, 1, 1) & halved
        if not part.isEmpty():
            crop = self._picture.part((part.left(), part.top(), part.right() + 1, part.bottom() + 1), halvings)
            pixels = cv2.cvtColor(crop, cv2.COLOR_BGR2BGRA)  # the layout that Qt scales fastest
            image = QImage(pixels.data, part.width(), part.height(), pixels.strides[0], QImage.Format.Format_RGB32)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, zoom < _SHARP_FROM_ZOOM)
            painter.drawImage(to_whole.mapRect(QRectF(part)), image)


class ScreenLayer(QGraphicsItem):
    """What lies at places of the board, but keeps its size on the screen at every zoom."""

    def draw(self, painter: QPainter, to_screen: QTransform, screen: QRectF) -> None:
        """The painter counts in the screen's pixels."""
        raise NotImplementedError

    def boundingRect(self) -> QRectF:
        return QRectF(-1e5, -1e5, 3e5, 3e5)  # it overhangs the board by an amount that depends on the zoom

    def paint(self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None) -> None:
        to_screen = painter.worldTransform()
        painter.setWorldTransform(QTransform())
        self.draw(painter, to_screen, QRectF(widget.rect() if widget else painter.viewport()))


class MarkerLayer(ScreenLayer):
    """A frame for each call, which no zoom can lose, and a number for the strongest in view."""

    def __init__(self) -> None:
        super().__init__()
        self._calls: tuple[Call, ...] = ()
        self._chosen: int | None = None
        self._preview = False
        self._first_number = 1
        self._false_calls: frozenset[int] = frozenset()
        self._missed: tuple[Box, ...] = ()

    def set_calls(self, calls: tuple[Call, ...], chosen: int | None, *, preview: bool, first_number: int = 1) -> None:
        self._calls, self._chosen, self._preview, self._first_number = calls, chosen, preview, first_number
        self.update()

    def set_findings(self, false_calls: Iterable[int], missed: Iterable[Box]) -> None:
        """What a person found: the places in `calls` of the false ones, and the defects that have no call."""
        self._false_calls, self._missed = frozenset(false_calls), tuple(missed)
        self.update()

    def draw(self, painter: QPainter, to_screen: QTransform, screen: QRectF) -> None:
        font = painter.font()
        font.setBold(True)
        font.setPixelSize(_TAG_PX - 5)
        painter.setFont(font)
        frames = _frames_in_view([call.golden_box for call in self._calls], to_screen, screen)
        # The chosen call and then the strongest are drawn last, so that they lie on top.
        in_view = sorted(frames, key=lambda index: index != self._chosen)
        for colour, crowd in groupby(in_view[_MOST_NUMBERED:], self._colour):
            _draw_bare(painter, [frames[index] for index in crowd], colour)
        for frame in _frames_in_view(self._missed, to_screen, screen).values():
            self._draw_marker(painter, frame, "!", QColor(theme.WARNING), screen)
        for index in reversed(in_view[:_MOST_NUMBERED]):
            number = str(index + self._first_number)
            self._draw_marker(painter, frames[index], number, QColor(self._colour(index)), screen)

    def _colour(self, index: int) -> str:
        if index == self._chosen:
            return "white"
        return theme.PREVIEW if self._preview else theme.MUTED if index in self._false_calls else theme.BAD

    def _draw_marker(self, painter: QPainter, frame: QRectF, number: str, colour: QColor, screen: QRectF) -> None:
        painter.setPen(QPen(QColor(theme.CANVAS), 4))  # a dark edge, for red and for white solder masks
        painter.drawRect(frame)
        painter.setPen(QPen(colour, 2, Qt.PenStyle.DashLine if self._preview else Qt.PenStyle.SolidLine))
        painter.drawRect(frame)
        tag = QRectF(0, 0, max(_TAG_PX, painter.fontMetrics().horizontalAdvance(number) + 8), _TAG_PX)
        above = frame.top() - _TAG_PX
        top = above if above >= 0 or frame.bottom() + _TAG_PX > screen.bottom() else frame.bottom()
        tag.moveTo(min(max(frame.left() - 1, 0), screen.right() - tag.width()), max(top, 0))
        painter.fillRect(tag, colour)
        painter.setPen(QColor(theme.CANVAS))
        painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, number)


def _frames_in_view(boxes: Sequence[Box], to_screen: QTransform, screen: QRectF) -> dict[int, QRectF]:
    """By the boxes' places in their list."""
    corners = np.fromiter(chain.from_iterable(boxes), float).reshape(-1, 2, 2)
    corners = corners * (to_screen.m11(), to_screen.m22()) + (to_screen.dx(), to_screen.dy())
    sizes = np.maximum(np.ptp(corners, axis=1) + 2 * _MARKER_GAP_PX, _SMALLEST_MARKER_PX)
    near = corners.mean(1) - sizes / 2
    seen = np.flatnonzero(((near + sizes > 0) & (near < (screen.width(), screen.height()))).all(1))
    return dict(zip(seen.tolist(), starmap(QRectF, np.hstack([near, sizes])[seen].tolist()), strict=True))


def _draw_bare(painter: QPainter, frames: Sequence[QRectF], colour: str) -> None:
    """Qt draws lines of one pixel many times faster than wider ones."""
    for shift_px, ink in ((1, theme.CANVAS), (-1, colour)):
        painter.translate(shift_px, shift_px)
        painter.setPen(QPen(QColor(ink), 0))
        painter.drawRects(frames)
