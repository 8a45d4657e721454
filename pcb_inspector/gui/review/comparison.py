"""Board, golden, restoration and heatmap side by side, with one zoom."""

from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QGridLayout, QStackedWidget, QWidget

from pcb_inspector.gui.review.looking import Look
from pcb_inspector.gui.widgets.board_view import BoardView
from pcb_inspector.gui.widgets.controls import STRETCH, action, button, column, row, switch
from pcb_inspector.gui.widgets.exhibit import Drawable
from pcb_inspector.gui.widgets.message_page import MessagePage
from pcb_inspector.inspection.values import Box, Call

_UNDER_HEAT = 0.3


class Comparison(QWidget):
    def __init__(self) -> None:
        super().__init__()
        titles = (self.tr("Board"), self.tr("Golden"), self.tr("Restored"), self.tr("Heatmap"))
        self.panes = [BoardView(title) for title in titles]
        self.board, self.golden, self.restored, self.heatmap = self.panes
        self.board.link(self.golden, self.restored, self.heatmap)
        # The board has a pane of its own, so here it only gives the place, and the heat need not fade in a close-up.
        self.heatmap.picture.setOpacity(_UNDER_HEAT)
        self.heatmap.plane.sigRangeChanged.connect(lambda: self.heatmap.heat.setOpacity(1))
        self.look = Look()
        self._in_step = True  # a bare frame has a size, and so a zoom, of its own
        self.message = MessagePage()
        self.all_four = switch(self, self.tr("All four"), "0", self._arrange, on=True)
        self.alone = [switch(self, title, str(n), self._arrange, on=False) for n, title in enumerate(titles, start=1)]
        self.markers = switch(self, self.tr("Mark the calls"), "M", self._arrange, on=True)
        self.zoom_out = action(self, self.tr("Zoom out"), "-", lambda: self._leader().zoom_out(), "zoom_out")
        self.zoom_in = action(self, self.tr("Zoom in"), "+; =", lambda: self._leader().zoom_in(), "zoom_in")
        self.fit = action(self, self.tr("Fit the board"), "F", lambda: self._leader().fit(), "fit")
        self._grid = QWidget()
        grid = QGridLayout(self._grid)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(3)
        for place, pane in enumerate(self.panes):
            grid.addWidget(pane, *divmod(place, 2))
        self._pages = QStackedWidget()
        self._pages.addWidget(self.message)
        self._pages.addWidget(self._grid)
        one_of = QActionGroup(self)
        choices = row(*(button(one_of.addAction(choice)) for choice in (self.all_four, *self.alone)))
        zooms = row(*(button(zoom, icon_only=True) for zoom in (self.zoom_out, self.zoom_in, self.fit)))
        for group in (choices, zooms):
            group.setSpacing(2)
        self.setLayout(column(row(choices, STRETCH, zooms), self._pages, grow=self._pages))

    def show_message(self) -> None:
        self.show_look(Look())
        self._pages.setCurrentWidget(self.message)

    def show_look(self, look: Look) -> None:
        """An empty look blanks the panes and keeps their zoom: the last board must not stand under a new name."""
        self.look, pictures = look, look.pictures
        if pictures:
            shown: tuple[Drawable, ...] = (pictures.board, pictures.golden, pictures.restored, pictures.board)
            for pane, picture in zip(self.panes, shown, strict=True):
                pane.set_picture(picture)
        else:
            for pane in self.panes:
                pane.set_picture(look.frame if pane is self.board else None)
        self.heatmap.set_defect_map(pictures.defect_map if pictures else None)
        self._pages.setCurrentWidget(self._grid)
        self._arrange()
        if pictures and not self._in_step:
            self._leader().fit()
        self._in_step = pictures is not None or (self._in_step and look.frame is None)

    def show_calls(self, calls: tuple[Call, ...], chosen: int | None, threshold: float, *, preview: bool) -> None:
        self.heatmap.set_heat_threshold(threshold)
        for pane in (self.board, self.golden, self.restored):  # on the heatmap they would hide the heat
            pane.markers.set_calls(calls, chosen, preview=preview)

    def zoom_to(self, box: Box) -> None:
        self._leader().zoom_to(box)

    def _leader(self) -> BoardView:
        return next(pane for pane in self.panes if not pane.isHidden())

    def _arrange(self) -> None:
        bare = self.look.frame is not None
        for pane, alone in zip(self.panes, self.alone, strict=True):
            pane.setVisible(pane is self.board if bare else alone.isChecked() or self.all_four.isChecked())
            pane.markers.setVisible(self.markers.isChecked() and self.look.pictures is not None)
