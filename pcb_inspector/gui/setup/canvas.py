"""A board view on which shapes are drawn, chosen, moved and reshaped."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from PySide6.QtCore import QEvent, QObject, QPointF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent

from pcb_inspector.gui import theme
from pcb_inspector.gui.setup.shapes import (
    Point,
    Shape,
    ShapeLayer,
    nearest_side,
    qt_polygon,
    rectangle,
    shifted,
    with_corner_moved,
)
from pcb_inspector.gui.widgets.board_view import BoardView
from pcb_inspector.inspection.values import Polygon

_REACH_PX = 9  # on the screen: how near a click must come, and how far a drag must go
_ARROWS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}


class Tool(Enum):
    SELECT = auto()
    RECTANGLE = auto()
    POLYGON = auto()
    LINE = auto()


@dataclass(frozen=True)
class _Grip:
    index: int
    corner: int | None  # None holds the whole shape
    points: Polygon
    start: Point


class ShapeCanvas(BoardView):
    """Reports each edit once it is complete. What it does not use of the mouse pans and zooms as in any view."""

    drawn = Signal(object)  # a Polygon
    reshaped = Signal(int, object)  # a shape's index, and its new Polygon
    picked = Signal(object)  # a shape's index, or None
    tool_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.tool = Tool.SELECT
        self._shapes: list[Shape] = []
        self._backdrop: Sequence[Shape] = ()
        self._chosen: int | None = None
        self._sketch: list[Point] = []  # the corners so far of a shape that is being drawn
        self._pointer: Point = (0, 0)
        self._grip: _Grip | None = None
        self._layer = ShapeLayer()
        self._layer.setZValue(10)
        self.plane.addItem(self._layer, ignoreBounds=True)
        self.canvas.installEventFilter(self)
        self.canvas.viewport().installEventFilter(self)
        self.setFocusProxy(self.canvas)

    def show_shapes(self, shapes: Sequence[Shape], chosen: int | None = None, backdrop: Sequence[Shape] = ()) -> None:
        """The `backdrop` is shown but cannot be edited."""
        self._shapes, self._chosen, self._backdrop, self._grip = list(shapes), chosen, backdrop, None
        self._redraw()

    def set_tool(self, tool: Tool) -> None:
        self.tool, self._sketch = tool, []
        self.canvas.viewport().setCursor(
            Qt.CursorShape.ArrowCursor if tool is Tool.SELECT else Qt.CursorShape.CrossCursor
        )
        self._redraw()
        self.tool_changed.emit()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent):
            return event.type() == QEvent.Type.KeyPress and self._take_key(event)
        if not isinstance(event, QMouseEvent):
            return False
        self._pointer = self._place(event)
        used = self._edit(event) if self.tool is Tool.SELECT else self._draw(event)
        if used or self._sketch:
            self._redraw()
        return used

    def _place(self, event: QMouseEvent) -> Point:
        place = self.plane.mapSceneToView(self.canvas.mapToScene(event.position().toPoint()))
        board = self.picture.boundingRect()
        return round(min(max(place.x(), 0), board.width()), 1), round(min(max(place.y(), 0), board.height()), 1)

    def _reach(self) -> float:
        return _REACH_PX * float(self.plane.viewPixelSize()[0])

    def _is_near(self, point: Point) -> bool:
        return math.dist(point, self._pointer) <= self._reach()

    def _draw(self, event: QMouseEvent) -> bool:
        if event.button() != Qt.MouseButton.LeftButton:
            return False
        pressed = event.type() != QEvent.Type.MouseButtonRelease
        if not self._sketch:
            self._sketch = [self._pointer] if pressed else []
        elif self.tool is not Tool.POLYGON:  # by a drag, or by two clicks with a zoom between them
            if not self._is_near(self._sketch[0]):
                self._complete(self._sketched())
        elif pressed and (self._is_near(self._sketch[0]) or self._is_near(self._sketch[-1])):
            self._close_polygon()
        elif pressed:
            self._sketch.append(self._pointer)
        return True

    def _sketched(self) -> Polygon:
        if self.tool is Tool.RECTANGLE:
            return rectangle(self._sketch[0], self._pointer)
        return (*self._sketch, self._pointer)

    def _close_polygon(self) -> None:
        if len(self._sketch) >= 3:
            self._complete(tuple(self._sketch))

    def _complete(self, points: Polygon) -> None:
        if self.tool is Tool.LINE or _has_room(points):
            self.set_tool(Tool.SELECT)
            self.drawn.emit(points)
        else:
            self._sketch = []

    def _edit(self, event: QMouseEvent) -> bool:
        kind, left = event.type(), event.button() == Qt.MouseButton.LeftButton
        if kind == QEvent.Type.MouseButtonPress and left:
            return self._grasp()
        if kind == QEvent.Type.MouseButtonPress and event.button() == Qt.MouseButton.RightButton:
            return self._remove_corner()
        if kind == QEvent.Type.MouseButtonDblClick and left:
            return self._add_corner()
        if (grip := self._grip) is None:
            return False
        points = self._dragged(grip)
        self._shapes[grip.index] = replace(self._shapes[grip.index], points=points)
        if kind == QEvent.Type.MouseButtonRelease:
            self._grip = None
            if points != grip.points:
                self.reshaped.emit(grip.index, points)
        return True

    def _dragged(self, grip: _Grip) -> Polygon:
        if self._pointer == grip.start:
            return grip.points
        if grip.corner is None:
            return shifted(grip.points, QPointF(*self._pointer) - QPointF(*grip.start), self.picture.boundingRect())
        points = with_corner_moved(grip.points, grip.corner, self._pointer)
        return points if len(points) == 2 or _has_room(points) else grip.points

    def _corner_in_reach(self) -> int | None:
        points = () if self._chosen is None else self._shapes[self._chosen].points
        near = [corner for corner, point in enumerate(points) if self._is_near(point)]
        return min(near, key=lambda corner: math.dist(points[corner], self._pointer), default=None)

    def _grasp(self) -> bool:
        corner, index = self._corner_in_reach(), self._chosen
        if corner is None:
            # An outline covers the whole board, where a drag has to pan.
            under = [n for n, s in enumerate(self._shapes) if not s.dims_outside and s.contains(self._pointer)]
            index = under[-1] if under else None
            self.picked.emit(index)
        if index is not None:
            self._grip = _Grip(index, corner, self._shapes[index].points, self._pointer)
        return index is not None

    def _add_corner(self) -> bool:
        for index, shape in reversed(list(enumerate(self._shapes))):
            corner, distance = nearest_side(shape.points, self._pointer)
            if len(shape.points) > 2 and distance <= self._reach() and not any(map(self._is_near, shape.points)):
                self.reshaped.emit(index, (*shape.points[:corner], self._pointer, *shape.points[corner:]))
                return True
        return False

    def _remove_corner(self) -> bool:
        corner = self._corner_in_reach()
        if self._chosen is None or corner is None:
            return False
        points = self._shapes[self._chosen].points
        if len(points) > 3:
            self.reshaped.emit(self._chosen, (*points[:corner], *points[corner + 1 :]))
        return True

    def _take_key(self, event: QKeyEvent) -> bool:
        key = Qt.Key(event.key())
        if key == Qt.Key.Key_Escape and self.tool is not Tool.SELECT:
            self.set_tool(Tool.SELECT)
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.tool is Tool.POLYGON:
            self._close_polygon()
        elif key in _ARROWS and self._chosen is not None:
            step = QPointF(*_ARROWS[key]) * (10 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1)
            points = shifted(self._shapes[self._chosen].points, step, self.picture.boundingRect())
            self.reshaped.emit(self._chosen, points)
        else:
            return False
        return True

    def _redraw(self) -> None:
        if self._sketch:
            sketch = Shape(self._sketched(), theme.PREVIEW)
            self._layer.set_shapes([*self._backdrop, *self._shapes, sketch], sketch)
        else:
            chosen = None if self._chosen is None or self.tool is not Tool.SELECT else self._shapes[self._chosen]
            self._layer.set_shapes([*self._backdrop, *self._shapes], chosen)


def _has_room(points: Polygon) -> bool:
    box = qt_polygon(points).boundingRect()
    return min(box.width(), box.height()) >= 2
