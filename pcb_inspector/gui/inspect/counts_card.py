"""The figures that are always in view."""

from PySide6.QtWidgets import QGridLayout, QProgressBar, QWidget

from pcb_inspector.gui import theme
from pcb_inspector.gui.inspect.run import Run
from pcb_inspector.gui.inspect.state import Status
from pcb_inspector.gui.widgets.controls import STRETCH, Label, column, panel, row
from pcb_inspector.inspection.values import Verdict


class CountsCard(QWidget):
    def __init__(self, run: Run) -> None:
        super().__init__()
        self._run = run
        self.triggers = Label(role="strong")
        self.figures = {verdict: Label(role="figure") for verdict in Verdict}
        self.yield_name = Label(role="muted")
        self.yield_share = Label(role="strong")
        self.yield_counts = Label(role="muted")
        self.cycle = Label(role="strong")
        self._progress = QProgressBar(textVisible=False)
        grid = QGridLayout()
        grid.setVerticalSpacing(0)
        for place, (verdict, figure) in enumerate(self.figures.items()):
            grid.addWidget(figure, 0, place)
            grid.addWidget(Label(verdict.value, theme.VERDICT_ROLES[verdict]), 1, place)
            grid.setColumnStretch(place, 1)
        lines = column(
            row(Label(self.tr("Triggers"), "muted"), STRETCH, self.triggers),
            row(self.yield_name, STRETCH, self.yield_share),
            row(STRETCH, self.yield_counts),
            row(Label(self.tr("Cycle time"), "muted"), STRETCH, self.cycle),
        )
        lines.setSpacing(2)
        self.setLayout(column(panel(column(grid, lines, self._progress))))
        run.changed.connect(self._refresh)
        self._refresh()

    def show_status(self, status: Status) -> None:
        self._progress.setVisible(status.total > 0)
        self._progress.setRange(0, max(status.total, 1))
        self._progress.setValue(status.done)

    def _refresh(self) -> None:
        run = self._run
        self.triggers.setText(str(run.counts.total()))
        for verdict, figure in self.figures.items():
            figure.setText(str(run.counts[verdict]))
        # Without a lot, nothing tells which earlier attempts belong to this run.
        self.yield_name.setText(self.tr("First-pass yield") if run.first_pass else self.tr("Yield"))
        rate = run.first_pass or run.passed()
        self.yield_share.setText(str(rate).partition(" (")[0])
        self.yield_counts.setText(self.tr("{0} of {1}").format(rate.count, rate.of))
        self.cycle.setText("\N{EN DASH}" if run.cycle_s is None else self.tr("{0:.1f} s").format(run.cycle_s))
