"""Checking the board's outline, and drawing it where it was not found."""

from dataclasses import replace

from pcb_inspector.gui.setup.canvas import ShapeCanvas
from pcb_inspector.gui.setup.marks import MarksPanel, area_shapes
from pcb_inspector.gui.widgets.controls import STRETCH, Label, action, button, column, row
from pcb_inspector.inspection.values import Polygon


class OutlinePanel(MarksPanel):
    def __init__(self, canvas: ShapeCanvas) -> None:
        super().__init__(canvas)
        self.state = Label(role="note", wrap=True)
        self.reset = action(self, self.tr("Use the found outline"), "", self._reset, "auto-fix")
        advice = self.tr(
            "Only what lies inside the outline is inspected. It should run round the whole board, with every lead "
            "and part that overhangs it."
        )
        self.setLayout(
            column(
                Label(self.tr("The board's outline"), "title"),
                Label(advice, "muted", wrap=True),
                self.state,
                Label(self.tr("Draw it anew"), "heading"),
                row(*(button(tool, wide=True) for tool in self.drawing_tools())),
                button(self.reset, wide=True),
                STRETCH,
            )
        )

    def refresh(self) -> None:
        if self.marks.outline:
            self.state.setText(self.tr("The outline is drawn by hand."))
        elif self.found:
            self.state.setText(self.tr("The outline was found. If it fits the board, there is nothing to do."))
        else:
            self.state.setText(self.tr("No outline was found, so the whole picture is inspected."))
        self.reset.setEnabled(self.marks.outline is not None)
        self.canvas.show_shapes([self.outline_shape()], 0, area_shapes(self.marks.areas))

    def take_drawn(self, points: Polygon) -> None:
        self.edited.emit(replace(self.marks, outline=points))

    def _reset(self) -> None:
        self.edited.emit(replace(self.marks, outline=None))
