"""The operator's word on the shown board: real or false, another kind, a missed defect, undo."""

from collections import deque
from collections.abc import Callable
from functools import partial
from itertools import chain

from PySide6.QtCore import QEvent, QPoint, Qt, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from pcb_inspector.gui.inspect.run import Run
from pcb_inspector.gui.inspect.scanner import Scanner
from pcb_inspector.gui.inspect.state import Board
from pcb_inspector.gui.widgets.controls import Label, action, button, column, row
from pcb_inspector.gui.widgets.job import Job
from pcb_inspector.gui.words import kind_words
from pcb_inspector.inspection.values import Box, Kind, Verdict
from pcb_inspector.store.log import Log
from pcb_inspector.store.records import Record
from pcb_inspector.store.revisions import login_name
from pcb_inspector.store.verification import mark_missed, undo, verify_call

_STEPS_REMEMBERED = 100  # for undoing across boards


class Verifier(QWidget):
    """An answer moves on to the next call at once, and shows in the lists when the log has it."""

    changed = Signal()  # `chosen`, or whether `missed` is checked
    saved = Signal(Record)

    def __init__(self, run: Run, scanner: Scanner, who: Callable[[], str], *, marking: bool = True) -> None:
        """`marking` is whether there is a picture on which a missed defect can be pointed out."""
        super().__init__()
        self.chosen: int | None = None  # the place of the call that the keys answer
        self.job = Job(self)
        self._run, self._scanner, self._who = run, scanner, who
        self._board: Board | None = None
        self._unsaved: list[tuple[Board, int]] = []
        self._steps: deque[Board] = deque(maxlen=_STEPS_REMEMBERED)
        self.fault = Label(role="fault", wrap=True)
        self.real = action(self, self.tr("Real defect"), "R", lambda: self._answer(real=True))
        self.false = action(self, self.tr("False call"), "X", lambda: self._answer(real=False))
        self.kind = action(self, self.tr("Real, of another kind…"), "K", self._correct_kind)
        self.missed = action(self, self.tr("Mark a missed defect"), "M", self._start_marking)
        self.undo = action(self, self.tr("Undo"), "U; Ctrl+Z", self._undo)
        self.missed.setCheckable(True)
        faces = {
            self.real: self.tr("Real  (R)"),
            self.false: self.tr("False  (X)"),
            self.kind: self.tr("Kind  (K)"),
            self.missed: self.tr("Missed  (M)"),
            self.undo: self.tr("Undo  (U)"),
        }
        for command, face in faces.items():
            command.setIconText(face)
            command.setAutoRepeat(False)  # a key that is held down must not answer calls that nobody has seen
        answers = row(button(self.real, "large", wide=True), button(self.false, "large", wide=True))
        self.missed.setVisible(marking)
        others = row(*(button(each, wide=True) for each in (self.kind, self.missed, self.undo) if each.isVisible()))
        self.setLayout(column(self.fault, answers, others))
        self.fault.hide()
        self.job.failed.connect(self._show_failure)
        run.changed.connect(self._follow_run)
        self._follow_run()

    def choose(self, place: int | None) -> None:
        self.chosen = place
        self._offer()
        self.changed.emit()

    def choose_open_call(self) -> None:
        self.choose(self._open_call())

    def mark_missed(self, golden_box: Box) -> None:
        if board := self._board:
            self.missed.setChecked(False)
            self.changed.emit()
            self._ask_kind(lambda kind: self._step(board, mark_missed, golden_box, kind))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.EnabledChange:
            self._offer()  # or the menu would still answer

    def _follow_run(self) -> None:
        if self._run.shown is not self._board:
            self._board = self._run.shown
            self.missed.setChecked(False)
            self.choose_open_call()
        self._offer()

    def _offer(self) -> None:
        board = self._board if self.isEnabled() else None
        recorded = board is not None and self.chosen is not None and self.chosen < len(board.inspection.calls)
        for command in (self.real, self.false, self.kind):
            command.setEnabled(recorded)  # a preview's further calls are in no record
        self.missed.setEnabled(board is not None and board.inspection.verdict is not Verdict.ERROR)
        self.undo.setEnabled(self.isEnabled() and self._to_undo() is not None)

    def _open_call(self, start: int = 0) -> int | None:
        """The first call from here on that has no answer, going round."""
        if self._board is None:
            return None
        record, count = self._run.records.get(self._board), len(self._board.inspection.calls)
        for place in chain(range(start, count), range(start)):
            if (self._board, place) not in self._unsaved and (record is None or record.calls[place].real is None):
                return place
        return None

    def _answer(self, *, real: bool) -> None:
        if self._board and self.chosen is not None and not self._run.just_appeared:
            self._answer_call(self._board, self.chosen, None, real=real)

    def _correct_kind(self) -> None:
        if self._board and self.chosen is not None and not self._run.just_appeared:
            self._run.pin(self._board)
            self._ask_kind(partial(self._answer_call, self._board, self.chosen, real=True))

    def _answer_call(self, board: Board, place: int, kind: Kind | None, *, real: bool) -> None:
        self._unsaved.append((board, place))
        self._step(board, partial(verify_call, real=real, kind=kind), place + 1)
        if board is self._board:
            self._run.pin(board)
            self.choose(self._open_call(place))
            # Never on to another NG by itself, whose first call would get a key that was pressed once too often.
            if self.chosen is None and not self._run.unseen:
                self._run.release()

    def _start_marking(self) -> None:
        self._run.pin(self._board)
        self.changed.emit()

    def _ask_kind(self, then: Callable[[Kind], None]) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for number, kind in enumerate(Kind, start=1):
            choice = QAction(kind_words(kind), menu, shortcut=QKeySequence(str(number)))
            choice.setShortcutVisibleInContextMenu(True)
            choice.triggered.connect(menu.close)
            choice.triggered.connect(lambda _=False, kind=kind: then(kind))
            menu.addAction(choice)
        menu.installEventFilter(self._scanner)
        menu.popup(self.mapToGlobal(QPoint()))

    def _to_undo(self) -> Board | None:
        """The shown board if anything stands on it, or else the one that was answered last."""
        record = self._run.records.get(self._board) if self._board else None
        if self._board in self._steps or (record and record.verified_at):
            return self._board
        return next((board for board in reversed(self._steps) if board in self._run.boards), None)

    def _undo(self) -> None:
        if board := self._to_undo():
            if board in self._steps:
                self._steps.reverse()
                self._steps.remove(board)
                self._steps.reverse()
            self._run.pin(board)
            self._write(board, undo, reopen=True)

    def _step(self, board: Board, write: Callable[..., Record], *values: object) -> None:
        self._steps.append(board)
        self._write(board, write, *values)

    def _write(self, board: Board, write: Callable[..., Record], *values: object, reopen: bool = False) -> None:
        who = self._who() or login_name()

        def work(_: object) -> Record:
            with Log() as log:
                return write(log, board.record_id, *values, who=who)

        self.job.enqueue(work, partial(self._show_saved, board, reopen))

    def _show_saved(self, board: Board, reopen: bool, record: Record) -> None:
        self._unsaved = [(its, at) for its, at in self._unsaved if its is not board or record.calls[at].real is None]
        if not self.job.busy:
            self._unsaved = []
        self._run.note(board, record)
        self.saved.emit(record)
        if not record.unverified:
            self.fault.hide()
        if reopen and board is self._board:
            self.choose_open_call()

    def _show_failure(self, reason: str) -> None:
        self.fault.setText(self.tr("Not saved: {0}").format(reason))
        self.fault.show()
        self._unsaved = []
        self.choose_open_call()
