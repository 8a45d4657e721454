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
        self.waiting = Label(role="fault", wrap=True)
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
        above = (self.banner, go_on, self.notice, self.waiting, headings)
        self.setLayout(column(*above, self.calls, self.preview, verifier, grow=self.calls))

    def refresh(self, status: Status, preview: Inspection | None, *, faulty: bool) -> None:
        """`preview` is the shown board at a threshold other than the recorded one."""
        run, board = self._run, self._run.shown
        record = run.records.get(board) if board else None
        at_hand = board is not None and self._is_at_hand(board, status) and not faulty
        if board is None:
            self.banner.clear()
        else:
            overruled = record is not None and record.human_verdict not in (None, board.inspection.verdict)
            current = board in run.unseen or (at_hand and not overruled)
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
        self._show_waiting(at_hand=at_hand)

    def _is_at_hand(self, board: Board, status: Status) -> bool:
        overtaken = status.camera is not None and status.camera.state.triggers > board.trigger
        return board is self._run.newest and not self._run.expecting and not overtaken

    def _subject(self, board: Board, status: Status) -> str:
        number = self.tr("Board {0}").format(board.number) if board.number else ""
        other_recipe = board.recipe if status.recipe and board.recipe != status.recipe.name else ""
        return " · ".join(filter(None, (number, board.name, other_recipe)))

    def _show_preview(self, preview: Inspection | None) -> None:
        self.preview.setVisible(preview is not None)
        if preview is None:
            return
        lines = [self.tr("PREVIEW at {0:.2f}: {1}. The record stays.").format(preview.threshold, preview.verdict.value)]
        folder = self._run.shown and self._run.shown.recipe_folder
        recorded = [board.inspection for board in self._run.boards if board.recipe_folder == folder]
        flips = [old.verdict for old in recorded if old.at_threshold(preview.threshold).verdict is not old.verdict]
        if flips:
            flipped = self.tr("In the list: {0} NG would pass, {1} OK would fail.")
            lines.append(flipped.format(flips.count(Verdict.NG), flips.count(Verdict.OK)))
        self.preview.setText("\n".join(lines))

    def _show_waiting(self, *, at_hand: bool) -> None:
        run = self._run
        others = len(run.unseen) - (run.shown in run.unseen)
        behind = run.shown is not run.newest
        if behind and run.newest:
            notice = self.tr("An earlier board. The newest is board {0}.").format(run.newest.number)
        elif behind:
            notice = self.tr("A board from earlier in this lot.")
        elif run.pinned or (run.holding and run.shown in run.unseen):
            notice = self.tr("This board stays until you go on.")
        elif run.shown:
            notice = (
                self.tr("Following the newest board.") if at_hand else self.tr("The next board has no verdict yet.")
            )
        else:
            notice = ""
        self.notice.setText(notice)
        self.waiting.setText(self.tr("Other NG or ERROR not yet seen: {0}").format(others))
        self.waiting.setVisible(others > 0)
        self.go_on.setEnabled(bool(run.unseen) or behind or run.pinned)
