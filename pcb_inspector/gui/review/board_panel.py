"""The chosen board's verdict, its label and its calls."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from pcb_inspector.gui import theme
from pcb_inspector.gui.review.judging import Disagreement, Judged
from pcb_inspector.gui.review.labeller import Labeller
from pcb_inspector.gui.review.words import LABEL_ICONS, label_words
from pcb_inspector.gui.widgets.call_list import CallList
from pcb_inspector.gui.widgets.controls import STRETCH, Label, ShortenedLabel, action, button, column, panel, row
from pcb_inspector.gui.words import score_words, sentence
from pcb_inspector.inspection.values import Call, Verdict
from pcb_inspector.paths import as_text
from pcb_inspector.store.reviews import BoardLabel

_LABEL_KEYS = {BoardLabel.GOOD: "G", BoardLabel.BAD: "B", BoardLabel.UNSURE: "U"}
_SYMBOL_PX = 26


class BoardPanel(QWidget):
    label_wanted = Signal(object)  # a BoardLabel, or None to take it away

    def __init__(self, labeller: Labeller) -> None:
        super().__init__()
        self._labeller = labeller
        self.name = ShortenedLabel(role="strong")
        self.word = Label(role="figure")
        self.score = Label(role="muted")
        self.note = Label(role="muted", wrap=True)
        self.heading = Label(role="heading")
        self.calls = CallList()
        self._symbol = Label()
        self.labels = {
            label: action(self, label_words(label), key, partial(self._want, label), LABEL_ICONS[label])
            for label, key in _LABEL_KEYS.items()
        }
        for command in self.labels.values():
            command.setCheckable(True)
            command.setAutoRepeat(False)  # a key that is held must not label boards unseen
        self.unlabel = action(self, self.tr("Remove the label"), "Del; Backspace", partial(self._want, None), "eraser")
        self.undo = action(self, self.tr("Undo"), "Ctrl+Z", labeller.undo, "undo")
        self.redo = action(self, self.tr("Redo"), "Ctrl+Y; Ctrl+Shift+Z", labeller.redo, "redo")
        self.previous_call = action(self, self.tr("Previous call"), ",", self.calls.choose_previous)
        self.next_call = action(self, self.tr("Next call"), ".", self.calls.choose_next)
        standing = column(row(self._symbol, self.word, STRETCH, self.score), self.name, self.note)
        standing.setSpacing(2)
        mend = row(*(button(command, "quiet", icon_only=True) for command in (self.unlabel, self.undo, self.redo)))
        labels = row(*(button(command, wide=True) for command in self.labels.values()))
        for group in (mend, labels):
            group.setSpacing(2)
        self.setLayout(column(panel(standing), row(self.heading, STRETCH, mend), labels, self.calls, grow=self.calls))

    def show_board(self, judged: Judged | None, calls: tuple[Call, ...], threshold: float, selected: int) -> None:
        result, verdict = (judged.board.result, judged.verdict) if judged else (None, None)
        colour = theme.PREVIEW if judged and judged.flipped else theme.VERDICT_COLOURS.get(verdict or Verdict.OK)
        symbol = theme.verdict_icon(verdict, colour) if verdict else theme.icon("timer-sand", theme.MUTED)
        self._symbol.setPixmap(symbol.pixmap(_SYMBOL_PX, _SYMBOL_PX))
        self._symbol.setVisible(judged is not None)
        self.word.setText(verdict.value if verdict else self.tr("Waiting") if judged else self.tr("No board"))
        score = result.score if result else None
        self.score.setText("" if score is None else self.tr("Score {0}").format(score_words(score)))
        self.name.set_text(*((as_text(judged.board.path.name), as_text(judged.board.path)) if judged else ("",)))
        self.note.setText(self._note(judged, threshold) if judged else "")
        self.heading.setText(self.tr("Label {0} boards").format(selected) if selected > 1 else self.tr("Your label"))
        self.calls.set_calls(calls)
        for label, command in self.labels.items():
            command.setChecked(judged is not None and judged.label is label)
            command.setEnabled(judged is not None)
        self.unlabel.setEnabled(judged is not None)
        self.undo.setEnabled(self._labeller.can_undo)
        self.redo.setEnabled(self._labeller.can_redo)

    def _want(self, label: BoardLabel | None) -> None:
        self.label_wanted.emit(label)

    def _note(self, judged: Judged, threshold: float) -> str:
        result, lines = judged.board.result, []
        if result and result.reason:
            lines.append(sentence(result.reason))
        elif result and result.threshold != threshold:
            recorded = result.verdict(result.threshold).value
            lines.append(self.tr("Recorded as {0} at {1:.2f}.").format(recorded, result.threshold))
        if judged.disagreement is Disagreement.ESCAPE:
            lines.append(self.tr("Escape: labelled bad, but passed."))
        elif judged.disagreement is Disagreement.FALSE_CALL:
            lines.append(self.tr("False call: labelled good, but failed."))
        elif judged.label is None and judged.board.former_label:
            former = label_words(judged.board.former_label)
            lines.append(self.tr("The file has changed since it was labelled {0}.").format(former))
        return "\n".join(lines)
