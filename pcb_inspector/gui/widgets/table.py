"""A read-only table in which one row at a time is chosen."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHeaderView, QTableView

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
Cell = Callable[[int, int, int], object]  # row, column, role: what to show there, or None

_ROOT = QModelIndex()
# Qt asks for seven roles of each cell at every painting, and to look one up in its enum takes longer than the answer.
_ALIGNMENT = Role.TextAlignmentRole
_OF_CELLS = {Role.DisplayRole, Role.ToolTipRole, Role.DecorationRole, Role.ForegroundRole, Role.FontRole}
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


@dataclass(frozen=True)
class Column:
    title: str
    widest: str | None = None  # the text to leave room for; None takes the room that is left
    numeric: bool = False


class _Model(QAbstractTableModel):
    def __init__(self, columns: Sequence[Column], cell: Cell, parent: QObject) -> None:
        super().__init__(parent)
        self._columns = columns
        self._cell = cell
        self._length = 0

    def set_length(self, length: int) -> None:
        """Rows come and go at the end, which keeps the scroll position and the chosen row."""
        if length > self._length:
            self.beginInsertRows(_ROOT, self._length, length - 1)
            self._length = length
            self.endInsertRows()
        elif length < self._length:
            self.beginRemoveRows(_ROOT, length, self._length - 1)
            self._length = length
            self.endRemoveRows()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else self._length

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self._columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> object:
        if orientation == Qt.Orientation.Vertical:
            return None
        if role == _ALIGNMENT:
            return self._alignment(section)
        return self._columns[section].title if role == Role.DisplayRole else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> object:
        if role == _ALIGNMENT:
            return self._alignment(index.column())
        return self._cell(index.row(), index.column(), role) if role in _OF_CELLS else None

    def _alignment(self, column: int) -> Qt.AlignmentFlag:
        return _RIGHT if self._columns[column].numeric else _LEFT


class Table(QTableView):
    """Asks `cell` only for the rows in view, so a long table costs no more than a short one."""

    chosen = Signal(int)  # by the user, never by `mark`

    def __init__(self, columns: Sequence[Column], cell: Cell) -> None:
        super().__init__()
        self._model = _Model(columns, cell, self)
        self.setModel(self._model)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 12)
        header = self.horizontalHeader()
        header.setSectionsClickable(False)
        header.setHighlightSections(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        for number, column in enumerate(columns):
            if column.widest is None:
                header.setSectionResizeMode(number, QHeaderView.ResizeMode.Stretch)
            else:
                text_px = max(self.fontMetrics().horizontalAdvance(text) for text in (column.widest, column.title))
                header.resizeSection(number, text_px + 16)
        self.pressed.connect(self._choose)

    def set_length(self, length: int) -> None:
        """Call after any change to what `cell` answers."""
        if self.currentIndex().row() >= length:
            self.mark(None)  # or Qt would choose a neighbour
        self._model.set_length(length)
        self.viewport().update()

    def mark(self, row: int | None) -> None:
        if row is None:
            self.selectionModel().clear()
        else:
            self.setCurrentIndex(self._model.index(row, 0))

    def marked(self) -> int | None:
        rows = self.selectionModel().selectedRows()
        return rows[0].row() if rows else None

    def choose_next(self) -> None:
        self._choose_neighbour(1)

    def choose_previous(self) -> None:
        self._choose_neighbour(-1)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        before = self.marked()
        super().keyPressEvent(event)
        if self.marked() not in (before, None):
            self._choose(self.currentIndex())

    def _choose_neighbour(self, step: int) -> None:
        if length := self._model.rowCount():
            marked = self.marked()
            self.mark(0 if marked is None else min(max(marked + step, 0), length - 1))
            self._choose(self.currentIndex())

    def _choose(self, index: QModelIndex) -> None:
        self.chosen.emit(index.row())
