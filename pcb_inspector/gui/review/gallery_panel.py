"""The gallery under its filters, and the export of what it shows."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from pcb_inspector.gui import theme
from pcb_inspector.gui.review.filters import Filters
from pcb_inspector.gui.review.gallery import Gallery
from pcb_inspector.gui.review.judging import Judged
from pcb_inspector.gui.review.label_file import export_labels
from pcb_inspector.gui.widgets.controls import STRETCH, Label, action, button, column, row
from pcb_inspector.gui.widgets.job import Job
from pcb_inspector.gui.widgets.message_page import MessagePage
from pcb_inspector.gui.widgets.save_dialog import ask_file, csv_formats
from pcb_inspector.paths import as_text


class GalleryPanel(QWidget):
    saved = Signal(str)  # what to tell the user

    def __init__(self) -> None:
        super().__init__()
        self.saving = Job(self)
        self.filters = Filters()
        self.gallery = Gallery()
        self.count = Label(role="muted")
        self.nothing = MessagePage()
        symbol = theme.icon("filter-outline", theme.MUTED)
        self.nothing.say(symbol, self.tr("No board fits the filters"), "", (self.filters.show_all,))
        self.previous_board = action(self, self.tr("Previous board"), "PgUp", partial(self.gallery.step, -1))
        self.next_board = action(self, self.tr("Next board"), "PgDown; Space", partial(self.gallery.step, 1))
        self.wide = action(self, self.tr("Gallery only"), "V", self.gallery.setFocus, "view-grid-outline")
        self.wide.setCheckable(True)
        self.export = action(self, self.tr("Export the labels…"), "Ctrl+E", self._export, "export")
        self.gallery.doubleClicked.connect(lambda: self.wide.setChecked(False))
        # The message lies over the gallery instead of replacing it, so that the gallery keeps the focus.
        self.gallery.setLayout(column(self.nothing))
        foot = row(self.count, STRETCH, *(button(each, "quiet", icon_only=True) for each in (self.export, self.wide)))
        self.setLayout(column(self.filters, self.gallery, foot, grow=self.gallery))

    def show_boards(self, boards: list[Judged], threshold: float) -> None:
        shown = self.filters.apply(boards, threshold)
        self.gallery.show_boards(shown, threshold)
        self.nothing.setVisible(not shown)
        self.count.setText(self.tr("Boards shown: {0} of {1}").format(len(shown), len(boards)))
        self.export.setEnabled(bool(shown))

    def _export(self) -> None:
        boards, threshold = self.gallery.boards, self.gallery.threshold
        if answer := ask_file(self, self.tr("Export the labels"), self.tr("labels"), csv_formats()):
            out, its_format = answer
            done = self.tr("Saved {0}. Boards in it: {1}.").format(as_text(out), len(boards))
            self.saving.enqueue(
                lambda _: export_labels(boards, threshold, out, its_format.separator), lambda _: self.saved.emit(done)
            )
