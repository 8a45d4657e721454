"""Who changed the recipe, when and why."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from pcb_inspector.gui import theme
from pcb_inspector.gui.setup.draft import Draft
from pcb_inspector.gui.setup.facts import FactSheet
from pcb_inspector.gui.setup.page import SIDE_PX
from pcb_inspector.gui.widgets.controls import Label, action, button, column, panel, row
from pcb_inspector.gui.widgets.table import Column, Role, Table
from pcb_inspector.gui.words import plain_tooltip, sentence
from pcb_inspector.store.history import Entry
from pcb_inspector.store.search import local_text


class RevisionsPage(QWidget):
    """Works on a damaged recipe too, since a roll back is what mends one."""

    replay_wanted = Signal(int)
    roll_back_wanted = Signal(int)

    def __init__(self, draft: Draft) -> None:
        super().__init__()
        self._draft = draft
        self._entries: list[Entry] = []  # newest first
        columns = (
            Column(self.tr("Revision"), self.tr("{0}, in force").format("0000") + "MM"),
            Column(self.tr("When"), "0000-00-00 00:00:00 "),
            Column(self.tr("Who"), "M" * 12),
            Column(self.tr("Threshold"), "00.00", numeric=True),
            Column(self.tr("Why")),
        )
        self.table = Table(columns, self._cell)
        self.table.setAccessibleName(self.tr("Revisions"))
        self.title = Label(role="title")
        self.details = FactSheet()
        self.replay = action(
            self,
            self.tr("Replay this revision"),
            "",
            lambda: self.replay_wanted.emit(self._chosen().revision),
            "replay",
        )
        self.roll_back = action(
            self,
            self.tr("Roll back to it…"),
            "",
            lambda: self.roll_back_wanted.emit(self._chosen().revision),
            "history",
        )
        note = Label(self.tr("Rolling back adds a revision, so none is ever lost."), "muted", wrap=True)
        commands = row(button(self.replay, wide=True), button(self.roll_back, wide=True))
        side = panel(column(self.title, self.details, note, commands, grow=self.details))
        side.setFixedWidth(SIDE_PX)
        self.setLayout(row(self.table, side, grow=self.table))
        self.setFocusProxy(self.table)
        self.table.chosen.connect(self._show_chosen)
        draft.changed.connect(self._list)

    def _list(self) -> None:
        entries = self._draft.opened.entries[::-1] if self._draft.opened else []
        if entries and entries != self._entries:
            self._entries = entries
            self.table.set_length(len(entries))
            self.table.mark(0)
            self._show_chosen()

    def _chosen(self) -> Entry:
        return self._entries[self.table.marked() or 0]

    def _show_chosen(self) -> None:
        entry = self._chosen()
        self.title.setText(self.tr("Revision {0}").format(entry.revision))
        self.roll_back.setEnabled(entry is not self._entries[0] and not entry.damaged)
        self.replay.setEnabled(self.roll_back.isEnabled() and self._draft.saved is not None)
        if entry.damaged:
            self.details.show_facts((), warnings=[entry.why])
            return
        facts = [
            (self.tr("When"), local_text(entry.created)),
            (self.tr("Who"), entry.who or self.tr("Not recorded")),
            (self.tr("Why"), sentence(entry.why)),
            (self.tr("Changes"), "\n".join(map(sentence, entry.changes)) or self.tr("None")),
        ]
        self.details.show_facts(facts)

    def _cell(self, row: int, column: int, role: int) -> object:
        if row >= len(self._entries):
            return None
        entry = self._entries[row]
        if role == Role.DisplayRole:
            number = self.tr("{0}, in force").format(entry.revision) if row == 0 else str(entry.revision)
            if entry.damaged:
                return (self.tr("{0}, damaged").format(entry.revision), "", "", "", sentence(entry.why))[column]
            return (number, local_text(entry.created), entry.who, f"{entry.threshold:.2f}", sentence(entry.why))[column]
        if role == Role.DecorationRole and column == 0 and (entry.damaged or row == 0):
            return theme.icon("error", theme.WARNING) if entry.damaged else theme.icon("ok", theme.GOOD)
        return plain_tooltip(entry.why) if role == Role.ToolTipRole else None
