"""The whole folder's counts at the threshold on the slider."""

from PySide6.QtWidgets import QWidget

from pcb_inspector.gui import theme
from pcb_inspector.gui.review.judging import Tally
from pcb_inspector.gui.widgets.controls import STRETCH, Label, column, panel, row
from pcb_inspector.inspection.values import Verdict


class TallyPanel(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.figures = {verdict: Label(role="figure") for verdict in Verdict}
        self.escapes = Label(role="strong")
        self.false_calls = Label(role="strong")
        self.labelled = Label()
        self.preview = Label(role="preview", wrap=True)
        counts = row()
        for verdict, figure in self.figures.items():
            count = column(figure, Label(verdict.value, theme.VERDICT_ROLES[verdict]))
            count.setSpacing(0)
            counts.addLayout(count, 1)
        lines = column(
            Label(self.tr("Whole folder"), "heading"),
            counts,
            row(Label(self.tr("Escapes"), "muted"), STRETCH, self.escapes),
            row(Label(self.tr("False calls"), "muted"), STRETCH, self.false_calls),
            row(Label(self.tr("Labelled"), "muted"), STRETCH, self.labelled),
        )
        lines.setSpacing(4)
        self.setLayout(column(self.preview, panel(lines)))

    def show_tally(self, tally: Tally, trial: float | None) -> None:
        for verdict, figure in self.figures.items():
            figure.setText(str(tally.verdicts[verdict]))
        total = tally.labels.total()
        self.escapes.setText(self.tr("{0} of {1} bad").format(*tally.escapes))
        self.false_calls.setText(self.tr("{0} of {1} good").format(*tally.false_calls))
        self.labelled.setText(self.tr("{0} of {1}").format(total - tally.labels[None], total))
        self.preview.setVisible(trial is not None)
        if trial is not None:
            flips = self.tr("PREVIEW at {0:.2f}: {1} NG would pass, {2} OK would fail.")
            self.preview.setText(flips.format(trial, tally.flips[Verdict.OK], tally.flips[Verdict.NG]))
