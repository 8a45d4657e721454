"""Pointing at a missed defect without a mouse."""

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QKeyEvent

from pcb_inspector.gui import theme
from pcb_inspector.gui.widgets.board_view import BoardView
from pcb_inspector.gui.widgets.controls import Label

_STEPS_ACROSS = 25  # of the view, so that zooming in makes them finer
_FINE_STEP = 0.2
_DIRECTIONS: dict[int, QPointF] = {
    Qt.Key.Key_Left: QPointF(-1, 0),
    Qt.Key.Key_Right: QPointF(1, 0),
    Qt.Key.Key_Up: QPointF(0, -1),
    Qt.Key.Key_Down: QPointF(0, 1),
}


class Sight(Label):
    """The instructions under the picture. While they have the focus, the arrow keys move a cross over it."""

    cancelled = Signal()

    def __init__(self, view: BoardView) -> None:
        super().__init__(role="note", wrap=True)
        self.setText(
            self.tr(
                "Move the cross to the missed defect with the arrow keys (Shift: finely, +: closer) and press Enter. "
                "Or click on it, or drag a box round it. Esc cancels."
            )
        )
        self._view = view
        self._cross = pg.TargetItem(
            size=26, movable=False, pen=pg.mkPen(theme.WARNING, width=2), brush=pg.mkBrush(None)
        )
        self._cross.setZValue(view.markers.zValue() + 1)
        self._cross.hide()
        view.plane.addItem(self._cross, ignoreBounds=True)
        view.zoomed_in.connect(self._centre)
        self.hide()

    @property
    def place(self) -> QPointF:
        """In the golden image."""
        return QPointF(self._cross.pos())

    def set_aiming(self, aiming: bool) -> None:
        if aiming and self.isHidden():
            self._move_to(self._view.in_view().center())
        self._view.set_drawing(aiming)
        self._cross.setVisible(aiming)
        self.setVisible(aiming)

    def event(self, event: QEvent) -> bool:
        overriding = event.type() == QEvent.Type.ShortcutOverride
        if overriding and isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape:
            event.accept()  # or it would stop the line
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _DIRECTIONS:
            in_view = self._view.in_view()
            step_px = min(in_view.width(), in_view.height()) / _STEPS_ACROSS
            step_px *= _FINE_STEP if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1
            self._move_to(self.place + _DIRECTIONS[event.key()] * step_px)
            if not in_view.contains(self.place):
                self._centre()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._view.draw_round(self.place)
        elif event.key() == Qt.Key.Key_Escape:
            self.cancelled.emit()
        else:
            super().keyPressEvent(event)

    def _move_to(self, place: QPointF) -> None:
        board = self._view.picture.boundingRect()
        self._cross.setPos(min(max(place.x(), 0), board.width()), min(max(place.y(), 0), board.height()))

    def _centre(self) -> None:
        if not self.isHidden():
            shift = self.place - self._view.in_view().center()
            self._view.plane.translateBy(x=shift.x(), y=shift.y())
