"""The shown board's verdict, why it is still on the screen, and its calls with their answers."""

from PySide6.QtWidgets import QWidget

from pcb_inspector.gui.inspect.answer_list import AnswerList
from pcb_inspector.gui.inspect.run import Run
from pcb_inspector.gui.inspect.state import Board, Status
from pcb_inspector.gui.inspect.verifier import Verifier
from pcb_inspector.gui.widgets.controls import STRETCH, Label, action, button, column, row
from pcb_inspector.gui.widgets.verdict_banner import VerdictBanner
from pcb_inspector.inspection.values import Inspection, Verdict


class VerdictPanel(QWidget):
    def __init__(self, run: Run, verifier: Verifier) -> None:
        super().__init__()
        self._run, self._verifier = run, verifier
        self.banner = VerdictBanner()
        self.notice = Label(role="muted", wrap=True)
        self.preview = Label(role="preview", wrap=True)
        self.heading = Label(role="heading")
        self.human = Label()
        self.calls = AnswerList()
        self.calls.setMinimumHeight(56)
        self.go_on = action(self, self.tr("Seen, go on"), "N", run.go_on)
        self.go_on.setIconText(self.tr("Seen, go on  (N)"))
        self.previous_call = action(self, self.tr("Previous call"), ",", self.calls.choose_previous)
        self.next_call = action(self, self.tr("Next call"), ".", self.calls.choose_next)
        go_on = button(self.go_on, "primary", wide=True)
        headings = row(self.heading, STRETCH, self.human)
        self.setLayout(
            column(self.banner, go_on, self.notice, headings, self.calls, self.preview, verifier, grow=self.calls)
        )

    def refresh(self, status: Status, preview: Inspection | None, *, faulty: bool) -> None:
        """`preview` is the shown board at a threshold other than the recorded one."""
        run, board = self._run, self._run.shown
        record = run.records.get(board) if board else None
        if board is None:
            self.banner.clear()
        else:
            current = board in run.unseen or (board is run.newest and not faulty and not run.expecting)
            self.banner.show_verdict(board.inspection, self._subject(board, status), current=current)
        calls = (preview or board.inspection).calls if board else ()
        self.calls.set_calls(calls, record)
        marked = self.calls.marked()
        on_a_miss = marked is not None and marked >= len(calls) and self._verifier.chosen is None
        if marked != self._verifier.chosen and not on_a_miss:
            self.calls.mark(self._verifier.chosen)
        self.heading.setText(
            (self.tr("Calls in the preview: {0}") if preview else self.tr("Calls: {0}")).format(len(calls))
        )
        self.heading.setVisible(board is not None and board.inspection.verdict is not Verdict.ERROR)
        human = record.human_verdict if record else None
        self.human.setText(self.tr("Verified: {0}").format(human.value) if human else "")
        self.human.set_role("good" if human is Verdict.OK else "bad")
        self._show_preview(preview)
        self._show_waiting()

    def _subject(self, board: Board, status: Status) -> str:
        number = self.tr("Board {0}").format(board.number) if board.number else ""
        other_recipe = board.recipe if status.recipe and board.recipe != status.recipe.name else ""
        return " · ".join(filter(None, (number, board.name, other_recipe)))

    def _show_preview(self, preview: Inspection | None) -> None:
        self.preview.setVisible(preview is not None)
        if preview is None:
            return
        lines = [self.tr("PREVIEW at {0:.2f}: {1}. The record stays.").format(preview.threshold, preview.verdict.value)]
        recorded = [board.inspection for board in self._run.boards]
        flips = [old.verdict for old in recorded if old.at_threshold(preview.threshold).verdict is not old.verdict]
        if flips:
            flipped = self.tr("In the list: {0} NG would pass, {1} OK would fail.")
            lines.append(flipped.format(flips.count(Verdict.NG), flips.count(Verdict.OK)))
        self.preview.setText("\n".join(lines))

    def _show_waiting(self) -> None:
        run = self._run
        others = len(run.unseen) - (run.shown in run.unseen)
        behind = run.shown is not run.newest
        lines = []
        if behind and run.newest:
            lines.append(self.tr("An earlier board. The newest is board {0}.").format(run.newest.number))
        elif behind:
            lines.append(self.tr("A board from earlier in this lot."))
        elif run.pinned or (run.holding and run.shown in run.unseen):
            lines.append(self.tr("This board stays until you go on."))
        else:
            lines.append(self.tr("Following the newest board.") if run.shown else "")
        lines.append(self.tr("Other NG or ERROR not yet seen: {0}").format(others) if others else "")
        self.notice.setText("\n".join(lines))
        self.go_on.setEnabled(bool(run.unseen) or behind or run.pinned)
