"""The frame round the workspaces: the rail that chooses one, its menus and status line, closing."""

from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QActionGroup, QCloseEvent, QResizeEvent
from PySide6.QtWidgets import QApplication, QFrame, QMainWindow, QMenu, QScrollArea, QToolButton, QWidget

from pcb_inspector.autoencoder.runtime import Device
from pcb_inspector.gui import theme
from pcb_inspector.gui.heap import share_one_heap
from pcb_inspector.gui.inspect.dialog_scanner import DialogScanner
from pcb_inspector.gui.inspect.scanner import Scanner
from pcb_inspector.gui.inspect.workspace import InspectWorkspace
from pcb_inspector.gui.widgets.controls import STRETCH, Label, ShortenedLabel, action, button, column, row

if TYPE_CHECKING:
    from pcb_inspector.gui.records.workspace import RecordsWorkspace
    from pcb_inspector.gui.review.workspace import ReviewWorkspace
    from pcb_inspector.gui.setup.workspace import SetupWorkspace

Workspace: TypeAlias = "InspectWorkspace | SetupWorkspace | ReviewWorkspace | RecordsWorkspace"

_RAIL_PX = 68
_ROOMY = QSize(1200, 600)  # in a smaller window, Operate moves closer together
_STATION_ICON = "play-circle-outline"


class _Stage(QWidget):
    def heightForWidth(self, width_px: int) -> int:
        # With a wrapping label inside, the scroll area would insist on the preferred height instead of the least.
        return self.minimumSizeHint().height()


