"""Joins the filters, the list, the charts and the saving."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction, QActionGroup, QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from pcb_inspector.autoencoder.runtime import Device
from pcb_inspector.errors import InspectorError
from pcb_inspector.gui import theme
from pcb_inspector.gui.inspect.scanner import Scanner
from pcb_inspector.gui.records.charts_page import ChartsPage
from pcb_inspector.gui.records.filter_bar import FilterBar
from pcb_inspector.gui.records.queries import Found, figures, find
from pcb_inspector.gui.records.records_page import RecordsPage
from pcb_inspector.gui.records.saving import SavingBar
from pcb_inspector.gui.records.summary import Summary
from pcb_inspector.gui.widgets.controls import GAP_PX, MARGIN_PX, Label, action, button, column, row, switch
from pcb_inspector.gui.widgets.job import Job, explained
from pcb_inspector.gui.widgets.message_page import MessagePage
from pcb_inspector.gui.words import sentence
from pcb_inspector.paths import as_text
from pcb_inspector.store.search import RecordFilter


class RecordsWorkspace(QWidget):
    """GUI thread only; call `finish` before it is destroyed."""

    status_line_changed = Signal(str)

    def __init__(self, device: Device) -> None:
        super().__init__()
        self.found: Found | None = None
        self.searching, self.charting, self._recounting = Job(self), Job(self), Job(self)
        self.scanner = Scanner(self)  # or the R and the X of a serial number would answer calls
        self.filters = FilterBar()
        self.summary = Summary()
        self.saving = SavingBar(self._typed)
        self.notice = Label(wrap=True)
        self.disk_warning = Label(role="warning", wrap=True)
        self.message = MessagePage()
        self.page = RecordsPage(self.scanner)
        self.charts = ChartsPage()
        self.show_list = switch(self, self.tr("List"), "Ctrl+L", self._show_page, on=True)
        self.show_charts = switch(self, self.tr("Charts"), "Ctrl+H", self._show_page, on=False)
        self.refresh = action(self, self.tr("Refresh"), "F5", self._search, "refresh")
        self.to_list = action(self, self.tr("Go to the list"), "Esc", self.page.list.setFocus)
        self._lay_out()
        self.setFocusProxy(self.filters.serial)
        self.filters.changed.connect(self._search)
        self.page.verifier.saved.connect(self._recount)
        self.saving.saved.connect(lambda text: self._notify(text, "note"))
        for failed in (self.charting.failed, self._recounting.failed, self.page.failed, self.saving.job.failed):
            failed.connect(self._notify)
        self.searching.failed.connect(self._give_up)

    def finish(self) -> None:
        for job in self.findChildren(Job):
            job.finish()

    def menus(self) -> dict[str, list[tuple[QAction, ...]]]:
        filters, page, viewer = self.filters, self.page, self.page.evidence.viewer
        return {
            self.tr("&Records"): [
                (self.show_list, self.show_charts, self.refresh),
                (self.to_list, page.previous_record, page.next_record),
                (self.saving.export, self.saving.report),
            ],
            self.tr("&Filter"): [(filters.find_serial, filters.widen, filters.clear), tuple(filters.spans)],
            self.tr("&Calls"): [
                (page.evidence.previous_call, page.evidence.next_call),
                (page.enter_name, page.verifier.real, page.verifier.false, page.verifier.kind),
                (page.verifier.undo,),
            ],
            self.tr("&View"): [
                (viewer.board, viewer.golden, viewer.restored),
                (viewer.heatmap,),
                (viewer.zoom_in, viewer.zoom_out, viewer.fit),
            ],
        }

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():  # coming back to this workspace, not to a minimised window
            self._search()

    def _lay_out(self) -> None:
        self.show_list.setIcon(theme.icon("format-list-bulleted"))
        self.show_charts.setIcon(theme.icon("chart-line"))
        one_of = QActionGroup(self)
        choices = row(*(button(one_of.addAction(choice)) for choice in (self.show_list, self.show_charts)))
        choices.setSpacing(2)
        bar = row(choices, self.summary, row(button(self.refresh, icon_only=True), self.saving), grow=self.summary)
        bar.setSpacing(3 * GAP_PX)
        self._pages = QStackedWidget()
        for page in (self.message, self.page, self.charts):
            self._pages.addWidget(page)
        self.notice.hide()
        self.disk_warning.hide()
        parts = (self.filters, bar, self.notice, self._pages, self.disk_warning)
        self.setLayout(column(*parts, grow=self._pages, margin_px=MARGIN_PX))

    def _typed(self) -> RecordFilter | None:
        try:
            return self.filters.wanted()
        except InspectorError as error:
            self._give_up(explained(error))
            return None

    def _search(self) -> None:
        if typed := self._typed():
            self.searching.start(lambda _: find(typed), self._show_found)

    def _recount(self) -> None:
        if before := self.found:
            self._recounting.start(lambda _: find(before.wanted), partial(self._show_recounted, before))

    def _show_recounted(self, before: Found, found: Found) -> None:
        """The list is left as it is, under the hands of whoever verifies."""
        if self.found is before:
            self._show_totals(found)

    def _give_up(self, reason: str) -> None:
        """The last search's records must not pass for the answer to this one."""
        self.searching.cancel()
        self.found = None
        self.summary.show_found(None)
        self.message.say(theme.icon("error", theme.WARNING), self.tr("Nothing was searched"), sentence(reason))
        self._show_page()
        self.status_line_changed.emit("")

    def _show_found(self, found: Found) -> None:
        self.found = found
        self.notice.hide()
        self.filters.offer(found.names)
        self.page.show_found(found)
        if found.wanted.describe() == RecordFilter().describe():
            text = self.tr("Every board that the station inspects is recorded here, with its pictures.")
            self.message.say(theme.icon("chart-box-outline", theme.MUTED), self.tr("No records yet"), text)
        else:
            title = self.tr("No record fits the filters")
            is_whole = found.wanted.serial and "*" not in found.wanted.serial
            ways = (self.filters.widen, self.filters.clear) if is_whole else (self.filters.clear,)
            self.message.say(theme.icon("filter-outline", theme.MUTED), title, "", ways)
        self._show_page()
        self._show_totals(found)

    def _show_totals(self, found: Found) -> None:
        self.summary.show_found(found)
        self._warn_of_disk(found)
        self.status_line_changed.emit(self._status_line(found))

    def _warn_of_disk(self, found: Found) -> None:
        use, lines = found.disk_use, []
        if use.over_budget:
            over = self.tr(
                "Evidence is over its budget: {0:.2f} of {1:g} GB. Unverified NG boards hold {2:.2f} GB, which is "
                "never removed. Verify them, or raise the budget in the settings."
            )
            lines.append(over.format(use.bytes / 1e9, found.retention.budget_gb, use.unverified_bytes / 1e9))
        if use.offline_is_full:
            full = self.tr(
                "New offline and demo boards keep no pictures: their share of the budget is full. "
                "Raise the budget, or delete the folders “offline” and “demo” under {0}."
            )
            lines.append(full.format(as_text(use.folder)))
        self.disk_warning.setText("\n".join(f"\N{WARNING SIGN} {line}" for line in lines))
        self.disk_warning.setVisible(bool(lines))

    def _status_line(self, found: Found) -> str:
        use, takes = found.disk_use, self.tr("boards with evidence: {0}, in {1:.2f} of {2:g} GB")
        parts = [self.tr("Records found: {0}").format(found.counts.total)]
        if found.not_production:
            parts.append(self.tr("offline or demo among them: {0}").format(found.not_production))
        parts.append(takes.format(use.boards, use.bytes / 1e9, found.retention.budget_gb))
        return " · ".join(parts)

    def _show_page(self) -> None:
        if self.found is None or not self.found.page:
            self._pages.setCurrentWidget(self.message)
        elif self.show_list.isChecked():
            self._pages.setCurrentWidget(self.page)
        else:
            wanted = self.found.wanted
            self.charts.setEnabled(False)  # greyed until they are this search's
            self.charting.start(lambda _: figures(wanted), self.charts.show_figures)
            self._pages.setCurrentWidget(self.charts)
        self.page.setEnabled(self._pages.currentWidget() is self.page)  # nobody answers a call that is out of sight

    def _notify(self, text: str, role: str = "fault") -> None:
        self.notice.set_role(role)
        self.notice.setText(sentence(text))
        self.notice.show()
