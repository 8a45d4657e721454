"""One board's calls, numbered as in the picture."""

from PySide6.QtCore import QCoreApplication

from pcb_inspector.gui.widgets.table import Column, Role, Table
from pcb_inspector.gui.words import kind_words, score_words, size_words
from pcb_inspector.inspection.values import Call


class CallList(Table):
    def __init__(self) -> None:
        columns = (
            Column(QCoreApplication.translate("CallList", "#"), "000", numeric=True),
            Column(QCoreApplication.translate("CallList", "Kind")),
            Column(QCoreApplication.translate("CallList", "Score"), "00.00", numeric=True),
            Column(QCoreApplication.translate("CallList", "Size"), "00.00 x 0.00 mm", numeric=True),
        )
        super().__init__(columns, self._cell)
        self.setAccessibleName(self.tr("Calls"))
        self._calls: tuple[Call, ...] = ()

    def set_calls(self, calls: tuple[Call, ...]) -> None:
        self._calls = calls
        self.set_length(len(calls))

    def _cell(self, row: int, column: int, role: int) -> str | None:
        if role not in (Role.DisplayRole, Role.ToolTipRole) or row >= len(self._calls):
            return None
        call = self._calls[row]
        return (str(row + 1), kind_words(call.kind), score_words(call.score), size_words(call))[column]
