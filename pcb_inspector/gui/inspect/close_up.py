"""One call, enlarged, beside the same place on the golden board."""

from PySide6.QtWidgets import QWidget

from pcb_inspector.gui.widgets.board_view import BoardView
from pcb_inspector.gui.widgets.controls import ShortenedLabel, column, row
from pcb_inspector.gui.widgets.exhibit import Exhibit
from pcb_inspector.gui.words import kind_words, score_words, size_words
from pcb_inspector.inspection.values import Call


class CloseUp(QWidget):
    """It has no heatmap, and its frames stand clear of the call, so that nothing hides what is to be judged."""

    def __init__(self) -> None:
        super().__init__()
        self.title = ShortenedLabel(role="strong")
        self.board = BoardView(self.tr("This board"))
        self.golden = BoardView(self.tr("Golden"))
        self.board.link(self.golden)
        self._shown: tuple[Exhibit, Call] | None = None
        pair = row(self.board, self.golden)
        for place in (0, 1):
            pair.setStretch(place, 1)
        self.setLayout(column(self.title, pair, grow=pair))

    def show_call(self, pictures: Exhibit, calls: tuple[Call, ...], place: int) -> None:
        call = calls[place]
        title = self.tr("Call {0} of {1} · {2} · {3} · score {4}")
        self.title.set_text(
            title.format(place + 1, len(calls), kind_words(call.kind), size_words(call), score_words(call.score))
        )
        if (pictures, call) != self._shown:  # otherwise the user's own zoom stays
            self._shown = (pictures, call)
            for view, picture in ((self.board, pictures.board), (self.golden, pictures.golden)):
                view.set_picture(picture)
                view.markers.set_calls((call,), 0, preview=False, first_number=place + 1)
            self.board.zoom_to(call.golden_box, context_px=24)

    def clear(self) -> None:
        self._shown = None
        self.board.set_picture(None)
        self.golden.set_picture(None)
