"""The wizard's first step: the product's name, and its good boards from folders or the camera."""

from datetime import datetime
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFileDialog, QLineEdit, QStackedWidget, QWidget

from pcb_inspector.gui import theme
from pcb_inspector.gui.setup.camera_feed import CameraFeed
from pcb_inspector.gui.widgets.board_view import BoardView
from pcb_inspector.gui.widgets.controls import Label, action, button, column, panel, row
from pcb_inspector.gui.widgets.job import Job
from pcb_inspector.gui.widgets.message_page import MessagePage
from pcb_inspector.gui.widgets.table import Column, Role, Table
from pcb_inspector.gui.words import plain_tooltip, sentence
from pcb_inspector.inspection.values import CameraSettings, Frame
from pcb_inspector.paths import as_text, data_folder
from pcb_inspector.sources.folder import FolderSource, read_frame


class BoardsStep(QWidget):
    changed = Signal()
    failed = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.paths: list[Path] = []
        self._taken_with: dict[Path, CameraSettings] = {}
        self._unusable: dict[str, str] = {}  # the reason, by source
        self._lister, self._reader = Job(self), Job(self)
        self.name = QLineEdit(placeholderText=self.tr("such as Relay board, top side"), maxLength=80)
        self.name.setAccessibleName(self.tr("Product"))
        self.count = Label(role="heading")
        self.table = Table((Column(self.tr("#"), "000", numeric=True), Column(self.tr("Picture"))), self._cell)
        self.table.setAccessibleName(self.tr("Good boards"))
        self.add_folder = action(self, self.tr("From a folder…"), "Ctrl+O", self._ask_folder, "folder")
        self.use_camera = action(self, self.tr("From the camera…"), "", self._use_camera, "camera-outline")
        self.remove = action(self, self.tr("Take off the list"), "Del", self._remove, "close")
        self.message, self.view = MessagePage(), BoardView()
        self.feed = CameraFeed(self.tr("Set the exposure first: the recipe keeps it."))
        self._pages = QStackedWidget()
        for page in (self.message, self.view, self.feed):
            self._pages.addWidget(page)
        sources = row(button(self.add_folder, wide=True), button(self.use_camera, wide=True))
        naming = column(Label(self.tr("Product"), "heading"), self.name)
        side = panel(column(naming, self.count, sources, self.table, button(self.remove, "quiet"), grow=self.table))
        side.setFixedWidth(330)
        self.setLayout(row(side, self._pages, grow=self._pages))
        self.setFocusProxy(self.name)
        self.name.textChanged.connect(self.changed)
        self.table.chosen.connect(self._preview)
        self.feed.captured.connect(self._keep_capture)
        self.feed.folder_wanted.connect(self._ask_folder)
        for part in (self.feed, self._lister, self._reader):
            part.failed.connect(self.failed)

    @property
    def camera(self) -> CameraSettings | None:
        """What the newest captured board was taken with."""
        return next((self._taken_with[path] for path in reversed(self.paths) if path in self._taken_with), None)

    def start(self, name: str | None, camera: CameraSettings) -> None:
        """With a `name`, that product is taught anew."""
        self.paths, self._taken_with, self._unusable = [], {}, {}
        self.name.setText(name or "")
        self.name.setReadOnly(name is not None)
        self.feed.folder = data_folder() / "captures" / f"{datetime.now():%Y-%m-%d %H.%M.%S}"
        self.feed.set_settings(camera)
        self._invite()
        self._show_list()

    def add_boards_in(self, folder: Path) -> None:
        self._lister.enqueue(lambda _: FolderSource([folder]).images, self._add_files)

    def show_unusable(self, reasons: dict[str, str]) -> None:
        self._unusable = reasons
        self.table.set_length(len(self.paths))

    def _invite(self) -> None:
        advice = self.tr(
            "Use different boards that you know to be good: 5 or more if they are bare, 15 or more if they are "
            "assembled.\nTake them with the camera and light of production, with some plain fixture all round."
        )
        self.message.say(theme.icon("board", theme.MUTED), self.tr("Show it some good boards"), advice)
        self._pages.setCurrentWidget(self.message)

    def _ask_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, self.tr("Choose a folder of good boards")):
            self.add_boards_in(Path(folder))

    def _add_files(self, paths: list[Path]) -> None:
        self.paths = list(dict.fromkeys((*self.paths, *paths)))
        if not self.name.text():
            self.name.setFocus()
        self._show_list()
        self._preview(self.paths.index(paths[0]))

    def _use_camera(self) -> None:
        if self.feed.has_camera or self.feed.ask():
            self._reader.cancel()
            self._pages.setCurrentWidget(self.feed)
            self.feed.setFocus()  # or the space bar would type into the name

    def _keep_capture(self, path: Path) -> None:
        settings = self.feed.last_settings()
        if self.camera not in (None, settings):
            self.failed.emit(self.tr("The camera was set differently for the earlier boards. Take those off the list."))
        self._taken_with[path] = settings
        self.paths.append(path)
        self._show_list()
        self.table.mark(len(self.paths) - 1)
        self.remove.setEnabled(True)

    def _remove(self) -> None:
        if (index := self.table.marked()) is None:
            return
        del self.paths[index]
        self._show_list()
        if self._pages.currentWidget() is self.feed:
            return
        if self.paths:
            self._preview(min(index, len(self.paths) - 1))
        else:
            self._reader.cancel()
            self._invite()

    def _show_list(self) -> None:
        self.count.setText(self.tr("Good boards: {0}").format(len(self.paths)))
        self.table.set_length(len(self.paths))
        self.remove.setEnabled(self.table.marked() is not None)
        self.changed.emit()

    def _preview(self, index: int) -> None:
        path = self.paths[index]
        self.table.mark(index)
        self.remove.setEnabled(True)
        self._reader.start(lambda _: read_frame(path), self._show_frame)

    def _show_frame(self, frame: Frame) -> None:
        self.view.set_picture(frame.pixels)
        self.message.say(
            theme.icon("error", theme.WARNING), self.tr("This picture cannot be read"), sentence(frame.fault or "")
        )
        self._pages.setCurrentWidget(self.message if frame.pixels is None else self.view)

    def _cell(self, row: int, column: int, role: int) -> object:
        if row >= len(self.paths):
            return None
        path = self.paths[row]
        problem = self._unusable.get(as_text(path))
        if role == Role.DisplayRole:
            return (str(row + 1), as_text(path.name))[column]
        if role == Role.DecorationRole and column == 1 and problem:
            return theme.icon("error", theme.WARNING)
        return plain_tooltip(sentence(problem) if problem else as_text(path)) if role == Role.ToolTipRole else None
