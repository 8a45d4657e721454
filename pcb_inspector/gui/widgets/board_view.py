"""A picture with its heatmap and its calls, to zoom and to pan."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from pcb_inspector.gui import theme
from pcb_inspector.gui.widgets.controls import Label, column
from pcb_inspector.gui.widgets.exhibit import Drawable, Pyramid
from pcb_inspector.gui.widgets.layers import MarkerLayer, PictureLayer, box_rect
from pcb_inspector.inspection.heatmap import heat_colours, heat_levels
from pcb_inspector.inspection.values import DEFAULT_THRESHOLD, Box, Floats, Image

_ZOOM_STEP = 1.5
_FIT_PADDING = 0.01
_CLICK_PX = 12  # half the side of the box that a click draws
_NARROWEST_VIEW_PX = 16
_WIDEST_VIEW_BOARDS = 8
_CLOSE_UP_PX = 300  # a narrower view is for looking at one defect, which the heatmap must not hide
_CLOSE_UP_OPACITY = 0.35
_CALL_CONTEXT_PX = 50  # of the board round a call, to judge it by


class _Plane(pg.ViewBox):  # type: ignore[misc]  # pyqtgraph has no types
    """While `drawing`, the left button draws a rectangle instead of panning."""

    drawn = Signal(QRectF)
    pointed = Signal(QPointF)

    def __init__(self) -> None:
        super().__init__(lockAspect=True, invertY=True, enableMenu=False)
        self.drawing = False
        self.disableAutoRange()

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        if not self.drawing or event.button() != Qt.MouseButton.LeftButton:
            super().mouseDragEvent(event, axis)
            return
        event.accept()
        self.updateScaleBox(event.buttonDownPos(), event.pos())
        if event.isFinish():
            self.rbScaleBox.hide()
            self.drawn.emit(QRectF(self.mapToView(event.buttonDownPos()), self.mapToView(event.pos())).normalized())

    def mouseClickEvent(self, event: Any) -> None:
        if self.drawing and event.button() == Qt.MouseButton.LeftButton:
            event.accept()
            self.pointed.emit(self.mapToView(event.pos()))


class BoardView(QWidget):
    """The zoom is kept while pictures of one size follow each other. `plane` takes further pyqtgraph items."""

    box_drawn = Signal(object)  # a Box within the picture
    zoomed_in = Signal()

    def __init__(self, caption: str = "") -> None:
        super().__init__()
        self.picture = PictureLayer()
        # Without autoDownsample and without levels, uint8 goes straight to an indexed image, and a new threshold
        # costs only its 256 colours.
        self.heat = pg.ImageItem(axisOrder="row-major", autoDownsample=False)
        self.set_heat_threshold(DEFAULT_THRESHOLD)  # with no colours, the map would be drawn opaque
        self.markers = MarkerLayer()
        self._board = QRectF()
        self._given: Image | Drawable | None = None
        self._linked: list[BoardView] = []
        self.plane = _Plane()
        for depth, layer in enumerate((self.picture, self.heat, self.markers)):
            layer.setZValue(depth)
            self.plane.addItem(layer, ignoreBounds=True)
        self.canvas = pg.GraphicsView(background=theme.CANVAS)
        self.canvas.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        self.canvas.setCentralItem(self.plane)
        self.setLayout(column(self.canvas))
        self.caption = Label(caption, "caption")
        self.caption.setParent(self.canvas)
        self.caption.move(6, 6)
        self.caption.setVisible(bool(caption))
        self.plane.sigRangeChanged.connect(self._fade_heat)
        self.plane.sigRangeChangedManually.connect(self._lead)
        self.plane.drawn.connect(self._report_box)
        self.plane.pointed.connect(self.draw_round)

    def link(self, *others: "BoardView") -> None:
        """From now on all of these views zoom and pan together."""
        views = (self, *others)
        for view in views:
            view._linked = [other for other in views if other is not view]

    def set_drawing(self, drawing: bool) -> None:
        """While this is on, a drag or a click gives `box_drawn`."""
        self.plane.drawing = drawing
        self.canvas.viewport().setCursor(Qt.CursorShape.CrossCursor if drawing else Qt.CursorShape.ArrowCursor)

    def draw_round(self, place: QPointF) -> None:
        self._report_box(QRectF(place, place).adjusted(-_CLICK_PX, -_CLICK_PX, _CLICK_PX, _CLICK_PX))

    def set_picture(self, picture: Image | Drawable | None) -> None:
        if picture is not self._given:  # or an array would be halved all over again
            self._given = picture
            self.picture.set_picture(Pyramid(picture) if isinstance(picture, np.ndarray) else picture)
        if picture is not None and self.picture.boundingRect() != self._board:
            self._board = self.picture.boundingRect()
            widest_px = _WIDEST_VIEW_BOARDS * max(self._board.width(), self._board.height())
            self.plane.setLimits(minXRange=_NARROWEST_VIEW_PX, maxXRange=widest_px)
            self.plane.setRange(self._board, padding=_FIT_PADDING)

    def set_defect_map(self, defect_map: Floats | None) -> None:
        """Call after `set_picture`, whose size the map is stretched to."""
        if defect_map is None:
            self.heat.clear()
        else:
            self.heat.setImage(heat_levels(defect_map), autoLevels=False)
            self.heat.setRect(self._board)

    def set_heat_threshold(self, threshold: float) -> None:
        self.heat.setLookupTable(heat_colours(threshold))

    def in_view(self) -> QRectF:
        """The part of the golden image's plane that is on the screen."""
        return QRectF(self.plane.viewRect())

    def fit(self) -> None:
        if not self._board.isEmpty():
            self.plane.setRange(self._board, padding=_FIT_PADDING)
            self._lead()

    def zoom_in(self) -> None:
        self.plane.scaleBy((1 / _ZOOM_STEP, 1 / _ZOOM_STEP))
        self.zoomed_in.emit()
        self._lead()

    def zoom_out(self) -> None:
        self.plane.scaleBy((_ZOOM_STEP, _ZOOM_STEP))
        self._lead()

    def zoom_to(self, box: Box, context_px: float = _CALL_CONTEXT_PX) -> None:
        rect = box_rect(box)
        context_px = max(context_px, rect.width() / 2, rect.height() / 2)
        self.plane.setRange(rect.adjusted(-context_px, -context_px, context_px, context_px), padding=0)
        self._lead()

    def _lead(self) -> None:
        # The range that was asked for, not the one in view, which a resize would widen step by step.
        for other in self._linked:
            other.plane.setRange(self.plane.targetRect(), padding=0)

    def _report_box(self, rect: QRectF) -> None:
        inside = rect.intersected(self._board).toAlignedRect()
        if not inside.isEmpty():
            self.box_drawn.emit((inside.left(), inside.top(), inside.right() + 1, inside.bottom() + 1))

    def _fade_heat(self) -> None:
        narrow_side_px = min(self.in_view().width(), self.in_view().height())
        self.heat.setOpacity(min(max(narrow_side_px / _CLOSE_UP_PX, _CLOSE_UP_OPACITY), 1))
