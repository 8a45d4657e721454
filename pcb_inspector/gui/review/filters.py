"""The boxes that filter and sort the gallery."""

from collections.abc import Sequence
from typing import Generic, TypeVar

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QGridLayout, QWidget

from pcb_inspector.gui.review.judging import Disagreement, Judged, Order, Test, has_call, in_order
from pcb_inspector.gui.review.words import label_words
from pcb_inspector.gui.widgets.controls import action
from pcb_inspector.gui.words import kind_words
from pcb_inspector.inspection.values import Kind, Verdict
from pcb_inspector.store.reviews import BoardLabel

Value = TypeVar("Value")

_DISAGREEING = 1  # its place in the box of labels


class _Box(QComboBox, Generic[Value]):
    def __init__(self, name: str, choices: Sequence[tuple[str, Value]]) -> None:
        super().__init__()
        self._values = [value for _, value in choices]
        self.addItems([text for text, _ in choices])
        self.setAccessibleName(name)
        self.setToolTip(name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # after a click, the arrow keys still walk the gallery

    @property
    def value(self) -> Value:
        return self._values[self.currentIndex()]


class Filters(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        verdicts: list[tuple[str, Test | None]] = [
            (self.tr("Any verdict"), None),
            *((verdict.value, _with_verdict(verdict)) for verdict in (Verdict.NG, Verdict.OK, Verdict.ERROR)),
            (self.tr("Waiting"), _with_verdict(None)),
            (self.tr("Flips in preview"), lambda judged: judged.flipped),
        ]
        kinds: list[tuple[str, Kind | None]] = [(self.tr("Any kind"), None), *((kind_words(k), k) for k in Kind)]
        labels: list[tuple[str, Test | None]] = [
            (self.tr("Any label"), None),
            (self.tr("Disagreements"), lambda judged: judged.disagreement is not None),
            (self.tr("Escapes"), lambda judged: judged.disagreement is Disagreement.ESCAPE),
            (self.tr("False calls"), lambda judged: judged.disagreement is Disagreement.FALSE_CALL),
            (self.tr("Not labelled"), _with_label(None)),
            *((label_words(label), _with_label(label)) for label in BoardLabel),
        ]
        orders = [
            (self.tr("Highest score first"), Order.HIGHEST),
            (self.tr("Lowest score first"), Order.LOWEST),
            (self.tr("Nearest threshold"), Order.NEAREST),
            (self.tr("By name"), Order.NAME),
        ]
        self.verdict = _Box(self.tr("Filter by verdict"), verdicts)
        self.kind = _Box(self.tr("Filter by kind of call"), kinds)
        self.label = _Box(self.tr("Filter by label, or by its disagreement with the verdict"), labels)
        self.order = _Box(self.tr("Sort"), orders)
        self.disagreements = action(self, self.tr("Only disagreements"), "D", self._switch_disagreements)
        self.show_all = action(self, self.tr("Show all boards"), "A", self._clear, "filter-off-outline")
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        boxes: tuple[QComboBox, ...] = (self.verdict, self.kind, self.label, self.order)
        for place, box in enumerate(boxes):
            grid.addWidget(box, *divmod(place, 2))
            box.currentIndexChanged.connect(self.changed)

    def apply(self, boards: list[Judged], threshold: float) -> list[Judged]:
        for test in filter(None, (self.verdict.value, self.label.value)):
            boards = list(filter(test, boards))
        if kind := self.kind.value:
            boards = [judged for judged in boards if has_call(judged.board, kind, threshold)]
        return in_order(boards, self.order.value, threshold)

    def _switch_disagreements(self) -> None:
        self.label.setCurrentIndex(0 if self.label.currentIndex() == _DISAGREEING else _DISAGREEING)

    def _clear(self) -> None:
        for box in (self.verdict, self.kind, self.label):
            box.setCurrentIndex(0)


def _with_verdict(verdict: Verdict | None) -> Test:
    return lambda judged: judged.verdict is verdict


def _with_label(label: BoardLabel | None) -> Test:
    return lambda judged: judged.label is label
