"""A board with its outline, areas and scale, beside the panel that edits one of the three."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from pcb_inspector.gui.setup.area_panel import AreaPanel
from pcb_inspector.gui.setup.canvas import ShapeCanvas, Tool
from pcb_inspector.gui.setup.marks import Marks, MarksPanel
from pcb_inspector.gui.setup.outline_panel import OutlinePanel
from pcb_inspector.gui.setup.page import SIDE_PX
from pcb_inspector.gui.setup.scale_panel import ScalePanel
from pcb_inspector.gui.widgets.controls import ShortenedLabel, action, button, column, panel, row
from pcb_inspector.inspection.values import Image, Polygon


class MarksEditor(QWidget):
    edited = Signal(Marks)

    def __init__(self) -> None:
        super().__init__()
        self.marks = Marks()
        self.canvas = canvas = ShapeCanvas()
        self.outline, self.areas, self.scale = OutlinePanel(canvas), AreaPanel(canvas), ScalePanel(canvas)
        self.panel: MarksPanel = self.outline
        self._panels = (self.outline, self.areas, self.scale)
        self._picture: Image | None = None
        self._earlier: list[Marks] = []
        self._hint = ShortenedLabel(role="muted")
        self._side = QStackedWidget()
        for each in self._panels:
            self._side.addWidget(each)
            each.edited.connect(self._edit)
        self.undo = action(self, self.tr("Undo"), "Ctrl+Z", self._undo, "undo")
        commands = (
            self.undo,
            action(self, self.tr("Zoom out"), "-", canvas.zoom_out, "zoom_out"),
            action(self, self.tr("Zoom in"), "+; =", canvas.zoom_in, "zoom_in"),
            action(self, self.tr("Fit the board"), "F", canvas.fit, "fit"),
        )
        tools = row(self._hint, *(button(command, icon_only=True) for command in commands), grow=self._hint)
        side = panel(column(self._side))
        side.setFixedWidth(SIDE_PX)
        picture = column(tools, canvas, grow=canvas)
        self.setLayout(row(picture, side, grow=picture))
        self.setFocusProxy(canvas)
        canvas.drawn.connect(lambda points: self.panel.take_drawn(points))
        canvas.reshaped.connect(lambda index, points: self.panel.take_reshaped(index, points))
        canvas.picked.connect(lambda index: self.panel.take_picked(index))
        canvas.tool_changed.connect(self._show_hint)

    def show_board(self, picture: Image, found: Polygon | None, marks: Marks) -> None:
        """Marks that were not made here cannot be undone here."""
        if picture is not self._picture:
            self._picture = picture
            self.canvas.set_picture(picture)
            self.canvas.set_tool(Tool.SELECT)
            self._earlier.clear()
            for each in self._panels:
                each.found = found
                each.start_afresh()
        if marks != self.marks:
            self._earlier.clear()
        self._show(marks)

    def show_panel(self, shown: MarksPanel) -> None:
        self.panel = shown
        self._side.setCurrentWidget(shown)
        self.canvas.set_tool(Tool.SELECT)
        self._show(self.marks)

    def _show(self, marks: Marks) -> None:
        self.marks = self.panel.marks = marks
        self.undo.setEnabled(bool(self._earlier))
        self.panel.refresh()

    def _edit(self, marks: Marks) -> None:
        if marks == self.marks:
            self._show(marks)
            return
        self._earlier.append(self.marks)
        self._show(marks)
        self.edited.emit(marks)

    def _undo(self) -> None:
        self._show(self._earlier.pop())
        self.edited.emit(self.marks)

    def _show_hint(self) -> None:
        hints = {
            Tool.RECTANGLE: self.tr("Drag from one corner to the opposite one. Esc gives up."),
            Tool.POLYGON: self.tr("Click each corner, then the first one again or press Enter. Esc gives up."),
            Tool.LINE: self.tr("Click one end, then the other. The wheel zooms in between."),
            Tool.SELECT: self.tr(
                "Drag a corner to move it. Double-click a side to add one; right-click to remove one."
            ),
        }
        if self.panel is self.scale:
            hints[Tool.SELECT] = self.tr("The wheel zooms. Drag an end of the ruler to set it exactly.")
        self._hint.set_text(hints[self.canvas.tool])
