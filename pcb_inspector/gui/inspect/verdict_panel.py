"""The shown board's verdict, why it is still on the screen, and its calls."""

from PySide6.QtWidgets import QWidget

from pcb_inspector.gui.inspect.run import Run
from pcb_inspector.gui.widgets.call_list import CallList
from pcb_inspector.gui.widgets.controls import Label, action, button, column
from pcb_inspector.gui.widgets.verdict_banner import VerdictBanner
from pcb_inspector.inspection.values import Inspection, Verdict


class VerdictPanel(QWidget):
    def __init__(self, run: Run) -> None:
        super().__init__()
        self._run = run
        self.banner = VerdictBanner()
        self.notice = Label(role="muted", wrap=True)
        self.preview = Label(role="preview", wrap=True)
        self.heading = Label(role="heading")
        self.calls = CallList()
        self.go_on = action(self, self.tr("Seen, go on"), "N", run.go_on)
        self.previous_call = action(self, self.tr("Previous call"), ",", self.calls.choose_previous)
        self.next_call = action(self, self.tr("Next call"), ".", self.calls.choose_next)
        go_on = button(self.go_on, "primary", wide=True)
        self.setLayout(column(self.banner, go_on, self.notice, self.heading, self.calls, self.preview, grow=self.calls))

    def refresh(self, preview: Inspection | None, *, faulty: bool) -> None:
        """`preview` is the shown board at a threshold other than the recorded one."""
        board = self._run.shown
        if board is None:
            self.banner.clear()
        else:
            subject = self.tr("Board {0} · {1}").format(board.number, board.name)
            current = board in self._run.unseen or (board is self._run.newest and not faulty)
            self.banner.show_verdict(board.inspection, subject, current=current)
        calls = (preview or board.inspection).calls if board else ()
        self.calls.set_calls(calls)
        self.heading.setText(
            (self.tr("Calls in the preview: {0}") if preview else self.tr("Calls: {0}")).format(len(calls))
        )
        self.heading.setVisible(board is not None and board.inspection.verdict is not Verdict.ERROR)
        self._show_preview(preview)
        self._show_waiting()

    def _show_preview(self, preview: Inspection | None) -> None:
        self.preview.setVisible(preview is not None)
        if preview is None:
            return
        lines = [self.tr("PREVIEW at {0:.2f}: {1}. The record stays.").format(preview.threshold, preview.verdict.value)]
        recorded = [board.inspection for board in self._run.boards]
        flips = [old.verdict for old in recorded if old.at_threshold(preview.threshold).verdict is not old.verdict]
        if flips:
            flipped = self.tr("This run: {0} NG would pass, {1} OK would fail.")
            lines.append(flipped.format(flips.count(Verdict.NG), flips.count(Verdict.OK)))
        self.preview.setText("\n".join(lines))

    def _show_waiting(self) -> None:
        run = self._run
        others = len(run.unseen) - (run.shown in run.unseen)
        behind = run.shown is not run.newest
        lines = []
        if behind:
            lines.append(self.tr("An earlier board. The newest is board {0}.").format(len(run.boards)))
        elif run.pinned or (run.holding and run.shown in run.unseen):
            lines.append(self.tr("This board stays until you go on."))
        else:
            lines.append(self.tr("Following the newest board.") if run.shown else "")
        lines.append(self.tr("Other NG or ERROR not yet seen: {0}").format(others) if others else "")
        self.notice.setText("\n".join(lines))
        self.go_on.setEnabled(bool(run.unseen) or behind or run.pinned)
