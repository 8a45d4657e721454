"""A short table of ready texts."""

from collections.abc import Sequence

from pcb_inspector.gui.widgets.table import Column, Role, Table
from pcb_inspector.gui.words import plain_tooltip


class TextTable(Table):
    def __init__(self, name: str, columns: Sequence[Column]) -> None:
        super().__init__(columns, self._cell)
        self.setAccessibleName(name)
        self._rows: Sequence[Sequence[str]] = ()

    def set_rows(self, rows: Sequence[Sequence[str]]) -> None:
        self.mark(None)
        self._rows = rows
        self.set_length(len(rows))

    def _cell(self, row: int, column: int, role: int) -> str | None:
        if role not in (Role.DisplayRole, Role.ToolTipRole) or row >= len(self._rows):
            return None
        return self._rows[row][column] if role == Role.DisplayRole else plain_tooltip(self._rows[row][column])
