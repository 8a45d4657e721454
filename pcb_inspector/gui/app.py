"""Opens the window, or says in a dialog why it cannot."""

import logging
import os
import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

with suppress(Exception):  # it fails again further down, where a dialog can say so
    import pcb_inspector.autoencoder.runtime  # noqa: F401 (before Qt: on Windows its DLLs can fail to load afterwards)

from PySide6.QtCore import QLibraryInfo, QLocale, QTimer, QtMsgType, QTranslator, qInstallMessageHandler
from PySide6.QtWidgets import QApplication, QWidget

from pcb_inspector.errors import InspectorError
from pcb_inspector.gui.error_dialog import ErrorDialog
from pcb_inspector.paths import RESOURCES, data_folder

if TYPE_CHECKING:
    from pcb_inspector.autoencoder.runtime import Device

_QT_LEVELS = {QtMsgType.QtDebugMsg: logging.DEBUG, QtMsgType.QtInfoMsg: logging.INFO}

_logger = logging.getLogger(__name__)
_qts_logger = logging.getLogger("pcb_inspector.qt")


def main(recipe: str | None = None, folder: Path | None = None, demo: bool = False, device: "Device" = "auto") -> int:
    """Returns the exit status once the window is closed. Main thread only."""
    if not has_display():  # Qt would abort the process
        raise InspectorError("there is no display to open the window on; `pcb-inspector inspect` needs none")
    qInstallMessageHandler(lambda kind, _, text: _qts_logger.log(_QT_LEVELS.get(kind, logging.WARNING), "%s", text))
    application = QApplication(["pcb-inspector"])
    try:
        install_translators(application, QLocale())
        return _run(application, recipe, folder, demo, device)
    except Exception as error:
        _logger.info("the window cannot open", exc_info=error)  # now, since the dialog refers to it
        dialog = ErrorDialog()
        dialog.add_failed_start(error)
        _close_on_interrupt(dialog)
        dialog.exec()
        raise
    finally:
        qInstallMessageHandler(None)  # Qt outlives Python


def has_display() -> bool:
    return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")))


def _run(application: QApplication, recipe: str | None, folder: Path | None, demo: bool, device: "Device") -> int:
    # Not at the top, so that a library that fails to load gets the dialog too.
    from pcb_inspector.gui.main_window import MainWindow
    from pcb_inspector.gui.safety_net import SafetyNet
    from pcb_inspector.gui.theme import apply_theme

    apply_theme(application)
    window = MainWindow(device)
    with SafetyNet(window).catching():
        try:
            window.inspect.open(recipe, folder, demo=demo)
            window.showMaximized()
            _close_on_interrupt(window)
            return application.exec()
        finally:
            window.close()


def install_translators(application: QApplication, locale: QLocale) -> list[QTranslator]:
    """Ours, from the data folder or else the shipped ones, and with it Qt's own for its buttons and dialogs."""
    ours, qts = QTranslator(application), QTranslator(application)
    folders = (data_folder() / "translations", RESOURCES / "translations")
    if not any(ours.load(locale, "pcb-inspector", "_", str(folder)) for folder in folders):
        return []  # all in English rather than in two languages
    qts.load(locale, "qtbase", "_", QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath))
    application.installTranslator(qts)
    application.installTranslator(ours)
    return [ours, qts]


def _close_on_interrupt(window: QWidget) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: QTimer.singleShot(0, window.close))
    # Python handles a signal only while it runs, and an idle Qt loop never lets it.
    heartbeat = QTimer(window)
    heartbeat.timeout.connect(lambda: None)
    heartbeat.start(250)
