"""Giving labels and taking them back. A label is shown only once it is on the disk."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from pcb_inspector.gui.widgets.job import Job
from pcb_inspector.store.reviews import Board, BoardLabel, Reviews

_Step = list[Board]  # each with the label that it is to have


class Labeller(QObject):
    """GUI thread only. The two stacks belong to the job's thread, so that an undo never overtakes its label."""

    changed = Signal()
    turned_back = Signal(list)  # the paths whose labels an undo or a redo changed

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.job = Job(self)
        self._undo: list[_Step] = []
        self._redo: list[_Step] = []
        # Newer than a board's own label, which is what the store said when the board was listed.
        self._given: dict[str | None, BoardLabel | None] = {}
        self._contents: dict[tuple[Path, str | None], str | None] = {}  # of boards labelled before their turn

    @property
    def can_undo(self) -> bool:
        return bool(self._undo) or self.job.busy

    @property
    def can_redo(self) -> bool:
        return bool(self._redo) or self.job.busy

    def label_of(self, board: Board) -> BoardLabel | None:
        return self._given.get(board.content or self._contents.get((board.path, board.stamp)), board.label)

    def give(self, boards: Sequence[Board], label: BoardLabel | None) -> None:
        self.job.enqueue(lambda _: self._give([replace(board, label=label) for board in boards]), self._show)

    def undo(self) -> None:
        self.job.enqueue(lambda _: self._move(self._undo, self._redo), self._show_turned_back)

    def redo(self) -> None:
        self.job.enqueue(lambda _: self._move(self._redo, self._undo), self._show_turned_back)

    def forget_steps(self) -> None:
        """An undo must not change a label that is out of sight, in another folder."""
        self.job.enqueue(lambda _: self._forget(), lambda _: self.changed.emit())

    def _forget(self) -> None:
        self._undo, self._redo = [], []

    def _give(self, step: _Step) -> _Step:
        with Reviews() as reviews:
            step = [reviews.confirmed(board) for board in step]
            self._undo.append(reviews.set_labels(step))
        self._redo.clear()
        return step

    def _move(self, source: list[_Step], target: list[_Step]) -> _Step:
        if not source:
            return []
        with Reviews() as reviews:
            target.append(reviews.set_labels(source[-1]))
        return source.pop()

    def _show(self, step: _Step) -> None:
        for board in step:
            self._given[board.content] = board.label
            self._contents[board.path, board.stamp] = board.content
        self.changed.emit()

    def _show_turned_back(self, step: _Step) -> None:
        self._show(step)
        self.turned_back.emit([board.path for board in step])
