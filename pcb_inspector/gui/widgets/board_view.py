"""A picture with its heatmap and its calls, to zoom and to pan."""

import pyqtgraph as pg
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from pcb_inspector.gui import theme
from pcb_inspector.gui.widgets.controls import column
from pcb_inspector.gui.widgets.layers import MarkerLayer, PictureLayer, box_rect
from pcb_inspector.inspection.heatmap import heat_colours, heat_levels
from pcb_inspector.inspection.values import DEFAULT_THRESHOLD, Box, Floats, Image

_ZOOM_STEP = 1.5
_NARROWEST_VIEW_PX = 16
_WIDEST_VIEW_BOARDS = 8
_CLOSE_UP_PX = 300  # a narrower view is for looking at one defect, which the heatmap must not hide
_CLOSE_UP_OPACITY = 0.35
_CALL_CONTEXT_PX = 50  # of the board round a call, to judge it by


class BoardView(QWidget):
    """The zoom is kept while pictures of one size follow each other."""

    def __init__(self) -> None:
        super().__init__()
        self.picture = PictureLayer()
        # Without autoDownsample and without levels, uint8 goes straight to an indexed image, and a new threshold
        # costs only its 256 colours.
        self.heat = pg.ImageItem(axisOrder="row-major", autoDownsample=False)
        self.set_heat_threshold(DEFAULT_THRESHOLD)  # with no colours, the map would be drawn opaque
        self.markers = MarkerLayer()
        self._board = QRectF()
        self._box = pg.ViewBox(lockAspect=True, invertY=True, enableMenu=False)
        self._box.disableAutoRange()
        for depth, layer in enumerate((self.picture, self.heat, self.markers)):
            layer.setZValue(depth)
            self._box.addItem(layer, ignoreBounds=True)
        self.canvas = pg.GraphicsView(background=theme.CANVAS)
        self.canvas.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        self.canvas.setCentralItem(self._box)
        self.setLayout(column(self.canvas))
        self._box.sigRangeChanged.connect(self._fade_heat)

    def set_picture(self, picture: Image | None) -> None:
        self.picture.set_picture(picture)
        if picture is not None and self.picture.boundingRect() != self._board:
            self._board = self.picture.boundingRect()
            widest_px = _WIDEST_VIEW_BOARDS * max(picture.shape[:2])
            self._box.setLimits(minXRange=_NARROWEST_VIEW_PX, maxXRange=widest_px)
            self.fit()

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
        return QRectF(self._box.viewRect())

    def fit(self) -> None:
        if not self._board.isEmpty():
            self._box.setRange(self._board, padding=0.01)

    def zoom_in(self) -> None:
        self._box.scaleBy((1 / _ZOOM_STEP, 1 / _ZOOM_STEP))

    def zoom_out(self) -> None:
        self._box.scaleBy((_ZOOM_STEP, _ZOOM_STEP))

    def zoom_to(self, box: Box) -> None:
        rect = box_rect(box)
        context_px = max(_CALL_CONTEXT_PX, rect.width() / 2, rect.height() / 2)
        self._box.setRange(rect.adjusted(-context_px, -context_px, context_px, context_px), padding=0)

    def _fade_heat(self) -> None:
        narrow_side_px = min(self.in_view().width(), self.in_view().height())
        self.heat.setOpacity(min(max(narrow_side_px / _CLOSE_UP_PX, _CLOSE_UP_OPACITY), 1))
