"""Trying a change, or an older revision, on the stored boards before it is put in force."""

from collections.abc import Callable
from pathlib import PurePath

from PySide6.QtWidgets import QStackedWidget

from pcb_inspector.autoencoder.runtime import Device
from pcb_inspector.gui import theme
from pcb_inspector.gui.setup.board_panel import BoardPanel
from pcb_inspector.gui.setup.draft import Draft
from pcb_inspector.gui.setup.figure import Figure
from pcb_inspector.gui.setup.forms import NumberBox
from pcb_inspector.gui.setup.page import Page, evenly, holder
from pcb_inspector.gui.widgets.controls import STRETCH, Label, action, button, column, row
from pcb_inspector.gui.widgets.job import Job, JobBar, Progress
from pcb_inspector.gui.widgets.message_page import MessagePage
from pcb_inspector.gui.widgets.table import Column, Role, Table
from pcb_inspector.inspection.values import Verdict
from pcb_inspector.store.log import Log
from pcb_inspector.store.recipes import Recipe, load_recipe
from pcb_inspector.teaching.replay import MOST_REPLAYED, Flip, Replay, replay

_MOST_BOARDS = 100_000


class ReplayPage(Page):
    def __init__(self, draft: Draft, device: Device) -> None:
        super().__init__(draft)
        self.job = Job(self)
        self.result: Replay | None = None
        self._device = device
        self._tried: Recipe | None = None
        self._asked_with: Recipe | None = None  # the draft of that moment
        self._flips: tuple[Flip, ...] = ()
        self.run = action(self, self.tr("Replay the changes"), "", self.replay_draft, "replay")
        self.most = NumberBox(self.tr("Newest boards"), 0, 1, _MOST_BOARDS)
        self.most.setToolTip(self.tr("As many of the newest verified boards, and of the newest bad ones, go too."))
        self.most.setValue(MOST_REPLAYED)
        self.subject = Label(role="strong")
        self.replayed = Figure(self.tr("Replayed"))
        self.to_ng = Figure(self.tr("Would be stopped"))
        self.to_ok = Figure(self.tr("Would pass"))
        self.escapes = Figure(self.tr("New escapes"))
        columns = (
            Column(self.tr("Record"), "0000000", numeric=True),
            Column(self.tr("Board")),
            Column(self.tr("Now"), "ERROR MM"),
            Column(self.tr("Would be"), "ERROR MM"),
            Column(self.tr("Verified as"), self.tr("Bad: an escape") + "MMM"),
        )
        self.table = Table(columns, self._cell)
        self.table.setAccessibleName(self.tr("Verdicts that would flip"))
        self.board = BoardPanel(device, self.tr("No verdict would flip"), self.tr("Each board is judged as it is now."))
        self.message = MessagePage()
        self._lay_out()
        self.table.chosen.connect(self._open)
        self.job.busy_changed.connect(self.refresh)
        draft.changed.connect(self._drop_outdated)

    def replay_draft(self) -> None:
        if recipe := self.draft.recipe:
            self._start(self.tr("The unsaved changes"), lambda: recipe)

    def replay_revision(self, number: int) -> None:
        if saved := self.draft.saved:
            self._start(self.tr("Revision {0}").format(number), lambda: load_recipe(saved.folder, number))

    def summary_of(self, revision: int | None = None) -> str:
        """What a replay of that revision, or else of the draft, has shown."""
        tried, result = self._tried, self.result
        if tried is None or result is None or (None if tried is self.draft.recipe else tried.revision) != revision:
            return self.tr("It has not been replayed on the stored boards.")
        words = self.tr(
            "Stored boards replayed: {0}. Skipped for want of a picture: {1}. Verdicts that flip: {2}, of them to OK: "
            "{3}. Verified bad boards that would pass: {4}."
        )
        passed = [flip for flip in result.flips if flip.after is Verdict.OK]
        escapes = sum(flip.is_escape for flip in passed)
        return words.format(result.boards, result.skipped, len(result.flips), len(passed), escapes)

    def show_recipe(self, recipe: Recipe) -> None:
        self.run.setEnabled(bool(self.draft.changes) and not self.job.busy)
        self._pages.setCurrentIndex(int(bool(self.result and self.result.boards)))
        if self.job.busy:
            title, text = self.tr("Replaying…"), ""
        elif self.result:
            title = self.tr("There is no stored board to replay")
            text = self.tr("Boards are stored as this product is inspected. Until then, try the change under Tune.")
            if self.result.skipped:
                text = self.tr("Records without a picture: {0}. Try the change under Tune.").format(self.result.skipped)
        else:
            title = self.tr("See what a change would do") if self.draft.changes else self.tr("Nothing has changed yet")
            text = self.tr(
                "A replay judges the stored boards of this product again, with and without the unsaved changes, and "
                "lists each verdict that would flip. No record is written or altered."
            )
        self.message.say(theme.icon("replay", theme.MUTED), title, text)

    def _lay_out(self) -> None:
        figures = evenly(self.replayed, self.to_ng, self.to_ok, self.escapes)
        results = holder(evenly(column(figures, self.table, grow=self.table), self.board))
        self._pages = QStackedWidget()
        self._pages.addWidget(self.message)
        self._pages.addWidget(results)
        progress = JobBar(self.job)
        progress.setFixedWidth(320)
        limit = (Label(self.most.accessibleName(), "muted"), self.most)
        top = row(button(self.run, "primary"), *limit, STRETCH, self.subject, progress)
        self.setLayout(column(top, self._pages, grow=self._pages))

    def _start(self, subject: str, recipe: Callable[[], Recipe]) -> None:
        self.most.interpretText()
        most, device = round(self.most.value()), self._device

        def work(progress: Progress) -> tuple[Recipe, Replay]:
            with Log() as log:
                return (tried := recipe()), replay(tried, log, most=most, device=device, progress=progress.of_stage)

        self._forget()
        self._asked_with = self.draft.recipe
        self.job.start(work, lambda outcome: self._show_result(subject, *outcome))
        self.refresh()

    def _drop_outdated(self) -> None:
        if self._asked_with is not None and self._asked_with is not self.draft.recipe:
            self._forget()
            self.refresh()

    def _forget(self) -> None:
        self.job.cancel()
        self.result = self._tried = self._asked_with = None
        self._flips = ()
        self.table.set_length(0)
        self.subject.clear()
        self.board.clear()

    def _show_result(self, subject: str, tried: Recipe, result: Replay) -> None:
        self._tried, self.result = tried, result
        self._flips = result.flips
        self.table.set_length(len(self._flips))
        self.subject.setText(self.tr("{0}, against the revision in force").format(subject))
        stopped = sum(flip.before is Verdict.OK for flip in result.flips)
        passed = [flip for flip in result.flips if flip.after is Verdict.OK]
        escapes, unverified = sum(flip.is_escape for flip in passed), sum(flip.human is None for flip in passed)
        self.replayed.show_count(result.boards, self.tr("{0} skipped").format(result.skipped))
        self.to_ng.show_count(stopped, self.tr("that are OK now"))
        self.to_ok.show_count(len(passed), self.tr("{0} not verified").format(unverified))
        self.escapes.show_count(escapes, self.tr("verified as bad"), fine=False if escapes else None)
        self.refresh()
        if self._flips:
            self.table.mark(0)
            self._open(0)

    def _open(self, index: int) -> None:
        """With whichever recipe has calls to show."""
        flip = self._flips[index]
        if flip.before is Verdict.NG:
            recipe, title = self.draft.saved, self.tr("{0}: the calls that would be lost")
        else:
            recipe, title = self._tried, self.tr("{0}: as it would be judged")
        if recipe:
            self.board.open(flip.record_id, title.format(_name(flip)), recipe)

    def _cell(self, row: int, column: int, role: int) -> object:
        if row >= len(self._flips):
            return None
        flip = self._flips[row]
        if role == Role.DisplayRole:
            bad = self.tr("Bad: an escape") if flip.is_escape else self.tr("Bad")
            human = (
                self.tr("Not verified") if flip.human is None else self.tr("Good") if flip.human is Verdict.OK else bad
            )
            return (str(flip.record_id), _name(flip), flip.before.value, flip.after.value, human)[column]
        if role == Role.DecorationRole and column in (2, 3):
            return theme.verdict_icon(flip.before if column == 2 else flip.after)
        if role == Role.DecorationRole and column == 4 and flip.is_escape:
            return theme.icon("error", theme.WARNING)
        return None


def _name(flip: Flip) -> str:
    return flip.serial or PurePath(flip.source).name
