"""What to do next, said in the picture's place while there is no board."""

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction

from pcb_inspector.gui import theme
from pcb_inspector.gui.inspect.run_bar import RunBar
from pcb_inspector.gui.inspect.setup_bar import SetupBar
from pcb_inspector.gui.inspect.state import Status, Way
from pcb_inspector.gui.widgets.controls import action
from pcb_inspector.gui.widgets.message_page import MessagePage

Advice = tuple[str, str, str, tuple[QAction, ...]]  # icon, title, text, offers


class Guide(QObject):
    new_product_wanted = Signal()

    def __init__(self, page: MessagePage, setup: SetupBar, controls: RunBar, live: QAction) -> None:
        super().__init__(page)
        self._page, self._setup, self._controls, self._live = page, setup, controls, live
        self.new_product = action(setup, self.tr("Teach a new product…"), "", self.new_product_wanted.emit, "plus")

    def advise(self, status: Status) -> None:
        icon, title, text, offers = self._advice(status)
        self._page.say(theme.icon(icon, theme.MUTED), title, text, offers)

    def _advice(self, status: Status) -> Advice:
        setup, controls = self._setup, self._controls
        if status.opening or (status.running and status.live and not status.production):
            return "board", self.tr("Opening…"), "", ()
        if status.camera:
            text = (
                self.tr("Place a board, then scan it or press Space.")
                if controls.scan_triggers()
                else self.tr("Each board is taken as it arrives. A scan names the next one.")
            )
            return "camera-outline", self.tr("Waiting for a board"), text, (controls.step, self._live)
        if status.production:
            text = self.tr("Each new picture in the folder is inspected. A scan names the next one.")
            return "folder-eye-outline", self.tr("Waiting for a board"), text, ()
        if status.running:
            return "board", self.tr("Inspecting…"), "", ()
        if status.recipe is None:
            text = self.tr(
                "A recipe is what the station knows about one product. Choose one above, or teach a new product from "
                "a few good boards."
            )
            return "board", self.tr("Choose a recipe"), text, (self.new_product, setup.demo)
        if status.origin is None:
            text = self.tr("Production takes them from a camera or a watched folder. A replay never counts as such.")
            return "camera-outline", self.tr("Choose the boards"), text, (setup.camera, setup.watch, setup.replay)
        if status.way is Way.CAMERA and status.fault:
            text = self.tr("Mend the cause above and start again. Without a camera, you can replay a folder.")
            offers = (controls.start, setup.camera, setup.replay)
            return "camera-off-outline", self.tr("The camera is not running"), text, offers
        if status.live and not status.lot:
            text = self.tr("Type or scan them on the left, each followed by Enter. The station then starts.")
            return "barcode-scan", self.tr("Enter your name and the lot"), text, ()
        if status.live:
            return "board", self.tr("Ready"), self.tr("Start, or scan the lot."), (controls.start,)
        text = self.tr("Boards in the folder: {0}. Start inspects them all; Step or a scan takes one.")
        return "board", self.tr("Ready"), text.format(status.total), (controls.start, controls.step)
