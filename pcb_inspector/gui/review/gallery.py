"""The grid of thumbnails. Only the tiles in view cost anything."""

from collections.abc import Iterable
from pathlib import Path

from PySide6.QtCore import (
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QRectF,
    QSize,
    QStringListModel,
    Qt,
    Signal,
)
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from pcb_inspector.gui.review.judging import Judged
from pcb_inspector.gui.review.thumbnails import Thumbnails
from pcb_inspector.gui.review.tile import TEXT_PX, paint_tile
from pcb_inspector.gui.widgets.table import Index, Role
from pcb_inspector.gui.words import plain_tooltip
from pcb_inspector.inspection.values import DEFAULT_THRESHOLD
from pcb_inspector.paths import as_text

NARROWEST_TILE_PX = 156
_Select = QItemSelectionModel.SelectionFlag


class _Model(QStringListModel):
    """Qt's own list holds the rows: laying out asks for their count once for each, which would be slow in Python."""

    def __init__(self, gallery: "Gallery") -> None:
        super().__init__(gallery)
        self._gallery = gallery

    def data(self, index: Index, role: int = Role.DisplayRole) -> object:
        if role not in (Role.DisplayRole, Role.ToolTipRole) or not index.isValid():
            return None
        path = self._gallery.boards[index.row()].board.path
        return as_text(path.name) if role == Role.DisplayRole else plain_tooltip(as_text(path))


class _Tiles(QStyledItemDelegate):
    def __init__(self, gallery: "Gallery") -> None:
        super().__init__(gallery)
        self._gallery = gallery

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return self._gallery.gridSize()

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        gallery = self._gallery
        judged = gallery.boards[index.row()]
        chosen = QStyle.StateFlag.State_Selected in option.state
        painter.save()
        thumbnail = gallery.thumbnails.get(judged.board)
        paint_tile(painter, QRectF(option.rect), judged, thumbnail, gallery.threshold, chosen=chosen)
        painter.restore()


class Gallery(QListView):
    """The choice follows the boards, not their places. `current` stays when its board is filtered away."""

    moved = Signal()  # `current` or the selection changed

    def __init__(self) -> None:
        super().__init__()
        self.boards: list[Judged] = []
        self.threshold = DEFAULT_THRESHOLD
        self.current: Path | None = None
        self.thumbnails = Thumbnails(self)
        self._paths: list[Path] = []
        self._last_row = 0  # where `current` is or was
        self._arranging = False
        self._model = _Model(self)
        self.setModel(self._model)
        self.setItemDelegate(_Tiles(self))
        self.setAccessibleName(self.tr("Boards"))
        self.setFlow(QListView.Flow.LeftToRight)
        self.setWrapping(True)
        self.setUniformItemSizes(True)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)  # or the tiles' width would flutter
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.thumbnails.ready.connect(self.viewport().update)
        self.selectionModel().selectionChanged.connect(self._follow_user)
        self.selectionModel().currentChanged.connect(self._follow_user)

    def show_boards(self, boards: list[Judged], threshold: float) -> None:
        paths = [judged.board.path for judged in boards]
        chosen = [judged.board.path for judged in self.chosen()]
        self.boards, self.threshold = boards, threshold
        if paths != self._paths:
            self._paths, scrolled = paths, self.verticalScrollBar().value()
            self._arranging = True
            self._model.setStringList([""] * len(paths))
            self._select(chosen)
            self.executeDelayedItemsLayout()
            self.verticalScrollBar().setValue(scrolled)
            self._arranging = False
        self.viewport().update()

    def chosen(self) -> list[Judged]:
        selection = self.selectionModel().selection()
        spans = sorted((span.top(), span.bottom()) for span in map(selection.at, range(selection.count())))
        return [judged for top, bottom in spans for judged in self.boards[top : bottom + 1]]

    def choose(self, paths: list[Path]) -> None:
        """The first becomes `current`."""
        self.current = paths[0] if paths else None
        self._arranging = True
        self._select(paths)
        self._arranging = False
        self.scrollTo(self.currentIndex())
        self.moved.emit()

    def keep_a_board_chosen(self) -> None:
        self.choose([self.current] if self.current in self._paths else self._paths[:1])

    def neighbour(self, step: int) -> Judged | None:
        # When the current board has gone, the next one has moved up into its place.
        still_there = self._paths[self._last_row : self._last_row + 1] == [self.current]
        row = self._last_row + (step if still_there else min(step, 0))
        return self.boards[row] if 0 <= row < len(self.boards) else None

    def step(self, step: int) -> None:
        if judged := self.neighbour(step):
            self.choose([judged.board.path])

    def keyboardSearch(self, search: str) -> None:
        """Letters are commands here: one that misses must not jump to another board."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        steps = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}
        if event.key() in steps and not event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.step(steps[Qt.Key(event.key())])  # Qt would stop at the end of the row
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        self.thumbnails.load_lacking()

    def resizeEvent(self, event: QResizeEvent) -> None:
        room_px = self.viewport().width() - 1
        width_px = room_px // max(1, room_px // NARROWEST_TILE_PX)
        self.setGridSize(QSize(width_px, min(width_px, 2 * NARROWEST_TILE_PX) * 2 // 3 + TEXT_PX))
        self.verticalScrollBar().setSingleStep(TEXT_PX)
        super().resizeEvent(event)

    def _select(self, paths: Iterable[Path]) -> None:
        rows = {path: row for row, path in enumerate(self._paths)}
        spans: list[list[int]] = []
        for row in sorted(rows[path] for path in paths if path in rows):
            if spans and spans[-1][1] == row - 1:
                spans[-1][1] = row
            else:
                spans.append([row, row])
        selection = QItemSelection()
        for top, bottom in spans:
            selection.select(self._model.index(top), self._model.index(bottom))
        current = self._model.index(rows[self.current]) if self.current in rows else QModelIndex()
        if current.isValid():
            self._last_row = current.row()
            if not spans:
                selection.select(current, current)
        self.selectionModel().setCurrentIndex(current, _Select.NoUpdate)
        self.selectionModel().select(selection, _Select.ClearAndSelect)

    def _follow_user(self) -> None:
        index = self.currentIndex()
        # Qt puts its cursor on the first tile when the focus arrives, without selecting it.
        if not self._arranging and self.selectionModel().hasSelection():
            if index.isValid():
                self.current, self._last_row = self._paths[index.row()], index.row()
            self.moved.emit()
