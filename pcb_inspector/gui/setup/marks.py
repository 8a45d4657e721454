"""What the engineer marks on a board, and what the panels that edit it have in common."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QCoreApplication, Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from pcb_inspector.gui import theme
from pcb_inspector.gui.setup.canvas import ShapeCanvas, Tool
from pcb_inspector.gui.setup.shapes import Shape, rectangle
from pcb_inspector.gui.widgets.controls import switch
from pcb_inspector.inspection.values import Area, Image, Polygon


@dataclass(frozen=True)
class Marks:
    outline: Polygon | None = None  # None leaves it as teaching finds it
    areas: tuple[Area, ...] = ()
    mm_per_px: float | None = None


def outline_shape(points: Polygon) -> Shape:
    return Shape(points, theme.TEXT, dims_outside=True)


def area_shapes(areas: Sequence[Area]) -> list[Shape]:
    shapes = []
    for number, area in enumerate(areas, 1):
        tag = f"{number}: {sensitivity_words(area)}"
        if area.ignored:
            shapes.append(Shape(area.points, theme.WARNING, tag, Qt.BrushStyle.BDiagPattern))
        else:
            shapes.append(Shape(area.points, theme.DATA, tag, Qt.BrushStyle.SolidPattern))
    return shapes


def sensitivity_words(area: Area) -> str:
    return QCoreApplication.translate("Area", "Ignored") if area.ignored else f"\u00d7{area.sensitivity:g}"


class MarksView(ShapeCanvas):
    """Shows the marks, and lets nothing be edited."""

    def show_marks(self, picture: Image, outline: Polygon | None, areas: Sequence[Area]) -> None:
        self.set_picture(picture)
        self.show_shapes((), backdrop=[*([outline_shape(outline)] if outline else []), *area_shapes(areas)])


class MarksPanel(QWidget):
    """While one is in view, the editor hands it what happens on the canvas."""

    edited = Signal(Marks)

    def __init__(self, canvas: ShapeCanvas) -> None:
        super().__init__()
        self.canvas = canvas
        self.marks = Marks()
        self.found: Polygon | None = None  # the outline that teaching finds
        self._tools: dict[Tool, QAction] = {}
        canvas.tool_changed.connect(self._show_tool)

    def refresh(self) -> None:
        """Shows `marks`, here and on the canvas."""
        raise NotImplementedError

    def take_drawn(self, points: Polygon) -> None:
        raise NotImplementedError

    def take_reshaped(self, index: int, points: Polygon) -> None:
        self.take_drawn(points)

    def take_picked(self, index: int | None) -> None:
        pass

    def start_afresh(self) -> None:
        """Another board is shown."""

    def tool(self, tool: Tool, text: str, keys: str, icon: str) -> QAction:
        def toggle() -> None:
            self.canvas.set_tool(Tool.SELECT if self.canvas.tool is tool else tool)
            self.canvas.setFocus()

        self._tools[tool] = switch(self, text, keys, toggle, on=False)
        self._tools[tool].setIcon(theme.icon(icon))
        return self._tools[tool]

    def drawing_tools(self) -> tuple[QAction, QAction]:
        return (
            self.tool(Tool.RECTANGLE, QCoreApplication.translate("Tool", "Rectangle"), "R", "vector-rectangle"),
            self.tool(Tool.POLYGON, QCoreApplication.translate("Tool", "Polygon"), "P", "vector-polygon"),
        )

    def outline_shape(self) -> Shape:
        whole = self.canvas.picture.boundingRect()
        return outline_shape(self.marks.outline or self.found or rectangle((0, 0), (whole.width(), whole.height())))

    def _show_tool(self) -> None:
        for tool, command in self._tools.items():
            command.setChecked(tool is self.canvas.tool)
