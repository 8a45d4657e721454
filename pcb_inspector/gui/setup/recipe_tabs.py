"""The pages of one open recipe, above the bar that saves what they change."""

from functools import partial

from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from pcb_inspector.autoencoder.runtime import Device
from pcb_inspector.gui import theme
from pcb_inspector.gui.setup.draft import Draft
from pcb_inspector.gui.setup.draft_bar import DraftBar
from pcb_inspector.gui.setup.learn_page import LearnPage
from pcb_inspector.gui.setup.recipe_pages import CameraPage, MarksPage, SummaryPage
from pcb_inspector.gui.setup.replay_page import ReplayPage
from pcb_inspector.gui.setup.revisions_page import RevisionsPage
from pcb_inspector.gui.setup.tune_page import TunePage
from pcb_inspector.gui.widgets.controls import action, column


class RecipeTabs(QWidget):
    def __init__(self, draft: Draft, device: Device) -> None:
        super().__init__()
        self._draft = draft
        self.summary, self.marks, self.camera = SummaryPage(draft), MarksPage(draft), CameraPage(draft)
        self.tune, self.learn = TunePage(draft, device), LearnPage(draft, device)
        self.replay, self.revisions = ReplayPage(draft, device), RevisionsPage(draft)
        self.bar = DraftBar(draft)
        self._tabs: dict[str, tuple[str, str, QWidget]] = {
            "summary": (self.tr("Summary"), "text-box-outline", self.summary),
            "outline": (self.tr("Outline"), "vector-square", self.marks),
            "areas": (self.tr("Areas"), "selection-drag", self.marks),
            "scale": (self.tr("Scale"), "ruler", self.marks),
            "camera": (self.tr("Camera"), "camera-outline", self.camera),
            "tune": (self.tr("Tune"), "chart-histogram", self.tune),
            "learn": (self.tr("Learn"), "school-outline", self.learn),
            "replay": (self.tr("Replay"), "replay", self.replay),
            "revisions": (self.tr("Revisions"), "history", self.revisions),
        }
        self.tabs, self._pages = QTabBar(expanding=False, usesScrollButtons=False), QStackedWidget()
        self.places = []
        for number, (name, (title, icon, page)) in enumerate(self._tabs.items(), 1):
            self.tabs.addTab(theme.icon(icon, theme.MUTED), title)
            self._pages.addWidget(page)
            self.places.append(action(self, title, f"Alt+{number}", partial(self.go_to, name)))
        self.setLayout(column(self.tabs, self._pages, self.bar, grow=self._pages))
        self.setFocusProxy(self.tabs)
        self.tabs.currentChanged.connect(self._show_page)
        self.bar.replay_wanted.connect(self._replay_draft)
        self.revisions.replay_wanted.connect(self._replay_revision)
        draft.changed.connect(self._offer)

    def go_to(self, name: str) -> None:
        self.tabs.setCurrentIndex(list(self._tabs).index(name))

    def _show_page(self, index: int) -> None:
        name, editor = list(self._tabs)[index], self.marks.editor
        panels = {"outline": editor.outline, "areas": editor.areas, "scale": editor.scale}
        self._pages.setCurrentWidget(page := self._tabs[name][2])
        if name in panels:
            editor.show_panel(panels[name])
        if not self.tabs.hasFocus():
            page.setFocus()

    def _offer(self) -> None:
        """Of a damaged recipe, only the revisions can be shown."""
        is_whole = self._draft.recipe is not None
        if not is_whole:
            self.go_to("revisions")
        for index, name in enumerate(self._tabs):
            self.tabs.setTabEnabled(index, is_whole or name == "revisions")

    def _replay_draft(self) -> None:
        self.go_to("replay")
        self.replay.replay_draft()

    def _replay_revision(self, number: int) -> None:
        self.go_to("replay")
        self.replay.replay_revision(number)
