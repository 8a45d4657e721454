"""Keeps the comparison on one board's pictures, or says why there are none."""

from functools import partial

from PySide6.QtCore import QObject

from pcb_inspector.gui import theme
from pcb_inspector.gui.review.comparison import Comparison
from pcb_inspector.gui.review.looking import Look, Looker
from pcb_inspector.gui.review.shared_inspector import SharedInspector
from pcb_inspector.gui.widgets.job import Job
from pcb_inspector.gui.words import sentence
from pcb_inspector.store.reviews import Board


class BoardPictures(QObject):
    """GUI thread only."""

    def __init__(self, comparison: Comparison) -> None:
        super().__init__(comparison)
        self.job = Job(self)
        self._comparison = comparison
        self._looker = Looker(None)
        self._wanted: tuple[object, ...] | None = None
        self.job.delivered.connect(self._show)
        self.job.failed.connect(self._say_why_not)

    def use(self, inspector: SharedInspector | None) -> None:
        if inspector is not self._looker.inspector:
            self._looker, self._wanted = Looker(inspector), None

    def follow(self, board: Board | None, likely_next: Board | None) -> None:
        wanted = (self._looker, board.path, board.stamp, board.result) if board else None
        if wanted == self._wanted:
            return
        self._wanted = wanted
        self.job.cancel()
        if board:
            self._comparison.show_look(Look())
            self.job.start(partial(self._looker.show, wanted, board, likely_next))

    def _show(self, answer: tuple[object, Look]) -> None:
        wanted, look = answer
        if wanted == self._wanted and look.fault:
            self._say_why_not(look.fault)
        elif wanted == self._wanted:
            self._comparison.show_look(look)

    def _say_why_not(self, reason: str) -> None:
        symbol = theme.icon("image-broken-variant", theme.MUTED)
        self._comparison.message.say(symbol, self.tr("There is no picture to show"), sentence(reason))
        self._comparison.show_message()
