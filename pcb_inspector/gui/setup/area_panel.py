"""Areas that are ignored, or that have a sensitivity of their own."""

from dataclasses import replace

from PySide6.QtWidgets import QLineEdit, QRadioButton

from pcb_inspector.gui.setup.canvas import ShapeCanvas
from pcb_inspector.gui.setup.forms import NumberBox
from pcb_inspector.gui.setup.marks import MarksPanel, area_shapes, sensitivity_words
from pcb_inspector.gui.setup.page import holder
from pcb_inspector.gui.widgets.controls import Label, action, button, column, row
from pcb_inspector.gui.widgets.table import Column, Role, Table
from pcb_inspector.inspection.values import LEAST_SENSITIVITY, MOST_SENSITIVITY, Area, Polygon

_FIRST_SENSITIVITY = 1.5


class AreaPanel(MarksPanel):
    def __init__(self, canvas: ShapeCanvas) -> None:
        super().__init__(canvas)
        self._chosen: int | None = None
        columns = (
            Column(self.tr("#"), "00", numeric=True),
            Column(self.tr("Name")),
            Column(self.tr("Sensitivity"), self.tr("Ignored")),
        )
        self.table = Table(columns, self._cell)
        self.table.setAccessibleName(self.tr("Areas"))
        self.name = QLineEdit(placeholderText=self.tr("Name, such as Date code"), maxLength=60)
        self.name.setAccessibleName(self.tr("Name of the area"))
        self.ignore = QRadioButton(self.tr("Ignore"))
        self.weigh = QRadioButton(self.tr("Own sensitivity"))
        self.sensitivity = NumberBox(self.tr("Sensitivity"), 2, LEAST_SENSITIVITY, MOST_SENSITIVITY)
        self.sensitivity.setSingleStep(0.25)
        self.effect = Label(role="muted", wrap=True)
        self.remove = action(self, self.tr("Remove the area"), "Del", self._remove, "trash-can-outline")
        naming = row(self.name, button(self.remove, icon_only=True), grow=self.name)
        self._details = holder(column(naming, row(self.ignore, self.weigh, self.sensitivity)))
        tools = row(*(button(tool, wide=True) for tool in self.drawing_tools()))
        title = Label(self.tr("Areas"), "title")
        self.setLayout(column(title, tools, self.table, self._details, self.effect, grow=self.table))
        self.table.chosen.connect(self.take_picked)
        self.name.editingFinished.connect(self._apply_details)
        self.ignore.clicked.connect(self._apply_details)
        self.weigh.clicked.connect(self._apply_details)
        self.sensitivity.valueChanged.connect(self._apply_details)

    def start_afresh(self) -> None:
        self._chosen = None

    def refresh(self) -> None:
        areas = self.marks.areas
        if self._chosen is not None and self._chosen >= len(areas):
            self._chosen = None
        self.table.set_length(len(areas))
        self.table.mark(self._chosen)
        area = None if self._chosen is None else areas[self._chosen]
        self.name.setText(area.name if area else "")
        (self.weigh if area and not area.ignored else self.ignore).setChecked(True)
        self.sensitivity.show_value((area.sensitivity if area else 0) or _FIRST_SENSITIVITY)
        self.sensitivity.setEnabled(self.weigh.isChecked())
        self._details.setVisible(area is not None)
        self.remove.setEnabled(area is not None)
        self.effect.setText(self._effect_words(area))
        self.canvas.show_shapes(area_shapes(self.marks.areas), self._chosen, [self.outline_shape()])

    def take_drawn(self, points: Polygon) -> None:
        self._chosen = len(self.marks.areas)
        self._put(self._chosen, Area(points))

    def take_reshaped(self, index: int, points: Polygon) -> None:
        self._chosen = index
        self._put(index, replace(self.marks.areas[index], points=points))

    def take_picked(self, index: int | None) -> None:
        self._chosen = index
        self.refresh()

    def _effect_words(self, area: Area | None) -> str:
        if area is None:
            return self.tr(
                "Draw an area over what rightly differs from board to board, such as a date code or a label, or over "
                "a part that needs a closer look. Most boards need none."
            )
        if area.ignored:
            return self.tr("No defect is ever found in this area.")
        return self.tr("Scores here are multiplied by this. Above 1 finds fainter defects; below 1 calls less.")

    def _apply_details(self) -> None:
        if self._chosen is not None:
            sensitivity = self.sensitivity.value() if self.weigh.isChecked() else 0
            self._put(self._chosen, Area(self.marks.areas[self._chosen].points, sensitivity, self.name.text().strip()))

    def _remove(self) -> None:
        if (index := self._chosen) is not None:
            self._chosen = None
            self._put(index)

    def _put(self, index: int, *instead: Area) -> None:
        areas = self.marks.areas
        self.edited.emit(replace(self.marks, areas=(*areas[:index], *instead, *areas[index + 1 :])))

    def _cell(self, row: int, column: int, role: int) -> str | None:
        if role != Role.DisplayRole or row >= len(self.marks.areas):
            return None
        area = self.marks.areas[row]
        return (str(row + 1), area.name, sensitivity_words(area))[column]
