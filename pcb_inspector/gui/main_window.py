"""The frame round a workspace: menus, status line, closing."""

from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QMainWindow

from pcb_inspector.autoencoder.runtime import Device
from pcb_inspector.gui.inspect.workspace import InspectWorkspace
from pcb_inspector.gui.widgets.controls import ShortenedLabel, action


class MainWindow(QMainWindow):
    """GUI thread only. Close it before it is destroyed."""

    def __init__(self, device: Device = "auto") -> None:
        super().__init__()
        self.setWindowTitle(self.tr("PCB Inspector"))
        self.inspect = InspectWorkspace(device)
        self.setCentralWidget(self.inspect)
        self.status_line = ShortenedLabel(role="muted")
        self.status_line.setContentsMargins(8, 0, 8, 2)
        self.statusBar().addWidget(self.status_line, 1)
        self.inspect.status_line_changed.connect(self.status_line.set_text)
        menus = self.inspect.menus()
        next(iter(menus.values())).append((action(self, self.tr("Quit"), "Ctrl+Q", self.close),))
        for title, groups in menus.items():
            menu = self.menuBar().addMenu(title)
            for group in groups:
                menu.addActions(group)
                menu.addSeparator()
        self.resize(1366, 768)
        self.inspect.viewer.setFocus()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.hide()  # the board in hand may take a moment more, and the window must not seem to hang
        self.inspect.finish()
        event.accept()
