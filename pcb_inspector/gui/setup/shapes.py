"""Outlines, areas and the ruler as they are drawn over a board, and the geometry of editing them."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPainterPath, QPen, QPolygonF, QTransform

from pcb_inspector.gui import theme
from pcb_inspector.gui.widgets.layers import ScreenLayer
from pcb_inspector.inspection.values import Polygon

Point = tuple[float, float]

_HANDLE_PX = 4  # half the side, on the screen
_TAG_PX = 18


@dataclass(frozen=True)
class Shape:
    points: Polygon
    colour: str
    tag: str = ""
    fill: Qt.BrushStyle = Qt.BrushStyle.NoBrush
    dims_outside: bool = False

    def contains(self, point: Point) -> bool:
        return qt_polygon(self.points).containsPoint(QPointF(*point), Qt.FillRule.OddEvenFill)


def qt_polygon(points: Polygon) -> QPolygonF:
    return QPolygonF([QPointF(*point) for point in points])


def rectangle(corner: Point, opposite: Point) -> Polygon:
    return (corner, (opposite[0], corner[1]), opposite, (corner[0], opposite[1]))


def with_corner_moved(points: Polygon, corner: int, place: Point) -> Polygon:
    """An upright rectangle stays one."""
    if len(points) == 4 and set(points) == set(rectangle(points[0], points[2])):
        return rectangle(place, points[(corner + 2) % 4])
    return (*points[:corner], place, *points[corner + 1 :])


def shifted(points: Polygon, step: QPointF, within: QRectF) -> Polygon:
    """As far as the picture's border allows."""
    box = qt_polygon(points).boundingRect()
    dx = min(max(step.x(), within.left() - box.left()), within.right() - box.right())
    dy = min(max(step.y(), within.top() - box.top()), within.bottom() - box.bottom())
    return tuple((x + dx, y + dy) for x, y in points)


def nearest_side(points: Polygon, place: Point) -> tuple[int, float]:
    """The corner at which the nearest side ends, and that side's distance."""

    def distance(corner: int) -> float:
        start, end, there = QPointF(*points[corner - 1]), QPointF(*points[corner]), QPointF(*place)
        side = end - start
        share = QPointF.dotProduct(there - start, side) / (QPointF.dotProduct(side, side) or 1)
        return QLineF(there, start + side * min(max(share, 0), 1)).length()

    corner = min(range(len(points)), key=distance)
    return corner, distance(corner)


class ShapeLayer(ScreenLayer):
    def __init__(self) -> None:
        super().__init__()
        self._shapes: Sequence[Shape] = ()
        self._with_handles: Shape | None = None

    def set_shapes(self, shapes: Sequence[Shape], with_handles: Shape | None = None) -> None:
        self._shapes, self._with_handles = shapes, with_handles
        self.update()

    def draw(self, painter: QPainter, to_screen: QTransform, screen: QRectF) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for shape in self._shapes:
            _draw(painter, shape, to_screen.map(qt_polygon(shape.points)))
        if shape_in_hand := self._with_handles:
            painter.setPen(QPen(QColor(theme.CANVAS), 1))
            painter.setBrush(QColor("white"))
            for point in shape_in_hand.points:
                corner = to_screen.map(QPointF(*point))
                painter.drawRect(QRectF(corner, corner).adjusted(-_HANDLE_PX, -_HANDLE_PX, _HANDLE_PX, _HANDLE_PX))


def _draw(painter: QPainter, shape: Shape, on_screen: QPolygonF) -> None:
    colour = QColor(shape.colour)
    path = QPainterPath()
    path.addPolygon(on_screen)
    path.closeSubpath()
    if shape.dims_outside:
        outside = QPainterPath(path)
        outside.addRect(QRectF(painter.viewport()).united(on_screen.boundingRect()))
        painter.fillPath(outside, _translucent(theme.CANVAS, 0.6))
    if shape.fill == Qt.BrushStyle.SolidPattern:
        painter.fillPath(path, _translucent(shape.colour, 0.25))
    elif shape.fill != Qt.BrushStyle.NoBrush:
        painter.fillPath(path, _translucent(theme.CANVAS, 0.45))
        painter.fillPath(path, QBrush(colour, shape.fill))
    painter.strokePath(path, QPen(QColor(theme.CANVAS), 4))  # a dark edge, for boards of the line's own colour
    painter.strokePath(path, QPen(colour, 2))
    if shape.tag:
        tag = QRectF(0, 0, painter.fontMetrics().horizontalAdvance(shape.tag) + 10, _TAG_PX)
        tag.moveBottomLeft(on_screen.boundingRect().topLeft() - QPointF(1, _HANDLE_PX + 1))
        if len(shape.points) == 2:  # a ruler's ends must stay in view
            tag.moveCenter(on_screen.boundingRect().center())
        painter.fillRect(tag, colour)
        painter.setPen(QColor(theme.CANVAS))
        painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, shape.tag)


def _translucent(name: str, opacity: float) -> QColor:
    colour = QColor(name)
    colour.setAlphaF(opacity)
    return colour
