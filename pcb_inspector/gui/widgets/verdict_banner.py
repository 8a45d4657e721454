"""The recorded verdict, as word, symbol and colour, large enough to read across a room."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from pcb_inspector.gui import theme
from pcb_inspector.gui.widgets.controls import STRETCH, Label, ShortenedLabel, column, row
from pcb_inspector.gui.words import score_words
from pcb_inspector.inspection.values import Inspection, Verdict

_SYMBOL_PX = 56
_HEIGHT_PX, _COMPACT_HEIGHT_PX = 146, 104
_COMPACT_SCALE = 0.6
_WORD_PX = {Verdict.OK: 72, Verdict.NG: 72, Verdict.ERROR: 52}


class VerdictBanner(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(_HEIGHT_PX)
        self._scale = 1.0
        self.word = Label()
        self.subject = ShortenedLabel()
        self.detail = ShortenedLabel()
        self._symbol = Label()
        self._look: tuple[Verdict | None, bool, float] = (None, False, 0)
        for line in (self.subject, self.detail):
            line.setAlignment(Qt.AlignmentFlag.AlignCenter)
        headline = row(STRETCH, self._symbol, self.word, STRETCH)
        layout = column(headline, self.subject, self.detail, grow=headline, margin_px=8)
        layout.setSpacing(2)
        self.setLayout(layout)
        self.clear()

    def set_compact(self, compact: bool) -> None:
        self.setFixedHeight(_COMPACT_HEIGHT_PX if compact else _HEIGHT_PX)
        self._scale = _COMPACT_SCALE if compact else 1
        self._set_look(self._look[0], filled=self._look[1])

    def clear(self) -> None:
        self.subject.set_text("")
        self.detail.set_text("")
        self._set_look(None, filled=False)

    def show_verdict(self, inspection: Inspection, subject: str, *, current: bool) -> None:
        """Only a `current` verdict is filled with colour, so that an old OK cannot pass for the board at hand."""
        self.subject.set_text(subject, inspection.source)
        if inspection.score is None:
            self.detail.set_text(self.tr("Not inspected"), inspection.reason)
        else:
            detail = self.tr("Score {0} · threshold {1:.2f} · {2:.0f} ms")
            self.detail.set_text(
                detail.format(score_words(inspection.score), inspection.threshold, inspection.elapsed_ms)
            )
        self._set_look(inspection.verdict, filled=current)

    def _set_look(self, verdict: Verdict | None, *, filled: bool) -> None:
        if (verdict, filled, self._scale) == self._look:
            return  # a style sheet is slow to set
        self._look = (verdict, filled, self._scale)
        colour = theme.VERDICT_COLOURS[verdict] if verdict else theme.PANEL
        ink = theme.CANVAS if filled else colour if verdict else theme.MUTED
        self.setStyleSheet(
            f"VerdictBanner {{ background: {colour if filled else theme.PANEL}; border: 3px solid {colour};"
            f" border-radius: 6px; }} VerdictBanner > QLabel {{ color: {ink}; }}"
        )
        self.word.setText(verdict.value if verdict else self.tr("No verdict"))
        word_px = round(_WORD_PX[verdict] * self._scale) if verdict else 28
        self.word.setStyleSheet(f"font-size: {word_px}px; font-weight: bold;")
        for part in (self._symbol, self.subject, self.detail):
            part.setVisible(verdict is not None)
        if verdict:
            self._symbol.setPixmap(theme.verdict_icon(verdict, ink).pixmap(round(_SYMBOL_PX * self._scale)))
