"""The records that a search found, newest first, fetched page by page as the user scrolls."""

from pathlib import PureWindowsPath

from PySide6.QtCore import QCoreApplication, Signal
from PySide6.QtGui import QColor, QResizeEvent

from pcb_inspector.gui import theme
from pcb_inspector.gui.records.words import mode_words, verification_words
from pcb_inspector.gui.widgets.table import Column, Role, Table
from pcb_inspector.gui.words import plain_tooltip, score_words
from pcb_inspector.store.records import Mode, Record
from pcb_inspector.store.search import PAGE, local_text

_BOARD, _VERDICT, _VERIFIED = 1, 5, 6
_FROM_WIDTH_PX = {3: 800, 4: 840, 7: 660}  # columns that only a wide list has room for
_LEAST_WIDTH_PX = 510  # for the others
_AHEAD_ROWS = 50


class RecordList(Table):
    more_wanted = Signal()

    def __init__(self) -> None:
        columns = (
            Column(QCoreApplication.translate("RecordList", "Time"), "0000-00-00 00:00:00"),
            Column(QCoreApplication.translate("RecordList", "Serial or file")),
            Column(QCoreApplication.translate("RecordList", "Lot"), "L-000000"),
            Column(QCoreApplication.translate("RecordList", "Recipe"), "0" * 13),
            Column(QCoreApplication.translate("RecordList", "Mode"), mode_words(Mode.PRODUCTION)),
            Column(QCoreApplication.translate("RecordList", "Verdict"), "000 ERROR"),
            Column(QCoreApplication.translate("RecordList", "Verified"), "Confirmed"),
            Column(QCoreApplication.translate("RecordList", "Score"), "00.00", numeric=True),
        )
        super().__init__(columns, self._cell)
        self.setAccessibleName(self.tr("Records"))
        self.setMinimumWidth(_LEAST_WIDTH_PX)
        self.records: list[Record] = []
        self._complete = True
        self.verticalScrollBar().valueChanged.connect(self._ask_for_more)

    def show_first(self, page: list[Record]) -> None:
        self.mark(None)
        self.records = []
        self.add(page)
        self.scrollToTop()

    def add(self, page: list[Record]) -> None:
        self.records += page
        self._complete = len(page) < PAGE
        self.set_length(len(self.records))

    def renew(self, record: Record) -> None:
        self.records = [record if old.id == record.id else old for old in self.records]
        self.set_length(len(self.records))

    def mark_record(self, record_id: int | None) -> None:
        self.mark(next((row for row, record in enumerate(self.records) if record.id == record_id), None))

    def resizeEvent(self, event: QResizeEvent) -> None:
        for column, width_px in _FROM_WIDTH_PX.items():
            self.setColumnHidden(column, self.width() < width_px)
        super().resizeEvent(event)

    def _ask_for_more(self, top_row: int) -> None:
        if not self._complete and self.verticalScrollBar().maximum() - top_row < _AHEAD_ROWS:
            self.more_wanted.emit()

    def _cell(self, row: int, column: int, role: int) -> object:
        if row >= len(self.records):
            return None
        record = self.records[row]
        if role in (Role.DisplayRole, Role.ToolTipRole):
            text = _texts(record)[column]
            return text if role == Role.DisplayRole else plain_tooltip(text)
        if role == Role.DecorationRole and column == _VERDICT:
            return theme.verdict_icon(record.verdict)
        if role == Role.ForegroundRole and column == _VERIFIED and record.unverified:
            return QColor(theme.WARNING)
        if role == Role.ForegroundRole and column == _BOARD and not record.serial:
            return QColor(theme.MUTED)
        return None


def board_name(record: Record) -> str:
    return record.serial or PureWindowsPath(record.source).name  # this kind of path splits at either slash


def _texts(record: Record) -> tuple[str, ...]:
    return (
        local_text(record.time),
        board_name(record),
        record.lot or "",
        record.recipe or "",
        mode_words(record.mode),
        record.verdict.value,
        verification_words(record),
        "" if record.score is None else score_words(record.score),
    )
