"""The shown board's calls with the operator's answers, and after them the defects that the machine missed."""

from PySide6.QtCore import QCoreApplication

from pcb_inspector.gui import theme
from pcb_inspector.gui.widgets.table import Column, Role, Table
from pcb_inspector.gui.words import kind_words, score_words, size_words
from pcb_inspector.inspection.values import Call
from pcb_inspector.store.records import Record

_TEXTS = {Role.DisplayRole, Role.ToolTipRole}
_SYMBOL = (Role.DecorationRole, 3)  # in the column of answers


class AnswerList(Table):
    def __init__(self) -> None:
        columns = (
            Column(QCoreApplication.translate("AnswerList", "#"), "000", numeric=True),
            Column(QCoreApplication.translate("AnswerList", "Kind")),
            Column(QCoreApplication.translate("AnswerList", "Score"), "00.00", numeric=True),
            Column(QCoreApplication.translate("AnswerList", "Answer"), "WW Missed"),
        )
        super().__init__(columns, self._cell)
        self.setAccessibleName(self.tr("Calls"))
        self._calls: tuple[Call, ...] = ()
        self._record: Record | None = None

    def set_calls(self, calls: tuple[Call, ...], record: Record | None) -> None:
        """In a preview there may be more calls than the record has, or fewer."""
        self._calls, self._record = calls, record
        self.set_length(len(calls) + len(record.missed if record else ()))

    def _cell(self, row: int, column: int, role: int) -> object:
        if role not in _TEXTS and (role, column) != _SYMBOL:
            return None
        answered, missed = (self._record.calls, self._record.missed) if self._record else ((), ())
        if row < len(self._calls):
            call, size = self._calls[row], size_words(self._calls[row])
            kind, real = (answered[row].kind, answered[row].real) if row < len(answered) else (call.kind, None)
            answer, symbol = {
                None: ("", None),
                True: (self.tr("Real"), theme.icon("alert-circle", theme.BAD)),
                False: (self.tr("False"), theme.icon("cancel", theme.MUTED)),
            }[real]
            texts = (str(row + 1), kind_words(kind), score_words(call.score), answer)
        elif row - len(self._calls) < len(missed):
            texts = ("", kind_words(missed[row - len(self._calls)].kind), "", self.tr("Missed"))
            symbol, size = theme.icon("selection-search", theme.WARNING), ""
        else:
            return None
        match role:
            case Role.DisplayRole:
                return texts[column]
            case Role.ToolTipRole:
                return size
        return symbol
