"""One board as a recipe would judge it: its pictures, its calls, and those that the minimum size hides."""

from dataclasses import replace

from PySide6.QtWidgets import QWidget

from pcb_inspector.autoencoder.runtime import Device
from pcb_inspector.gui import theme
from pcb_inspector.gui.setup.judge import Judge, Origin, rejudged, sizes_alike
from pcb_inspector.gui.setup.shapes import Shape, ShapeLayer, rectangle
from pcb_inspector.gui.widgets.controls import ShortenedLabel, column
from pcb_inspector.gui.widgets.exhibit import Exhibit
from pcb_inspector.gui.widgets.job import Job
from pcb_inspector.gui.widgets.table import Column, Role, Table
from pcb_inspector.gui.widgets.viewer import Viewer
from pcb_inspector.gui.words import kind_words, score_words, sentence, size_words
from pcb_inspector.inspection.values import Call, Inspection, Verdict
from pcb_inspector.store.recipes import Recipe

_HIDDEN_GAP_PX = 6


class BoardPanel(QWidget):
    def __init__(self, device: Device, empty_title: str, empty_text: str) -> None:
        super().__init__()
        self.inspection: Inspection | None = None
        self.origin: Origin | None = None
        self.job = Job(self)
        self.title = ShortenedLabel(role="strong")
        self.viewer = Viewer()
        columns = (
            Column(self.tr("Call"), self.tr("Hidden")),
            Column(self.tr("Kind")),
            Column(self.tr("Score"), "00.00", numeric=True),
            Column(self.tr("Size"), "00.00 x 00.00 mm", numeric=True),
        )
        self.calls = Table(columns, self._cell)
        self.calls.setAccessibleName(self.tr("Calls"))
        self.calls.setMaximumHeight(120)
        self._judge = Judge(device)
        self._empty_words = (empty_title, empty_text)
        self._recipe: Recipe | None = None
        self._listed: tuple[Call, ...] = ()
        self._hidden = ShapeLayer()
        self._hidden.setZValue(10)
        self.viewer.view.plane.addItem(self._hidden, ignoreBounds=True)
        self.setLayout(column(self.viewer, self.title, self.calls, grow=self.viewer))
        self.calls.chosen.connect(self._zoom_to_call)
        self.job.failed.connect(self._show_problem)
        self.clear()

    def clear(self) -> None:
        self.job.cancel()
        self.origin = None
        self.title.set_text("")
        self.viewer.message.say(theme.icon("board", theme.MUTED), *self._empty_words)
        self.viewer.set_pictures(None)
        self._show(None)

    def open(self, origin: Origin, name: str, recipe: Recipe) -> None:
        self.clear()
        self.origin, self._recipe = origin, recipe
        self.title.set_text(name)
        self.viewer.message.say(theme.icon("board", theme.MUTED), self.tr("Opening the board…"))
        self.job.start(lambda _: _shown(self._judge.inspect(origin, recipe)), self._arrive)

    def follow(self, recipe: Recipe) -> None:
        """A new threshold or minimum size shows at once."""
        before, self._recipe = self._recipe, recipe
        if self.origin is not None and before and not sizes_alike(before, recipe):
            self.open(self.origin, self.title.text(), recipe)
        elif self.inspection:
            self._show(rejudged(self.inspection, recipe))

    def _arrive(self, answer: tuple[Inspection, Exhibit | None]) -> None:
        inspection, pictures = answer
        if inspection.verdict is Verdict.ERROR:
            self._show_problem(inspection.reason or "")
        elif self._recipe:
            self.viewer.set_pictures(pictures)
            self._show(rejudged(inspection, self._recipe))
            self.viewer.view.fit()

    def _show_problem(self, reason: str) -> None:
        symbol = theme.verdict_icon(Verdict.ERROR)
        self.viewer.message.say(symbol, self.tr("This board was not inspected"), sentence(reason))

    def _show(self, inspection: Inspection | None) -> None:
        self.inspection = inspection
        calls, hidden = (inspection.calls, inspection.hidden) if inspection else ((), ())
        if self._listed != (*calls, *hidden):
            self.calls.mark(None)
        self._listed = (*calls, *hidden)
        self.calls.set_length(len(self._listed))
        self.viewer.view.markers.set_calls(calls, self.calls.marked(), preview=False)
        self._hidden.set_shapes([self._hidden_shape(call) for call in hidden])
        if inspection:
            self.viewer.view.set_heat_threshold(inspection.threshold)

    def _hidden_shape(self, call: Call) -> Shape:
        (left, top, right, bottom), gap = call.golden_box, _HIDDEN_GAP_PX
        return Shape(rectangle((left - gap, top - gap), (right + gap, bottom + gap)), theme.WARNING, self.tr("Hidden"))

    def _zoom_to_call(self, index: int) -> None:
        self.viewer.view.zoom_to(self._listed[index].golden_box)
        self._show(self.inspection)

    def _cell(self, row: int, column: int, role: int) -> str | None:
        if role != Role.DisplayRole or self.inspection is None or row >= len(self._listed):
            return None
        call = self._listed[row]
        number = str(row + 1) if row < len(self.inspection.calls) else self.tr("Hidden")
        return (number, kind_words(call.kind), score_words(call.score), size_words(call))[column]


def _shown(inspection: Inspection) -> tuple[Inspection, Exhibit | None]:
    return replace(inspection, pictures=None), Exhibit.of(inspection.pictures) if inspection.pictures else None
