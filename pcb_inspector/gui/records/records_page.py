"""The list of records beside the one that is open, whose calls a named person may answer."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QSplitter, QWidget

from pcb_inspector.gui.inspect.run import Run
from pcb_inspector.gui.inspect.scanner import Scanner
from pcb_inspector.gui.inspect.verifier import Verifier
from pcb_inspector.gui.records.evidence_view import EvidenceView
from pcb_inspector.gui.records.facts_panel import FactsPanel
from pcb_inspector.gui.records.queries import Found, Opened, next_page, open_record, steps_of
from pcb_inspector.gui.records.record_list import RecordList
from pcb_inspector.gui.widgets.controls import GAP_PX, Label, action, column, row
from pcb_inspector.gui.widgets.job import Job
from pcb_inspector.store.records import Record
from pcb_inspector.store.search import RecordFilter
from pcb_inspector.store.verification import Step

_FACTS_PX = 300


class RecordsPage(QWidget):
    failed = Signal(str)

    def __init__(self, scanner: Scanner) -> None:
        super().__init__()
        self.list = RecordList()
        self.evidence = EvidenceView()
        self.facts = FactsPanel()
        self.who = QLineEdit(placeholderText=self.tr("Your name  (F2)"))
        self.who.setAccessibleName(self.tr("Verify as"))
        self._run = Run(self)  # of the open record alone
        self.verifier = Verifier(self._run, scanner, self.who.text, marking=False)
        self.enter_name = action(self, self.tr("Enter your name"), "F2", self._ask_name, "account-outline")
        self.previous_record = action(self, self.tr("Newer record"), "PgUp", self.list.choose_previous)
        self.next_record = action(self, self.tr("Older record"), "PgDown", self.list.choose_next)
        self._wanted = RecordFilter()
        self._open_id: int | None = None
        self._opened: Opened | None = None  # None while another is on its way
        self._paging, self._opening, self._retelling = Job(self), Job(self), Job(self)
        side = QWidget()
        side.setFixedWidth(_FACTS_PX)
        name = row(Label(self.tr("Verify as"), "muted"), self.who)
        side.setLayout(column(self.facts, name, self.verifier, grow=self.facts))
        splitter = QSplitter(childrenCollapsible=False, handleWidth=GAP_PX)
        splitter.addWidget(self.list)
        splitter.addWidget(self.evidence)
        splitter.setSizes([5400, 4300])
        self.setLayout(row(splitter, side, grow=splitter))
        self.list.chosen.connect(lambda line: self._open(self.list.records[line].id))
        self.list.more_wanted.connect(self._fetch_more)
        self.facts.attempt_chosen.connect(self._open)
        self.who.textChanged.connect(self._offer_answers)
        self.who.returnPressed.connect(self.list.setFocus)
        self.evidence.calls.chosen.connect(self.verifier.choose)
        self.verifier.changed.connect(self._show_chosen)
        self.verifier.saved.connect(self._show_saved)
        for job in (self._paging, self._opening, self._retelling):
            job.failed.connect(self.failed)
        self._offer_answers()

    def show_found(self, found: Found) -> None:
        """The same search again keeps the open record; a new one opens its newest."""
        self._paging.cancel()
        self.list.show_first(found.page)
        if found.wanted != self._wanted:
            self._wanted, self._open_id = found.wanted, None
        if self._open_id:
            self._open(self._open_id)
        elif found.page:
            self._open(found.page[0].id)

    def _fetch_more(self) -> None:
        wanted, last = self._wanted, self.list.records[-1]
        self._paging.start(lambda _: next_page(wanted, last), self.list.add)

    def _open(self, record_id: int) -> None:
        self._open_id, self._opened = record_id, None
        self._run.begin(None, [])  # a key that comes now is not meant for the record that is still in view
        self.list.mark_record(record_id)
        self._opening.start(lambda _: open_record(record_id), self._show)

    def _show(self, opened: Opened) -> None:
        self.evidence.show_evidence(opened)
        self.facts.show_facts(opened)
        self._opened = opened
        self._run.begin(None, [opened.record])

    def _ask_name(self) -> None:
        self.who.setFocus()
        self.who.selectAll()

    def _offer_answers(self) -> None:
        self.verifier.setEnabled(bool(self.who.text().strip()))

    def _show_chosen(self) -> None:
        if self._opened:
            self.evidence.show_chosen(self.verifier.chosen)

    def _show_saved(self, record: Record) -> None:
        """Its row stays, even if it no longer fits the filters, so that the answer can be undone."""
        self.list.renew(record)
        if self._open_id == record.id and not self._opened:  # the copy on its way may be older
            self._open(record.id)
        elif self._opened and self._opened.record.id == record.id:
            self._opened = replace(self._opened, record=record)
            self.evidence.show_answers(record)
            if record not in self._run.records.values():  # it was opened again before the log had this
                self._run.begin(None, [record])
            self._show_chosen()
            self._retelling.start(lambda _: steps_of(record.id), partial(self._show_steps, record))

    def _show_steps(self, record: Record, steps: list[Step]) -> None:
        if self._opened and self._opened.record is record:
            self.facts.show_facts(replace(self._opened, steps=steps))
