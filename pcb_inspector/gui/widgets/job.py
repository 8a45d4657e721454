"""Slow work off the GUI thread, with progress and cancel."""

import logging
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QProgressBar, QWidget

from pcb_inspector.errors import InspectorError
from pcb_inspector.gui.widgets.controls import ShortenedLabel, action, button, column, row
from pcb_inspector.paths import as_text

Result = TypeVar("Result")

_REPORT_EVERY_S = 0.05
_STEPS = 1000

_logger = logging.getLogger(__name__)


class Cancelled(BaseException):
    """Unwinds cancelled work. Not an Exception, so that nothing on its way takes it for a failure."""


class Progress:
    """The work's line to the window."""

    def __init__(self, job: "Job", *, cancellable: bool) -> None:
        self.cancellable = cancellable
        self.cancelled = False
        self._job = job
        self._last = (0.0, "")

    def __call__(self, done: int, total: int, text: str = "") -> None:
        """Raises Cancelled once the work is no longer wanted. A total of 0 means that there is no telling."""
        if self.cancelled:
            raise Cancelled
        now = time.monotonic()
        if now - self._last[0] >= _REPORT_EVERY_S or text != self._last[1] or done == total:
            self._last = (now, text)
            self._job.arrived.emit(partial(self._show, done, total, text))

    def of_stage(self, stage: str, share: float) -> None:
        """The same, as teaching, learning, replaying and reports tell their progress."""
        self(round(share * _STEPS), _STEPS, stage)

    def deliver(self, part: object) -> None:
        """Hands a part of the result to the job's `delivered` signal, even if the work is cancelled later."""
        self._job.arrived.emit(partial(self._job.delivered.emit, part))

    def _show(self, done: int, total: int, text: str) -> None:
        if not self.cancelled:
            self._job.progressed.emit(done, total, text)


class Job(QObject):
    """Runs functions one after another on one thread of its own. GUI thread only; call `finish` before it goes."""

    progressed = Signal(int, int, str)
    delivered = Signal(object)
    failed = Signal(str)  # a message that is fit to show
    busy_changed = Signal(bool)
    arrived = Signal(object)  # a function for the GUI thread to call

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="job")
        self._open: list[Progress] = []
        self._finished = False
        self.arrived.connect(self._call, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        """True until the last piece of work has really ended, even if it was cancelled."""
        return bool(self._open)

    def start(self, work: Callable[[Progress], Result], then: Callable[[Result], object] | None = None) -> None:
        """Cancels what was started before. `then` gets the result on the GUI thread, unless it is cancelled too."""
        self.cancel()
        self._submit(work, then, cancellable=True)

    def enqueue(self, work: Callable[[Progress], Result], then: Callable[[Result], object] | None = None) -> None:
        """For writes: they keep their order, and neither `cancel` nor `finish` drops them."""
        self._submit(work, then, cancellable=False)

    def cancel(self) -> None:
        for progress in self._open:
            progress.cancelled = progress.cancellable

    def finish(self) -> None:
        """Cancels, and returns once the thread has ended. Nothing is delivered afterwards."""
        self.cancel()
        self._finished = True
        self._thread.shutdown()

    def _submit(
        self, work: Callable[[Progress], Result], then: Callable[[Result], object] | None, *, cancellable: bool
    ) -> None:
        if self._finished:
            return
        progress = Progress(self, cancellable=cancellable)
        self._open.append(progress)
        if len(self._open) == 1:
            self.busy_changed.emit(True)
        self._thread.submit(self._run, work, then, progress)

    def _run(
        self, work: Callable[[Progress], Result], then: Callable[[Result], object] | None, progress: Progress
    ) -> None:
        outcome: Callable[[], object] | None = None
        try:
            if not progress.cancelled:
                result = work(progress)
                outcome = partial(then, result) if then else None
        except Cancelled:
            pass
        except Exception as error:  # whatever it was, the user must hear of it
            outcome = partial(self.failed.emit, explained(error))
        self.arrived.emit(partial(self._end, progress, outcome))

    def _call(self, function: Callable[[], object]) -> None:
        if not self._finished:
            function()

    def _end(self, progress: Progress, outcome: Callable[[], object] | None) -> None:
        self._open.remove(progress)
        if not self._open:
            self.busy_changed.emit(False)
        if outcome and not progress.cancelled:
            outcome()


class JobBar(QWidget):
    """A job's progress and its Cancel button. Hidden while the job is idle."""

    def __init__(self, job: Job) -> None:
        super().__init__()
        self.text = ShortenedLabel(role="muted")
        self.bar = QProgressBar(textVisible=False)
        self.cancel = action(self, self.tr("Cancel"), "", job.cancel, "close")
        state = column(self.text, self.bar)
        state.setSpacing(2)
        self.setLayout(row(state, button(self.cancel), grow=state))
        self.hide()
        job.busy_changed.connect(self._show_busy)
        job.progressed.connect(self._show_progress)

    def _show_busy(self, busy: bool) -> None:
        self._show_progress(0, 0, "")
        self.setVisible(busy)

    def _show_progress(self, done: int, total: int, text: str) -> None:
        self.bar.setRange(0, total)
        self.bar.setValue(done)
        self.text.set_text(text or (self.tr("{0} of {1}").format(done, total) if total else self.tr("Working…")))


def explained(error: Exception) -> str:
    """The message for the user. What no user can mend is also logged, with its traceback."""
    if isinstance(error, InspectorError):
        return as_text(str(error))
    _logger.error("unexpected failure behind the window", exc_info=error)
    return as_text(f"{type(error).__name__}: {error}")
