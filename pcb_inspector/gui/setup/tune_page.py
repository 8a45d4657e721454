"""Tuning on boards that are known to be good or bad. It writes no record."""

from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFileDialog, QStackedWidget

from pcb_inspector.autoencoder.runtime import Device
from pcb_inspector.gui import theme
from pcb_inspector.gui.setup.board_panel import BoardPanel
from pcb_inspector.gui.setup.draft import Draft
from pcb_inspector.gui.setup.judge import Trial
from pcb_inspector.gui.setup.page import Page, holder
from pcb_inspector.gui.setup.trial_set import TrialSet
from pcb_inspector.gui.setup.tuning_panel import TuningPanel
from pcb_inspector.gui.widgets.controls import STRETCH, Label, action, button, column, row
from pcb_inspector.gui.widgets.job import JobBar
from pcb_inspector.gui.widgets.message_page import MessagePage
from pcb_inspector.gui.widgets.table import Column, Role, Table
from pcb_inspector.gui.words import plain_tooltip, score_words
from pcb_inspector.inspection.values import Verdict
from pcb_inspector.store.recipes import Recipe

_GATHER_MS = 100  # scores that arrive within this time are shown together


class TunePage(Page):
    def __init__(self, draft: Draft, device: Device) -> None:
        super().__init__(draft)
        self.trials: list[Trial] = []
        self.boards = TrialSet(self, device)
        self.tuning = TuningPanel(draft)
        self.board = BoardPanel(device, self.tr("No board is open"), self.tr("Click a bar or a row to see that board."))
        columns = (
            Column(self.tr("Board")),
            Column(self.tr("Score"), "00.00", numeric=True),
            Column(self.tr("Outcome"), self.tr("False call") + "MM"),
        )
        self.table = Table(columns, self._cell)
        self.table.setAccessibleName(self.tr("Boards"))
        self.add_good = action(self, self.tr("Add good boards…"), "G", lambda: self._ask_folder(good=True), "folder")
        self.add_bad = action(self, self.tr("Add bad boards…"), "B", lambda: self._ask_folder(good=False), "folder")
        self.add_verified = action(
            self, self.tr("Add verified boards"), "V", self._add_verified, "account-check-outline"
        )
        self.clear = action(self, self.tr("Clear"), "", self._clear, "close")
        self.resume = action(self, self.tr("Score the rest"), "", self.boards.score_the_rest, "start")
        self.next_mistake = action(self, self.tr("Next mistake"), "N", self._open_next_mistake, "arrow-right")
        self._unscored = Label(role="warning")
        self._lay_out()
        gather = QTimer(self, singleShot=True, interval=_GATHER_MS)
        gather.timeout.connect(self.refresh)
        self.boards.changed.connect(lambda: gather.isActive() or gather.start())
        self.boards.job.busy_changed.connect(self.boards.changed)
        self.table.chosen.connect(self._open)
        self.tuning.histogram.picked.connect(self._open_next_of)
        draft.switched.connect(self._clear)

    def show_recipe(self, recipe: Recipe) -> None:
        self.trials = self.boards.trials(recipe)
        self.tuning.show_settings(recipe)
        self.tuning.show_trials(self.trials, recipe)
        self.table.set_length(len(self.trials))
        origins = [trial.specimen.origin for trial in self.trials]
        self.table.mark(origins.index(self.board.origin) if self.board.origin in origins else None)
        self.board.follow(recipe)
        halted = self.boards.unscored > 0 and not self.boards.job.busy
        self._unscored.setText(self.tr("Not scored: {0}").format(self.boards.unscored))
        self._halted.setVisible(halted)
        self.clear.setEnabled(bool(self.boards.specimens))
        self.next_mistake.setEnabled(bool(self._mistakes()))
        self._right.setCurrentIndex(int(bool(self.boards.specimens)))

    def _lay_out(self) -> None:
        sources = (self.add_good, self.add_bad, self.add_verified)
        invitation = MessagePage()
        invitation.say(
            theme.icon("chart-histogram", theme.MUTED),
            self.tr("Add boards to tune on"),
            self.tr(
                "Give a folder of good boards and one of bad boards, or take the boards that operators have verified. "
                "Use other good boards than those that were taught. Tuning writes no record."
            ),
        )
        self._halted = holder(row(self._unscored, button(self.resume)))
        self.table.setFixedWidth(330)
        listing = column(self.table, button(self.next_mistake, wide=True), grow=self.table)
        results = holder(row(listing, self.board, grow=self.board))
        self._right = QStackedWidget()
        self._right.addWidget(invitation)
        self._right.addWidget(results)
        progress = JobBar(self.boards.job)
        progress.setFixedWidth(320)
        body = row(self.tuning, self._right)
        body.setStretch(0, 1)
        body.setStretch(1, 2)
        top = row(*map(button, sources), button(self.clear, "quiet"), STRETCH, self._halted, progress)
        self.setLayout(column(top, body, grow=body))
        self.setFocusProxy(self.table)

    def _ask_folder(self, *, good: bool) -> None:
        title = self.tr("Choose a folder of good boards") if good else self.tr("Choose a folder of bad boards")
        if folder := QFileDialog.getExistingDirectory(self, title):
            self.boards.add_folder(Path(folder), good=good)

    def _add_verified(self) -> None:
        if self.draft.recipe:
            self.boards.add_verified(self.draft.recipe)

    def _clear(self) -> None:
        self.board.clear()
        self.boards.clear()

    def _mistakes(self) -> list[int]:
        return [index for index, trial in enumerate(self.trials) if trial.is_escape or trial.is_false_call]

    def _open_next_mistake(self) -> None:
        self._open_next_of(self._mistakes())

    def _open_next_of(self, indices: list[int]) -> None:
        marked = self.table.marked()
        self._open(indices[(indices.index(marked) + 1) % len(indices)] if marked in indices else indices[0])

    def _open(self, index: int) -> None:
        if self.draft.recipe:
            specimen = self.trials[index].specimen
            self.table.mark(index)
            self.board.open(specimen.origin, specimen.name, self.draft.recipe)

    def _outcome(self, trial: Trial) -> tuple[str, str, str]:
        """In words, then its symbol and that symbol's colour."""
        if trial.inspection.verdict is Verdict.ERROR:
            return Verdict.ERROR.value, "help-circle-outline", theme.MUTED
        if trial.is_escape:
            return self.tr("Escape"), "error", theme.WARNING
        if trial.is_false_call:
            return self.tr("False call"), "error", theme.WARNING
        if trial.specimen.good:
            return self.tr("Passed"), "ok", theme.GOOD
        return self.tr("Caught"), "ng", theme.BAD

    def _cell(self, row: int, column: int, role: int) -> object:
        if row >= len(self.trials):
            return None
        trial = self.trials[row]
        inspection = trial.inspection
        if role == Role.DisplayRole:
            score = "" if inspection.score is None else score_words(inspection.score)
            return (trial.specimen.name, score, self._outcome(trial)[0])[column]
        if role == Role.DecorationRole and column == 2:
            return theme.icon(*self._outcome(trial)[1:])
        if role == Role.DecorationRole and column == 0 and inspection.hidden:
            return theme.icon("eye-off-outline", theme.WARNING)
        if role == Role.ToolTipRole:
            hidden = self.tr("Calls hidden by size: {0}").format(len(inspection.hidden)) if inspection.hidden else None
            return plain_tooltip("\n".join(filter(None, (inspection.source, inspection.reason, hidden))))
        return None
