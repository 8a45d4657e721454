"""Catches what nothing else has, on any thread. Qt would go on as if nothing had happened. It also logs faults."""

import logging
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QApplication

from pcb_inspector.diagnostics import summary_of
from pcb_inspector.gui.error_dialog import ErrorDialog
from pcb_inspector.gui.inspect.state import Status
from pcb_inspector.gui.main_window import MainWindow
from pcb_inspector.paths import as_text

_WATCH_MS = 500

_logger = logging.getLogger(__name__)


class SafetyNet(QObject):
    """An error that nobody caught stops the run, since the screen may no longer follow it.

    One that the window's own threads have dealt with, and logged as an error, only gets the dialog.
    """

    arrived = Signal(object, bool)  # the error, and whether nobody caught it

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self.dialog = ErrorDialog(window)
        self._window, self._desk = window, window.inspect
        self._status = Status()  # not the workspace's, whose slot may be what fails
        self._halted = False
        self._told: set[tuple[object, ...]] = set()  # since the run was last started
        self.arrived.connect(self._handle, Qt.ConnectionType.QueuedConnection)
        self._desk.worker.status_changed.connect(self._follow)
        self._links: dict[str, str | None] = {}  # each one's last fault
        watch = QTimer(self, interval=_WATCH_MS)
        watch.timeout.connect(self._log_links)
        watch.start()

    @contextmanager
    def catching(self) -> Iterator[None]:
        with ExitStack() as undo:
            undo.callback(setattr, sys, "excepthook", sys.excepthook)
            undo.callback(setattr, threading, "excepthook", threading.excepthook)
            sys.excepthook = lambda _, error, __: self._catch(error)
            threading.excepthook = lambda death: self._catch(death.exc_value or death.exc_type())
            windows_logger = logging.getLogger(__package__)
            windows_logger.addHandler(listener := _Listener(self))
            undo.callback(windows_logger.removeHandler, listener)
            yield

    def _catch(self, error: BaseException) -> None:
        _logger.critical("unexpected error: %s", summary_of(error), exc_info=error)

    def _handle(self, error: BaseException, uncaught: bool) -> None:
        if uncaught:
            self._halt(error)
        places = [(frame.f_code, line) for frame, line in traceback.walk_tb(error.__traceback__)]
        signature = (type(error), *places[-1:])
        if signature not in self._told:
            self._told.add(signature)
            self._tell(error)
        if uncaught:
            self._desk.verdict.banner.clear()

    def _halt(self, error: BaseException) -> None:
        if self._halted:
            return  # stopping redraws the window, which may fail again
        self._halted = True
        self._desk.worker.stop_run()
        if self._status.production:
            self._status.production.stop()  # also if it is the worker that has died
        notice = self.tr("Stopped by an unexpected error: {0}").format(as_text(summary_of(error)))
        self._window.halt_notice.set_text(notice)
        self._window.halt_notice.show()
        self._desk.run.expect()

    def _tell(self, error: BaseException) -> None:
        stopped = self.tr("Inspection has stopped. Inspect the board at hand again; all recorded boards are safe.")
        advice = self.tr("If it happens again, restart the program and send the details with a fault report.")
        first = stopped if self._halted else self.tr("The task in hand has failed.")
        self.dialog.add(error, f"{first} {advice}")
        if not self.dialog.isVisible():
            self.dialog.setModal(QApplication.activeModalWidget() is not None)  # which would take its clicks
            self.dialog.show()

    def _follow(self, status: Status) -> None:
        before, self._status = self._status, status
        if status.fault and status.fault != before.fault:
            _logger.info("stopped: %s", status.fault)
        if status.running and not before.running:
            self._halted = False
            self._told.clear()
            self._window.halt_notice.hide()
        elif self._halted:
            self._desk.run.expect()  # the boards that were in hand have come meanwhile
            self._desk.verdict.banner.clear()

    def _log_links(self) -> None:
        if self._status.production:
            line = self._status.production.state
            for name, link in (("source", line.source), ("PLC", line.plc), ("MES", line.mes)):
                if link and link.fault != self._links.get(name):
                    self._links[name] = link.fault
                    _logger.info("%s: %s", name, link.fault or "no fault any more")


class _Listener(logging.Handler):
    def __init__(self, net: SafetyNet) -> None:
        super().__init__(logging.ERROR)
        self._net = net

    def emit(self, record: logging.LogRecord) -> None:
        if record.exc_info:
            self._net.arrived.emit(record.exc_info[1], record.levelno == logging.CRITICAL)
