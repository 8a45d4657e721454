"""The doctor's check of the window. It shows nothing. Qt may abort the process."""

import ctypes
import os
import sys
from collections.abc import Iterator
from importlib import import_module

from PySide6.QtCore import QLibraryInfo, qVersion
from PySide6.QtWidgets import QApplication

from pcb_inspector.care.findings import Finding, sound
from pcb_inspector.gui.app import has_display


def check_window(_: str) -> Iterator[Finding]:
    if sys.platform == "linux" and not any(map(os.environ.get, ("WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        # The loader names the library that is missing. Qt would blame the same one whichever it is.
        ctypes.CDLL(f"{QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath)}/platforms/libqxcb.so")
    import_module("pcb_inspector.gui.safety_net")  # and with it all that the window needs at its start
    if not has_display():
        yield sound(f"Qt {qVersion()} loads; there is no display here to try it on")
        return
    from pcb_inspector.gui.theme import apply_theme

    application = QApplication(["pcb-inspector"])
    apply_theme(application)
    yield sound(f"Qt {qVersion()} starts on {application.platformName()}")
