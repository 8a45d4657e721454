"""Export and report, of the records that the filters select."""

from collections.abc import Callable
from datetime import date
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from pcb_inspector.gui.widgets.controls import action, button, row
from pcb_inspector.gui.widgets.job import Job, JobBar, Progress
from pcb_inspector.gui.widgets.save_dialog import FileFormat, ask_file, csv_formats
from pcb_inspector.paths import as_text
from pcb_inspector.reports.export import export
from pcb_inspector.reports.output import Progress as Reporting
from pcb_inspector.reports.report import report
from pcb_inspector.store.log import Log
from pcb_inspector.store.search import RecordFilter

_BAR_PX = 230

Writer = Callable[[Log, RecordFilter, Path, FileFormat, Reporting], int]


class SavingBar(QWidget):
    saved = Signal(str)  # what to tell the user

    def __init__(self, typed: Callable[[], RecordFilter | None]) -> None:
        super().__init__()
        self._typed = typed
        self.job = Job(self)
        self.progress = JobBar(self.job)
        self.progress.setFixedWidth(_BAR_PX)
        self.export = action(self, self.tr("Export…"), "Ctrl+E", self._export, "export")
        self.report = action(self, self.tr("Report…"), "Ctrl+P", self._report, "file-chart-outline")
        self._buttons = (button(self.export), button(self.report))
        self.setLayout(row(self.progress, *self._buttons))
        self.job.busy_changed.connect(self._show_busy)

    def _show_busy(self, busy: bool) -> None:
        for its_button in self._buttons:
            its_button.defaultAction().setEnabled(not busy)
            its_button.setVisible(not busy)

    def _export(self) -> None:
        others = [
            FileFormat(self.tr("JSON Lines"), ".jsonl"),
            FileFormat(self.tr("VOC boxes of verified calls"), ".zip"),
        ]
        self._save(self.tr("Export the records"), self.tr("records"), [*csv_formats(), *others], _write_export)

    def _report(self) -> None:
        formats = [FileFormat(self.tr("Web page"), ".html"), FileFormat(self.tr("PDF"), ".pdf")]
        self._save(self.tr("Save a report"), self.tr("report"), formats, _write_report)

    def _save(self, title: str, stem: str, formats: list[FileFormat], write: Writer) -> None:
        typed = self._typed()
        if typed is None or not (answer := ask_file(self, title, f"{stem}-{date.today()}", formats)):
            return
        out, its_format = answer
        saving, saved = self.tr("Saving…"), self.tr("Saved {0}. Records in it: {1}.")

        def work(progress: Progress) -> int:
            with Log() as log:
                return write(log, typed, out, its_format, lambda _, share: progress.of_stage(saving, share))

        self.job.start(work, lambda count: self.saved.emit(saved.format(as_text(out), count)))


def _write_export(log: Log, wanted: RecordFilter, out: Path, its_format: FileFormat, progress: Reporting) -> int:
    return export(log, wanted, out, separator=its_format.separator, progress=progress)


def _write_report(log: Log, wanted: RecordFilter, out: Path, _format: FileFormat, progress: Reporting) -> int:
    return report(log, wanted, out, progress=progress)
