"""Opens the window."""

import os
import signal
import sys
from pathlib import Path

from pcb_inspector.autoencoder.runtime import Device  # before Qt: on Windows its DLLs can fail to load afterwards
from pcb_inspector.errors import InspectorError

# isort: split

from PySide6.QtCore import QLibraryInfo, QLocale, QTimer, QTranslator
from PySide6.QtWidgets import QApplication

from pcb_inspector.gui.main_window import MainWindow
from pcb_inspector.gui.theme import apply_theme
from pcb_inspector.paths import RESOURCES, data_folder


def main(recipe: str | None = None, folder: Path | None = None, demo: bool = False, device: Device = "auto") -> int:
    """Returns the exit status once the window is closed. Main thread only."""
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        # Qt would abort the process.
        raise InspectorError("there is no display to open the window on; `pcb-inspector inspect` needs none")
    application = QApplication(["pcb-inspector"])
    apply_theme(application)
    install_translators(application, QLocale())
    window = MainWindow(device)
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


def _close_on_interrupt(window: MainWindow) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: QTimer.singleShot(0, window.close))
    # Python handles a signal only while it runs, and an idle Qt loop never lets it.
    heartbeat = QTimer(window)
    heartbeat.timeout.connect(lambda: None)
    heartbeat.start(250)
