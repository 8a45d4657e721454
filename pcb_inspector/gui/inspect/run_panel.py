"""The run's counts, and its boards, any of which can be opened again."""

from PySide6.QtGui import QColor, QFont
from PySide6.QtWidgets import QFrame, QGridLayout, QProgressBar, QWidget

from pcb_inspector.gui import theme
from pcb_inspector.gui.inspect.run import Run
from pcb_inspector.gui.inspect.state import Status
from pcb_inspector.gui.widgets.controls import Label, action, button, column, switch
from pcb_inspector.gui.widgets.table import Column, Role, Table
from pcb_inspector.gui.words import plain_tooltip
from pcb_inspector.inspection.values import Verdict

_VERDICT_COLUMN = 2


class RunPanel(QWidget):
    def __init__(self, run: Run) -> None:
        super().__init__()
        self._run = run
        self._icons = {verdict: theme.verdict_icon(verdict) for verdict in Verdict}
        self._ticks = {False: theme.icon("unticked"), True: theme.icon("ticked")}
        self.heading = Label(role="heading")
        self.figures = {verdict: Label(role="figure") for verdict in Verdict}
        self._progress = QProgressBar(textVisible=False)
        columns = (
            Column(self.tr("#"), "0000", numeric=True),
            Column(self.tr("File")),
            Column(self.tr("Verdict"), "WW ERROR"),
        )
        self.table = Table(columns, self._cell)
        self.table.setAccessibleName(self.tr("Boards of this run"))
        self.hold = switch(self, self.tr("Hold each NG on the screen"), "Ctrl+H", self._hold, on=run.holding)
        self.hold.setIcon(self._ticks[run.holding])
        self.hold.setIconVisibleInMenu(False)
        self.previous_board = action(self, self.tr("Previous board"), "PgUp", self.table.choose_previous)
        self.next_board = action(self, self.tr("Next board"), "PgDown", self.table.choose_next)
        self.setLayout(column(self._counts(), self.table, button(self.hold, wide=True), grow=self.table))
        self.table.chosen.connect(self._open)
        run.changed.connect(self._refresh)
        self._refresh()

    def show_status(self, status: Status) -> None:
        self._progress.setRange(0, max(status.total, 1))
        self._progress.setValue(status.done)

    def _counts(self) -> QFrame:
        grid = QGridLayout()
        grid.setVerticalSpacing(0)
        for place, (verdict, figure) in enumerate(self.figures.items()):
            word = Label(verdict.value)
            word.setStyleSheet(f"color: {theme.VERDICT_COLOURS[verdict]}; font-weight: bold;")
            grid.addWidget(figure, 0, place)
            grid.addWidget(word, 1, place)
            grid.setColumnStretch(place, 1)
        frame = QFrame()
        frame.setProperty("role", "panel")
        frame.setLayout(column(self.heading, grid, self._progress, margin_px=12))
        return frame

    def _refresh(self) -> None:
        run = self._run
        self.heading.setText(self.tr("Boards this run: {0}").format(len(run.boards)))
        for verdict, figure in self.figures.items():
            figure.setText(str(run.counts[verdict]))
        self.hold.setChecked(run.holding)
        self.hold.setIcon(self._ticks[run.holding])
        self.table.set_length(len(run.boards))
        shown_row = run.shown.number - 1 if run.shown else None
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
                return (str(board.number), board.name, verdict.value)[column]
            case Role.ToolTipRole:
                return plain_tooltip(board.inspection.source)
            case Role.DecorationRole if column == _VERDICT_COLUMN:
                return self._icons[verdict]
            case Role.ForegroundRole if board in self._run.unseen:
                return QColor(theme.VERDICT_COLOURS[verdict])
            case Role.FontRole if board in self._run.unseen:
                font = QFont(self.font())
                font.setBold(True)
                return font
        return None
