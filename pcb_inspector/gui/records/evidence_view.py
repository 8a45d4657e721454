"""An opened record's pictures, with its calls and what people said of them."""

from dataclasses import replace

from PySide6.QtWidgets import QStackedWidget, QWidget

from pcb_inspector.gui import theme
from pcb_inspector.gui.inspect.close_up import CloseUp
from pcb_inspector.gui.records.queries import Opened
from pcb_inspector.gui.records.text_table import TextTable
from pcb_inspector.gui.widgets.board_view import BoardView
from pcb_inspector.gui.widgets.controls import Label, action, column
from pcb_inspector.gui.widgets.table import Column
from pcb_inspector.gui.widgets.viewer import Viewer
from pcb_inspector.gui.words import kind_words, score_words, sentence, size_words
from pcb_inspector.inspection.values import Call
from pcb_inspector.store.records import Record, RecordedCall

_CALLS_PX = 118


class EvidenceView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.viewer = Viewer()
        self.close_up = CloseUp()
        self.frame = BoardView(self.tr("As it was taken"))
        why = self.tr("Shown from its source file: the disk budget had no room for a copy.")
        self.uncopied = Label(why, "warning", wrap=True)
        columns = (
            Column(self.tr("#"), "00", numeric=True),
            Column(self.tr("Kind")),
            Column(self.tr("Score"), "00.00", numeric=True),
            Column(self.tr("Size"), "00.00 x 0.00 mm", numeric=True),
            Column(self.tr("Answer"), "Missed"),
        )
        self.calls = TextTable(self.tr("Calls"), columns)
        self.calls.setFixedHeight(_CALLS_PX)
        self.previous_call = action(self, self.tr("Previous call"), ",", self.calls.choose_previous)
        self.next_call = action(self, self.tr("Next call"), ".", self.calls.choose_next)
        self._called: tuple[Call, ...] = ()
        self._marked: tuple[Call, ...] = ()  # those, and the missed defects
        self._zoomed_to_call = False
        self._view = self.viewer.view
        self._pages = QStackedWidget()
        self._pages.addWidget(self.viewer)
        self._pages.addWidget(self.frame)
        self._pages.setMinimumHeight(160)  # or its hidden message would keep room from the close-up
        layout = column(self._pages, self.close_up, self.uncopied, self.calls, grow=self._pages)
        layout.setStretchFactor(self.close_up, 1)
        self.setLayout(layout)
        self.calls.chosen.connect(self._zoom_to_call)

    def show_evidence(self, opened: Opened) -> None:
        record = opened.record
        self._view = self.viewer.view if opened.frame is None else self.frame
        self._zoomed_to_call = False
        self.uncopied.setVisible(bool(record.uncopied_digest) and opened.frame is not None)
        self.viewer.message.say(theme.icon("image-off-outline", theme.MUTED), self.tr("No pictures"), self._why(opened))
        self.viewer.set_pictures(opened.pictures)
        self.viewer.view.set_heat_threshold(record.threshold)
        self.frame.set_picture(opened.frame)
        self.show_answers(record)
        self._pages.setCurrentWidget(self.viewer if opened.frame is None else self.frame)
        for view in (self.viewer.view, self.frame):
            view.fit()

    def show_answers(self, record: Record) -> None:
        rows = [self._row(call) for call in record.calls]
        for number, missed in enumerate(record.missed, start=len(rows) + 1):
            rows.append((str(number), kind_words(missed.kind), "", "", self.tr("Missed")))
        self.calls.set_rows(rows)
        as_calls = (Call(missed.box, missed.golden_box, 0, missed.kind, 0, 0, 0) for missed in record.missed)
        self._called = tuple(call.call for call in record.calls)
        self._marked = (*self._called, *as_calls)
        if self._view is self.frame:  # which is not aligned
            self._marked = tuple(replace(call, golden_box=call.box) for call in self._marked)
        self._view.markers.set_findings([call.number - 1 for call in record.calls if call.real is False], [])

    def show_chosen(self, row: int | None) -> None:
        """The call that the keys answer."""
        self.calls.mark(row)
        self._view.markers.set_calls(self._marked, row, preview=False)
        if self.viewer.pictures and row is not None and row < len(self._called):
            self.close_up.show()
            self.close_up.show_call(self.viewer.pictures, self._called, row)
        else:
            self.close_up.hide()
            self.close_up.clear()
        if self._zoomed_to_call and row is not None:
            self._view.zoom_to(self._marked[row].golden_box)

    def _row(self, call: RecordedCall) -> tuple[str, ...]:
        kind = kind_words(call.kind)
        if call.kind is not call.call.kind:
            kind = self.tr("{0}, called {1}").format(kind, kind_words(call.call.kind))
        answer = {None: "", True: self.tr("Real"), False: self.tr("False")}[call.real]
        return str(call.number), kind, score_words(call.call.score), size_words(call.call), answer

    def _why(self, opened: Opened) -> str:
        if opened.fault:
            return sentence(opened.fault)
        if opened.record.reason and opened.record.frame_size is None:
            return sentence(opened.record.reason)
        if opened.record.uncopied_digest:
            return self.tr("The disk budget had no room for a copy, and the source file has changed or gone.")
        return self.tr("They were not kept, or the retention rule has removed them. The record itself stays.")

    def _zoom_to_call(self, row: int) -> None:
        self._zoomed_to_call = True
        self.show_chosen(row)
