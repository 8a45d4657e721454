"""The board view with its controls, or a message where there is no picture."""

from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QStackedWidget, QWidget

from pcb_inspector.gui.widgets.board_view import BoardView
from pcb_inspector.gui.widgets.controls import STRETCH, action, button, column, row, switch
from pcb_inspector.gui.widgets.exhibit import Exhibit
from pcb_inspector.gui.widgets.message_page import MessagePage


class Viewer(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.pictures: Exhibit | None = None
        self.view = BoardView()
        self.message = MessagePage()
        self._pages = QStackedWidget()
        self._pages.addWidget(self.message)
        self._pages.addWidget(self.view)
        self.board = switch(self, self.tr("Board"), "1", self._show_layers, on=True)
        self.golden = switch(self, self.tr("Golden"), "2", self._show_layers, on=False)
        self.restored = switch(self, self.tr("Restored"), "3", self._show_layers, on=False)
        self.heatmap = switch(self, self.tr("Heatmap"), "H", self._show_layers, on=True)
        self.zoom_out = action(self, self.tr("Zoom out"), "-", self.view.zoom_out, "zoom_out")
        self.zoom_in = action(self, self.tr("Zoom in"), "+; =", self.view.zoom_in, "zoom_in")
        self.fit = action(self, self.tr("Fit the board"), "F", self.view.fit, "fit")
        one_of = QActionGroup(self)
        choices = row(*(button(one_of.addAction(choice)) for choice in (self.board, self.golden, self.restored)))
        self._zooms = [button(zoom, icon_only=True) for zoom in (self.zoom_out, self.zoom_in, self.fit)]
        zooms = row(*self._zooms)
        for group in (choices, zooms):
            group.setSpacing(2)
        self.setLayout(column(row(choices, button(self.heatmap), STRETCH, zooms), self._pages, grow=self._pages))

    def set_compact(self, compact: bool) -> None:
        """The wheel, the keys and the menu still zoom."""
        for zoom in self._zooms:
            zoom.setVisible(not compact)
        self.message.set_compact(compact)

    def set_pictures(self, pictures: Exhibit | None) -> None:
        """None shows `message` instead."""
        if pictures is not self.pictures:
            self.pictures = pictures
            self._show_layers()
            self.view.set_defect_map(pictures.defect_map if pictures else None)
            self._pages.setCurrentWidget(self.view if pictures else self.message)

    def _show_layers(self) -> None:
        if self.pictures is None:
            self.view.set_picture(None)
        elif self.golden.isChecked():
            self.view.set_picture(self.pictures.golden)
        elif self.restored.isChecked():
            self.view.set_picture(self.pictures.restored)
        else:
            self.view.set_picture(self.pictures.board)
        self.view.heat.setVisible(self.heatmap.isChecked())
