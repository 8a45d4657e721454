"""Retakes docs/images/station.png from the real window on the demo boards: python docs/take_screenshot.py"""

import os
import tempfile
import time
from pathlib import Path

from pcb_inspector.gui.inspect.workspace import InspectWorkspace
from pcb_inspector.gui.main_window import MainWindow
from pcb_inspector.gui.theme import apply_theme

# isort: split

from PySide6.QtWidgets import QApplication

TARGET = Path(__file__).resolve().parent / "images" / "station.png"


def shows_a_late_ng(desk: InspectWorkspace) -> bool:
    """Late, so that the list of boards is well filled."""
    board = desk.run.shown
    if board is None or board.number != desk.status.done:
        return False
    return board.number > desk.status.total / 2 and bool(board.inspection.calls)


def take_screenshot() -> None:
    application = QApplication(["pcb-inspector"])
    apply_theme(application)
    window = MainWindow()
    desk = window.inspect
    try:
        window.show()
        desk.open(None, None, demo=True)
        while not shows_a_late_ng(desk):
            if desk.status.fault or desk.status.finished:
                raise SystemExit(desk.status.fault or "the second half of the demo has no NG board")
            time.sleep(0.02)
            application.processEvents()
        application.processEvents()
        if not window.grab().save(str(TARGET)):
            raise SystemExit(f"cannot write {TARGET}")
    finally:
        window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:  # the user's own recipes and log stay out of it
        os.environ["PCB_INSPECTOR_HOME"] = home
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        take_screenshot()
