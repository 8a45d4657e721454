"""The settings dialog."""

from functools import partial

from PySide6.QtCore import QSize
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFrame,
    QListWidget,
    QListWidgetItem,
    QScrollArea,
    QStackedWidget,
    QWidget,
)

from pcb_inspector.gui import theme
from pcb_inspector.gui.settings.page import Page
from pcb_inspector.gui.settings.pages import AlarmsPage, CodesPage, EvidencePage, MesPage, PlcPage, StationPage
from pcb_inspector.gui.setup.pin import unlocked
from pcb_inspector.gui.widgets.controls import STRETCH, Label, action, button, column, row
from pcb_inspector.gui.widgets.job import Job, Progress
from pcb_inspector.gui.words import sentence
from pcb_inspector.store.setting_values import MesSettings, Settings
from pcb_inspector.store.settings import RefusedValue, SettingsError, load_settings, save_settings, settings_from


def edit_settings(parent: QWidget) -> bool:
    """Asks for the PIN, if there is one, and shows the dialog. True when the settings were saved."""
    if not unlocked(parent):
        return False
    dialog = SettingsDialog(parent)
    saved = dialog.exec() == QDialog.DialogCode.Accepted
    dialog.deleteLater()
    return saved


class SettingsDialog(QDialog):
    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setWindowTitle(self.tr("Station settings"))
        self.message = Label(self.tr("Changes act from the start of the next run."), "muted", wrap=True)
        self.fault = Label(role="fault", wrap=True)
        self.fault.hide()
        settings = self._loaded()
        self.pages: dict[str, Page] = {
            "station": StationPage(settings.station),
            "plc": PlcPage(settings.plc),
            "mes": MesPage(settings.mes),
            "codes": CodesPage(settings.codes),
            "evidence": EvidencePage(settings.evidence),
            "alarms": AlarmsPage(settings.alarms),
        }
        self._job = Job(self)
        self._job.failed.connect(self._show_fault)
        test = action(self, self.tr("Test the connection"), "", self._test_broker, "lan-connect")
        self.pages["mes"].add("", row(button(test), STRETCH))

        self.sections, stack = QListWidget(), QStackedWidget()
        self.sections.setIconSize(QSize(20, 20))
        self.sections.setFixedWidth(160)
        for page in self.pages.values():
            QListWidgetItem(theme.icon(page.icon), page.title, self.sections).setSizeHint(QSize(0, 38))
            frame = QScrollArea(widgetResizable=True)  # for a low screen
            frame.setFrameShape(QFrame.Shape.NoFrame)
            frame.setWidget(page)
            stack.addWidget(frame)
        self.sections.currentRowChanged.connect(stack.setCurrentIndex)
        self.sections.setCurrentRow(0)

        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Save | QDialogButtonBox.StandardButton.Cancel)
        buttons.button(QDialogButtonBox.StandardButton.Save).setProperty("role", "primary")
        buttons.accepted.connect(self._save)
        buttons.rejected.connect(self.reject)
        body = row(self.sections, stack, grow=stack)
        body.setSpacing(20)
        self.setLayout(column(body, self.fault, row(self.message, buttons, grow=self.message), grow=body, margin_px=14))
        self.resize(QSize(860, 630).boundedTo(self.screen().availableSize() * 0.92))

    def done(self, result: int) -> None:
        self._job.finish()
        super().done(result)

    def _loaded(self) -> Settings:
        try:
            return load_settings()
        except SettingsError as error:
            advice = self.tr("The defaults are shown. Saving keeps a copy of the old file.")
            self._show_fault(f"{error}. {advice}")
            return Settings()

    def _entered(self, *sections: str) -> Settings | None:
        """None when a value is refused: its page is then shown, with the reason."""
        try:
            return settings_from({section: self.pages[section].values() for section in sections})
        except RefusedValue as error:
            page = self.pages[error.section]
            self.sections.setCurrentRow(list(self.pages).index(error.section))
            page.fields.get(error.name, page).setFocus()
            self._show_fault(f"{page.labels.get(error.name, page.title)}: {error.cause}")
            return None

    def _save(self) -> None:
        if settings := self._entered(*self.pages):
            self._job.enqueue(lambda _: save_settings(settings), lambda _: self.accept())

    def _test_broker(self) -> None:
        if not (settings := self._entered("mes")):
            return
        if not settings.mes.host:
            self._show_fault(self.tr("Give the broker's name or address first."))
            return
        self._tell(self.tr("Connecting…"), "muted")
        success = self.tr("Connected: the broker accepts this login. Nothing was sent.")
        self._job.start(partial(_log_in, settings.mes), lambda _: self._tell(success, "good"))

    def _show_fault(self, reason: str) -> None:
        self.message.clear()
        self.fault.setText(sentence(reason))
        self.fault.show()

    def _tell(self, text: str, role: str) -> None:
        self.fault.hide()
        self.message.setText(text)
        self.message.set_role(role)


def _log_in(settings: MesSettings, progress: Progress) -> None:
    from pcb_inspector.line.broker import Broker  # most stations never load the MQTT library

    with Broker(settings, lambda: progress.cancelled).connected():
        pass
