"""Tells of an unexpected error. It uses Qt alone, so that it still opens when the rest of the window cannot load."""

import traceback

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices, QFontDatabase, QGuiApplication
from PySide6.QtWidgets import QDialog, QHBoxLayout, QLabel, QPlainTextEdit, QPushButton, QVBoxLayout, QWidget

from pcb_inspector import __version__
from pcb_inspector.diagnostics import diagnostic_log, diagnostics_folder, summary_of
from pcb_inspector.errors import InspectorError
from pcb_inspector.paths import as_text

_MOST_ERRORS = 20  # the diagnostic log has the rest
_LONGEST_CAUSE = 300


class ErrorDialog(QDialog):
    """It takes no keys until it is clicked, so no scan is lost in it, and no scan's Enter closes it."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setWindowTitle(self.tr("PCB Inspector"))
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        self._errors = 0
        self.title, self.consequence, self.cause = _label("title"), _label(""), _label("fault")
        self.where = _label("muted")
        self.where.setText(self.tr("The details are also in {0}").format(as_text(diagnostic_log())))
        self.details = QPlainTextEdit(readOnly=True)
        self.details.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.details.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        buttons = QHBoxLayout()
        for text, slot in (
            (self.tr("Copy details"), self._copy),
            (self.tr("Open that folder"), self._open_folder),
            (self.tr("Close"), self.reject),
        ):
            button = QPushButton(text, autoDefault=False)
            button.clicked.connect(slot)
            buttons.addWidget(button)
        buttons.insertStretch(2)
        layout = QVBoxLayout(self)
        layout.setSpacing(10)
        for part in (self.title, self.consequence, self.cause, self.details, self.where):
            layout.addWidget(part)
        layout.addLayout(buttons)
        self.resize(680, 440)

    def add(self, error: BaseException, consequence: str) -> None:
        """While the dialog is open, further errors join the first."""
        if not self.isVisible():
            self._errors = 0
            self.details.setPlainText(f"PCB Inspector {__version__}")
            cause = str(error) if isinstance(error, InspectorError) else summary_of(error)
            self.cause.setText(as_text(cause)[:_LONGEST_CAUSE])
        self._errors += 1
        several = self.tr("{0} unexpected errors").format(self._errors)
        self.title.setText(several if self._errors > 1 else self.tr("An unexpected error"))
        self.consequence.setText(consequence)
        if self._errors <= _MOST_ERRORS:
            self.details.appendPlainText(as_text("".join(traceback.format_exception(error))))

    def add_failed_start(self, error: BaseException) -> None:
        self.add(error, self.tr("The window cannot open. The command “pcb-inspector doctor” may say what to mend."))

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText(self.details.toPlainText())

    def _open_folder(self) -> None:
        QDesktopServices.openUrl(QUrl.fromLocalFile(diagnostics_folder()))


def _label(role: str) -> QLabel:
    label = QLabel(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
    label.setProperty("role", role)
    return label
