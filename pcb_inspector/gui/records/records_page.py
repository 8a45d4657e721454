"""The list of records beside the one that is open."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSplitter, QWidget

from pcb_inspector.gui.records.evidence_view import EvidenceView
from pcb_inspector.gui.records.facts_panel import FactsPanel
from pcb_inspector.gui.records.queries import Found, Opened, next_page, open_record
from pcb_inspector.gui.records.record_list import RecordList
from pcb_inspector.gui.widgets.controls import GAP_PX, action, row
from pcb_inspector.gui.widgets.job import Job
from pcb_inspector.store.search import RecordFilter

_FACTS_PX = 300


class RecordsPage(QWidget):
    failed = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.list = RecordList()
        self.evidence = EvidenceView()
        self.facts = FactsPanel()
        self.previous_record = action(self, self.tr("Newer record"), "PgUp", self.list.choose_previous)
        self.next_record = action(self, self.tr("Older record"), "PgDown", self.list.choose_next)
        self._wanted = RecordFilter()
        self._open_id: int | None = None
        self._paging, self._opening = Job(self), Job(self)
        self.facts.setFixedWidth(_FACTS_PX)
        splitter = QSplitter(childrenCollapsible=False, handleWidth=GAP_PX)
        splitter.addWidget(self.list)
        splitter.addWidget(self.evidence)
        splitter.setSizes([5400, 4300])
        self.setLayout(row(splitter, self.facts, grow=splitter))
        self.list.chosen.connect(lambda line: self._open(self.list.records[line].id))
        self.list.more_wanted.connect(self._fetch_more)
        self.facts.attempt_chosen.connect(self._open)
        for job in (self._paging, self._opening):
            job.failed.connect(self.failed)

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
        self._open_id = record_id
        self.list.mark_record(record_id)
        self._opening.start(lambda _: open_record(record_id), self._show)

    def _show(self, opened: Opened) -> None:
        self.evidence.show_evidence(opened)
        self.facts.show_facts(opened)
