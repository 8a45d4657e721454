"""Setting the scale by marking a known distance."""

import math
from dataclasses import replace

import cv2
import numpy as np
from PySide6.QtWidgets import QFormLayout

from pcb_inspector.gui import theme
from pcb_inspector.gui.setup.canvas import ShapeCanvas, Tool
from pcb_inspector.gui.setup.forms import NumberBox
from pcb_inspector.gui.setup.marks import MarksPanel
from pcb_inspector.gui.setup.shapes import Shape
from pcb_inspector.gui.widgets.controls import STRETCH, Label, action, button, column
from pcb_inspector.inspection.values import Polygon

_SHORT_RULER_PX = 100  # below this, one pixel's slip is more than 1 % of the scale


class ScalePanel(MarksPanel):
    def __init__(self, canvas: ShapeCanvas) -> None:
        super().__init__(canvas)
        self._ruler: Polygon = ()
        self._sets_scale = False  # once its distance is typed; until then it only measures
        self.distance = NumberBox(self.tr("Distance"), 3, 0, 5000, self.tr(" mm"), zero=self.tr("Not known"))
        self.pixel = NumberBox(self.tr("One pixel"), 3, 0, 100_000, self.tr(" µm"), zero=self.tr("No scale"))
        self.state = Label(role="note", wrap=True)
        mark = self.tool(Tool.LINE, self.tr("Mark a distance"), "M", "ruler")
        self.clear = action(self, self.tr("Remove the scale"), "", self._clear, "close")
        advice = self.tr(
            "With a scale, defects are measured in millimetres. Mark two points far apart whose distance you know, "
            "such as two mounting holes, then type that distance."
        )
        form = QFormLayout()
        for number in (self.distance, self.pixel):
            form.addRow(Label(number.accessibleName(), "muted"), number)
        heading = column(Label(self.tr("The scale"), "title"), Label(advice, "muted", wrap=True))
        self.setLayout(
            column(heading, button(mark, wide=True), form, self.state, button(self.clear, wide=True), STRETCH)
        )
        self.distance.valueChanged.connect(self._measure)
        self.pixel.valueChanged.connect(lambda um: self._set_scale(um / 1000))

    def start_afresh(self) -> None:
        self._ruler = ()

    def refresh(self) -> None:
        scale, length_px = self.marks.mm_per_px or 0, self._length_px()
        self.distance.show_value(scale * length_px)
        self.pixel.show_value(scale * 1000)
        self.distance.setEnabled(length_px > 0)
        self.clear.setEnabled(scale > 0)
        self.state.setText(self._state_words(scale, length_px))
        tag = self.tr("{0:.2f} mm").format(scale * length_px) if scale else self.tr("{0:.0f} px").format(length_px)
        rulers = [Shape(self._ruler, theme.TEXT, tag)] if self._ruler else []
        self.canvas.show_shapes(rulers, 0 if rulers else None)

    def take_drawn(self, points: Polygon) -> None:
        self._ruler, self._sets_scale = points, False
        self.refresh()
        self.distance.setFocus()
        self.distance.selectAll()

    def take_reshaped(self, index: int, points: Polygon) -> None:
        self._ruler = points
        if self._sets_scale:
            self._measure(self.distance.value())
        else:
            self.refresh()

    def _state_words(self, scale: float, length_px: float) -> str:
        if 0 < length_px < _SHORT_RULER_PX:
            return self.tr("The points are only {0:.0f} pixels apart. A longer distance is more exact.").format(
                length_px
            )
        if not scale:
            return self.tr("Without a scale, sizes are given in pixels.")
        sides_px = cv2.minAreaRect(np.array(self.outline_shape().points, np.float32))[1]
        size = self.tr("At this scale the outline spans {0:.1f} \u00d7 {1:.1f} mm.")
        return size.format(max(sides_px) * scale, min(sides_px) * scale)

    def _length_px(self) -> float:
        return math.dist(*self._ruler) if self._ruler else 0

    def _measure(self, distance_mm: float) -> None:
        self._sets_scale = distance_mm > 0
        self._set_scale(distance_mm / self._length_px() if self._length_px() else self.marks.mm_per_px)

    def _set_scale(self, mm_per_px: float | None) -> None:
        self.edited.emit(replace(self.marks, mm_per_px=mm_per_px or None))

    def _clear(self) -> None:
        self._ruler = ()
        self._set_scale(None)
