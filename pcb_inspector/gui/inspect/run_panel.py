"""The boards of the lot or run, any of which can be opened again."""

from PySide6.QtGui import QColor, QFont
from PySide6.QtWidgets import QWidget

from pcb_inspector.gui import theme
from pcb_inspector.gui.inspect.run import Run
from pcb_inspector.gui.inspect.state import Board
from pcb_inspector.gui.widgets.controls import action, button, column, row, switch
from pcb_inspector.gui.widgets.table import Column, Role, Table
from pcb_inspector.gui.words import plain_tooltip
from pcb_inspector.inspection.values import Verdict

_VERDICT_COLUMN = 2


class RunPanel(QWidget):
    def __init__(self, run: Run) -> None:
        super().__init__()
        self._run = run
        columns = (
            Column(self.tr("#"), "0000", numeric=True),
            Column(self.tr("Board")),
            Column(self.tr("Verdict"), "WW NG→OK"),
        )
        self.table = Table(columns, self._cell)
        self.table.setAccessibleName(self.tr("Boards of this run"))
        self.table.setMinimumHeight(56)
        self.hold = switch(self, self.tr("Hold each NG on the screen"), "Ctrl+H", self._hold, on=run.holding)
        self.hold.setIconText(self.tr("Hold NG"))
        self.hold.setIcon(theme.icon("ticked"))
        self.hold.setIconVisibleInMenu(False)
        self.previous_board = action(self, self.tr("Previous board"), "PgUp", self.table.choose_previous)
        self.next_board = action(self, self.tr("Next board"), "PgDown", self.table.choose_next)
        self.next_unverified = action(self, self.tr("Next board to verify"), "V", run.pin_next_unverified)
        buttons = row(button(self.next_unverified, wide=True), button(self.hold, "quiet"))
        layout = column(self.table, buttons, grow=self.table)
        layout.setSpacing(4)
        self.setLayout(layout)
        self.table.chosen.connect(self._open)
        run.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        run = self._run
        self.hold.setChecked(run.holding)
        self.hold.setIcon(theme.icon("ticked" if run.holding else "unticked"))
        self.next_unverified.setIconText(self.tr("To verify: {0}").format(run.to_verify))
        self.next_unverified.setEnabled(bool(run.unverified))
        self.table.set_length(len(run.boards))
        shown_row = run.boards.index(run.shown) if run.shown else None
        if shown_row != self.table.marked():
            self.table.mark(shown_row)

    def _hold(self) -> None:
        self._run.set_holding(self.hold.isChecked())

    def _open(self, row: int) -> None:
        self._run.pin(self._run.boards[row])

    def _cell(self, row: int, column: int, role: int) -> object:
        if row >= len(self._run.boards):
            return None
        board = self._run.boards[row]
        verdict = board.inspection.verdict
        match role:
            case Role.DisplayRole:
                return (str(board.number or ""), board.name, self._verdicts(board))[column]
            case Role.ToolTipRole:
                return plain_tooltip("\n".join(filter(None, (board.inspection.serial, board.inspection.source))))
            case Role.DecorationRole if column == _VERDICT_COLUMN:
                return theme.verdict_icon(verdict)
            case Role.ForegroundRole if board in self._run.unseen:
                return QColor(theme.VERDICT_COLOURS[verdict])
            case Role.FontRole if board in self._run.unseen:
                font = QFont(self.font())
                font.setBold(True)
                return font
        return None

    def _verdicts(self, board: Board) -> str:
        """The machine's, and after it the human one."""
        record = self._run.records.get(board)
        human: Verdict | None = record.human_verdict if record else None
        return board.inspection.verdict.value + (f"→{human.value}" if human else "")
