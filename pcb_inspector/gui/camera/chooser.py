"""Which camera to use, and what triggers it."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QFormLayout,
    QLineEdit,
    QStackedWidget,
    QWidget,
)

from pcb_inspector.gui import theme
from pcb_inspector.gui.widgets.controls import STRETCH, Label, action, button, column, row
from pcb_inspector.gui.widgets.job import Job
from pcb_inspector.gui.widgets.message_page import MessagePage
from pcb_inspector.gui.widgets.table import Column, Role, Table
from pcb_inspector.gui.words import sentence
from pcb_inspector.paths import as_text
from pcb_inspector.sources.camera.finding import list_cameras, split_id
from pcb_inspector.sources.camera.values import DEFAULT_LINE, CameraError, CameraInfo, Transport, Trigger


@dataclass(frozen=True)
class CameraChoice:
    camera_id: str | None  # None: the user would rather replay a folder
    trigger: Trigger = Trigger.SOFTWARE
    line: str = DEFAULT_LINE
    producers: tuple[Path, ...] = ()  # those that were given, and any that the user added


class CameraChooser(QWidget):
    """Searches only when the user asks, since a search is a broadcast. Call `finish` before it goes."""

    changed = Signal()
    folder_wanted = Signal()

    def __init__(self, producers: Iterable[Path] = (), current: CameraChoice | None = None) -> None:
        super().__init__()
        current = current or CameraChoice(None)
        self.producers = tuple(dict.fromkeys((*producers, *current.producers)))
        self.cameras: list[CameraInfo] = []
        self._job = Job(self)
        self.search = action(self, self.tr("Search"), "", self._search, "magnify")
        self._add = action(self, self.tr("Add a driver…"), "", self._add_producer, "puzzle-outline")
        self._add.setToolTip(self.tr("Choose the GenTL producer (.cti) that came with a camera of another make"))
        self._replay = action(self, self.tr("Replay a folder instead"), "", self.folder_wanted.emit, "folder")
        columns = (Column(self.tr("Camera")), Column(self.tr("Serial"), "0" * 14), Column(self.tr("Link"), "M" * 8))
        self.table = Table(columns, self._cell)
        self.message = MessagePage()
        self.problems = Label(role="warning", wrap=True)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.message)
        self._pages.addWidget(self.table)
        commands = row(button(self.search, "primary"), button(self._add), STRETCH)
        self.setLayout(column(commands, self._pages, self.problems, self._form(current), grow=self._pages))
        self._say(
            "camera-outline",
            self.tr("Search for cameras, or type an ID"),
            self.tr("A search asks the USB ports and every network that this computer is on."),
        )
        self.table.chosen.connect(lambda at: self.camera_id.setText(self.cameras[at].id))
        self._job.failed.connect(lambda problem: self._show_found(([], [problem])))
        self._job.busy_changed.connect(self.search.setDisabled)

    def choice(self) -> CameraChoice | None:
        """None until the ID is one that a camera could have."""
        try:
            split_id(self.camera_id.text())
        except CameraError:
            return None
        line = self.line.text().strip() or DEFAULT_LINE
        return CameraChoice(self.camera_id.text().strip(), Trigger(self.trigger.currentData()), line, self.producers)

    def finish(self) -> None:
        self._job.finish()

    def _form(self, current: CameraChoice) -> QFormLayout:
        self.camera_id = QLineEdit(current.camera_id or "", placeholderText=self.tr("such as usb:40012345"))
        self.trigger = QComboBox()
        self.trigger.addItem(self.tr("Key, pedal, scanner or PLC"), Trigger.SOFTWARE.value)
        self.trigger.addItem(self.tr("Automatic, once a board has arrived and is still"), Trigger.AUTO.value)
        self.trigger.addItem(self.tr("The camera's input line"), Trigger.HARDWARE.value)
        self.trigger.setCurrentIndex(self.trigger.findData(current.trigger.value))
        self.line = QLineEdit(current.line, placeholderText=DEFAULT_LINE)
        self.line.setEnabled(current.trigger is Trigger.HARDWARE)
        self.trigger.activated.connect(lambda: self.line.setEnabled(self.trigger.currentData() == Trigger.HARDWARE))
        for signal in (self.camera_id.textChanged, self.trigger.activated, self.line.textChanged):
            signal.connect(lambda: self.changed.emit())
        form = QFormLayout()
        form.addRow(self.tr("Camera ID"), self.camera_id)
        form.addRow(self.tr("Trigger"), self.trigger)
        form.addRow(self.tr("Input line"), self.line)
        return form

    def _search(self) -> None:
        producers = self.producers
        problems: list[str] = []
        self._say("magnify", self.tr("Searching…"))
        self._job.start(lambda _: (list_cameras(producers, on_problem=problems.append), problems), self._show_found)

    def _show_found(self, found: tuple[list[CameraInfo], list[str]]) -> None:
        self.cameras, problems = found
        self.table.mark(None)
        self.table.set_length(len(self.cameras))
        ids = [camera.id for camera in self.cameras]
        if ids:
            self._pages.setCurrentWidget(self.table)
            if not self.camera_id.text():
                self.camera_id.setText(ids[0])
            self.table.mark(ids.index(self.camera_id.text()) if self.camera_id.text() in ids else None)
            self.table.setFocus()
        else:
            advice = self.tr("Check its cable and power. Makes other than Basler need a driver.")
            self.message.say(
                theme.icon("camera-off-outline", theme.MUTED), self.tr("No camera found"), advice, [self._replay]
            )
        self.problems.setText("\n".join(sentence(as_text(problem)) for problem in problems))
        self.problems.setVisible(bool(problems))

    def _say(self, icon: str, title: str, text: str = "") -> None:
        self.message.say(theme.icon(icon, theme.MUTED), title, text)
        self._pages.setCurrentWidget(self.message)
        self.problems.hide()

    def _add_producer(self) -> None:
        file, _ = QFileDialog.getOpenFileName(self, self.tr("Add a driver"), "", self.tr("GenTL producers (*.cti)"))
        if file:
            self.producers = tuple(dict.fromkeys((Path(file), *self.producers)))
            self.changed.emit()
            self._say(
                "puzzle-outline", self.tr("Added {0}").format(Path(file).name), self.tr("Search for its cameras.")
            )

    def _cell(self, at: int, place: int, role: int) -> object:
        if role != Role.DisplayRole:
            return None
        camera = self.cameras[at]
        links = {Transport.USB: "USB", Transport.GIGE: "GigE", Transport.GENICAM: "GenICam"}
        link = links.get(camera.transport, self.tr("Emulator"))
        return (f"{camera.vendor} {camera.model}", camera.serial, link)[place]


class CameraDialog(QDialog):
    def __init__(self, parent: QWidget | None, current: CameraChoice | None, producers: Iterable[Path]) -> None:
        super().__init__(parent)
        self.setWindowTitle(self.tr("Choose a camera"))
        self.choice: CameraChoice | None = None
        self.chooser = CameraChooser(producers, current)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self._use = buttons.addButton(self.tr("Use this camera"), QDialogButtonBox.ButtonRole.AcceptRole)
        self._use.setDefault(True)
        self.setLayout(column(self.chooser, buttons, grow=self.chooser, margin_px=16))
        self.resize(620, min(540, round(0.92 * self.screen().availableSize().height())))
        buttons.accepted.connect(self._take_camera)
        buttons.rejected.connect(self.reject)
        self.chooser.table.doubleClicked.connect(self._take_camera)
        self.chooser.folder_wanted.connect(self._take_folder)
        self.chooser.changed.connect(self._offer)
        self.finished.connect(self.chooser.finish)
        self._offer()

    def _offer(self) -> None:
        self._use.setEnabled(self.chooser.choice() is not None)

    def _take_camera(self) -> None:
        self.choice = self.chooser.choice()
        self.accept()

    def _take_folder(self) -> None:
        self.choice = CameraChoice(None, producers=self.chooser.producers)
        self.accept()


def choose_camera(
    parent: QWidget, current: CameraChoice | None = None, producers: Iterable[Path] = ()
) -> CameraChoice | None:
    """Asks in a modal dialog. None when it is cancelled."""
    dialog = CameraDialog(parent, current, producers)
    dialog.exec()
    dialog.deleteLater()
    return dialog.choice