class MainWindow(QMainWindow):
    """GUI thread only. Close it before it is destroyed.

    A workspace is imported and built when it is first asked for, so that the station is ready quickly.
    """

    def __init__(self, device: Device = "auto") -> None:
        super().__init__()
        share_one_heap()
        self.setWindowTitle(self.tr("PCB Inspector"))
        self._device = device
        self._status_lines: dict[Workspace, str] = {}  # of each workspace that is built
        self._menus: list[QMenu] = []
        self._workspaces = column()
        self.lost_scan = Label(role="fault", wrap=True)
        self.halt_notice = ShortenedLabel(role="fault")  # the safety net's
        self.halt_notice.hide()
        self.status_line = ShortenedLabel(role="muted")
        self.status_line.setContentsMargins(8, 0, 8, 2)
        self.statusBar().addWidget(self.status_line, 1)
        self.statusBar().setSizeGripEnabled(False)
        self._quit = action(self, self.tr("Quit"), "Ctrl+Q", lambda: self._may_close() and self.close())
        self._places = {
            "inspect": self._place("inspect", self.tr("Operate"), "Ctrl+1", _STATION_ICON),
            "setup": self._place("setup", self.tr("Setup"), "Ctrl+2", "tune-variant"),
            "review": self._place("review", self.tr("Review"), "Ctrl+3", "image-multiple-outline"),
            "records": self._place("records", self.tr("Records"), "Ctrl+4", "chart-box-outline"),
        }
        self.inspect = InspectWorkspace(device)
        self._add(self.inspect)
        self.statusBar().addPermanentWidget(self.inspect.lights)
        self.inspect.guide.new_product_wanted.connect(self._teach_new_product)
        self.inspect.recipe_changed.connect(self._tell_review)
        self.inspect.attention_changed.connect(self._call_to_station)
        self.inspect.controls.refused.connect(self._show_lost_scan)
        self.inspect.worker.status_changed.connect(self._choose_file_dialogs)
        self._dialog_scanner = DialogScanner(self, self._line_runs)
        self._pass_on_scans(self._dialog_scanner)
        self.shown: Workspace = self.inspect
        self.setCentralWidget(self._frame())
        self.resize(1366, 768)
        self.go_to("inspect")

    @cached_property
    def setup(self) -> "SetupWorkspace":
        from pcb_inspector.gui.setup.workspace import SetupWorkspace

        setup = SetupWorkspace(self._device)
        self._add(setup)
        self._pass_on_scans(Scanner(setup, self._line_runs))
        setup.recipe_changed.connect(self.inspect.follow_recipe)
        setup.recipe_changed.connect(self._tell_review)
        if recipe := self.inspect.status.recipe:
            setup.open_recipe(recipe.folder)
        return setup

    @cached_property
    def review(self) -> "ReviewWorkspace":
        from pcb_inspector.gui.review.workspace import ReviewWorkspace

        review = ReviewWorkspace(self._device)
        self._add(review)
        self._pass_on_scans(Scanner(review, self._line_runs))
        review.recipe_changed.connect(self.inspect.follow_recipe)
        return review

    @cached_property
    def records(self) -> "RecordsWorkspace":
        from pcb_inspector.gui.records.workspace import RecordsWorkspace

        records = RecordsWorkspace(self._device)
        self._add(records)
        self._pass_on_scans(records.scanner)
        records.page.verifier.saved.connect(self.inspect.follow_record)
        return records

    def go_to(self, name: str) -> None:
        """Shows "inspect", "setup", "review" or "records". The keys of the others stop acting; their work goes on."""
        workspace = getattr(self, name)
        if workspace is not self.shown:
            self.shown.hide()
        self.shown = workspace
        self.lost_scan.hide()
        workspace.show()
        workspace.setFocus()
        self._places[name].setChecked(True)
        self.status_line.set_text(self._status_lines[workspace])
        self._fill_menus()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.inspect.set_compact(self.width() < _ROOMY.width() or self.height() < _ROOMY.height())

    def closeEvent(self, event: QCloseEvent) -> None:
        if event.spontaneous() and not self._may_close():  # the user's click, as against a signal to end
            event.ignore()
            return
        self.hide()  # the board in hand may take a moment more, and the window must not seem to hang
        for workspace in self._status_lines:
            workspace.finish()
        event.accept()

    def _may_close(self) -> bool:
        return ("setup" not in vars(self) or self.setup.may_close()) and self.inspect.may_close()

    def _place(self, name: str, title: str, keys: str, icon: str) -> QAction:
        place = action(self, title, keys, lambda: self.go_to(name), icon)
        place.setCheckable(True)
        place.setIconVisibleInMenu(False)
        return place

    def _frame(self) -> QWidget:
        one_of = QActionGroup(self)
        places = column(*(_rail_button(one_of.addAction(place)) for place in self._places.values()), STRETCH)
        places.setSpacing(0)
        rail = QFrame()
        rail.setProperty("role", "canvas")
        rail.setLayout(places)
        stage = _Stage()
        stage.setLayout(self._workspaces)
        scroller = QScrollArea(widgetResizable=True)  # on a screen that is too small, nothing is out of reach
        scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        scroller.setWidget(stage)
        right = column(self.halt_notice, self.lost_scan, scroller, grow=scroller)
        layout = row(rail, right, grow=right)
        for each in (right, layout):
            each.setSpacing(0)
        frame = QWidget()
        frame.setLayout(layout)
        return frame

    def _add(self, workspace: Workspace) -> None:
        workspace.hide()
        self._workspaces.addWidget(workspace)
        self._status_lines[workspace] = ""
        workspace.status_line_changed.connect(partial(self._keep_status_line, workspace))

    def _keep_status_line(self, workspace: Workspace, line: str) -> None:
        self._status_lines[workspace] = line
        if workspace.isVisibleTo(self):
            self.status_line.set_text(line)

    def _fill_menus(self) -> None:
        for old in self._menus:
            old.clear()  # at once: a command in a menu answers to its key even while its workspace is hidden
            old.deleteLater()
        self.menuBar().clear()
        self._menus = []
        own = {self.tr("&Go"): [tuple(self._places.values()), (self._quit,)]}
        for title, groups in (*self.shown.menus().items(), *own.items()):
            self._menus.append(self.menuBar().addMenu(title))
            self._menus[-1].installEventFilter(self._dialog_scanner)
            for group in groups:
                self._menus[-1].addActions(group)
                self._menus[-1].addSeparator()

    def _line_runs(self) -> bool:
        return self.inspect.status.live and self.inspect.status.running

    def _choose_file_dialogs(self) -> None:
        """The system's own would swallow a scan unheard."""
        QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs, self._line_runs())

    def _pass_on_scans(self, scanner: Scanner) -> None:
        """From another workspace, or a dialog, to the running line."""
        controls = self.inspect.controls
        scanner.scanned.connect(self._take_scan)
        scanner.garbled.connect(lambda text: controls.refuse_scan(text) if self._line_runs() else None)
        scanner.overheard.connect(controls.miss_scan)

    def _take_scan(self, text: str) -> None:
        if self._line_runs():
            self.lost_scan.hide()
            self.status_line.set_text(self.tr("The scan {0} went to Operate.").format(text))
            self.inspect.controls.take_scan(text)
        elif "records" in vars(self) and self.shown is self.records:
            self.records.filters.look_up(text)

    def _show_lost_scan(self, reason: str) -> None:
        self.lost_scan.setText(reason)
        self.lost_scan.setVisible(self.shown is not self.inspect)  # which says so itself

    def _teach_new_product(self) -> None:
        self.go_to("setup")
        self.setup.new_product()

    def _call_to_station(self, needed: bool) -> None:
        """So that an alarm, a fault or a waiting NG is seen from any workspace."""
        self._places["inspect"].setIcon(theme.icon("bell-ring", theme.BAD) if needed else theme.icon(_STATION_ICON))

    def _tell_review(self, folder: Path) -> None:
        if "review" in vars(self):
            self.review.follow_recipe(folder)


def _rail_button(command: QAction) -> QToolButton:
    result = button(command, "rail", wide=True)
    result.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
    result.setIconSize(QSize(24, 24))
    result.setMinimumWidth(_RAIL_PX)
    result.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return result
