"""What stands in the gallery's place until there are boards."""

from PySide6.QtGui import QAction

from pcb_inspector.gui import theme
from pcb_inspector.gui.review.review import Review
from pcb_inspector.gui.widgets.message_page import MessagePage


class Welcome(MessagePage):
    def __init__(self, review: Review, open_folder: QAction) -> None:
        super().__init__()
        self._review, self._open_folder = review, open_folder

    def refresh(self) -> None:
        symbol = theme.icon("folder-multiple-image", theme.MUTED)
        if self._review.job.busy and self._review.choice.paths:
            self.say(symbol, self.tr("Listing the folder…"))
        else:
            text = self.tr(
                "Its JPEG, PNG, BMP and TIFF pictures are inspected with the recipe above, subfolders included.\n"
                "Nothing is written into the folder."
            )
            self.say(symbol, self.tr("Drop a folder of boards here"), text, (self._open_folder,))
