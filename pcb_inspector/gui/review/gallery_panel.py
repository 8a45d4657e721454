"""The gallery under its filters."""

from functools import partial

from PySide6.QtWidgets import QWidget

from pcb_inspector.gui import theme
from pcb_inspector.gui.review.filters import Filters
from pcb_inspector.gui.review.gallery import Gallery
from pcb_inspector.gui.review.judging import Judged
from pcb_inspector.gui.widgets.controls import Label, action, column
from pcb_inspector.gui.widgets.message_page import MessagePage


class GalleryPanel(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.filters = Filters()
        self.gallery = Gallery()
        self.count = Label(role="muted")
        self.nothing = MessagePage()
        symbol = theme.icon("filter-outline", theme.MUTED)
        self.nothing.say(symbol, self.tr("No board fits the filters"), "", (self.filters.show_all,))
        self.previous_board = action(self, self.tr("Previous board"), "PgUp", partial(self.gallery.step, -1))
        self.next_board = action(self, self.tr("Next board"), "PgDown; Space", partial(self.gallery.step, 1))
        # The message lies over the gallery instead of replacing it, so that the gallery keeps the focus.
        self.gallery.setLayout(column(self.nothing))
        self.setLayout(column(self.filters, self.gallery, self.count, grow=self.gallery))

    def show_boards(self, boards: list[Judged], threshold: float) -> None:
        shown = self.filters.apply(boards, threshold)
        self.gallery.show_boards(shown, threshold)
        self.nothing.setVisible(not shown)
        self.count.setText(self.tr("Boards shown: {0} of {1}").format(len(shown), len(boards)))
