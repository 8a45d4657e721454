"""Joins the choice of a recipe, its pages and the wizard."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from pcb_inspector.autoencoder.runtime import Device
from pcb_inspector.gui import theme
from pcb_inspector.gui.setup.draft import Draft
from pcb_inspector.gui.setup.facts import cost_words
from pcb_inspector.gui.setup.librarian import Librarian
from pcb_inspector.gui.setup.notice import Notice
from pcb_inspector.gui.setup.pin import edit_pin
from pcb_inspector.gui.setup.recipe_tabs import RecipeTabs
from pcb_inspector.gui.setup.wizard import Wizard
from pcb_inspector.gui.widgets.controls import MARGIN_PX, Label, ShortenedLabel, action, button, column, row
from pcb_inspector.gui.widgets.job import Job
from pcb_inspector.gui.widgets.message_page import MessagePage
from pcb_inspector.gui.widgets.recipe_box import RecipeBox
from pcb_inspector.store.pin import pin_is_set
from pcb_inspector.store.recipes import Recipe
from pcb_inspector.store.search import local_text
from pcb_inspector.teaching.cost import cost_of


class SetupWorkspace(QWidget):
    """GUI thread only. Call `finish` before it is destroyed."""

    status_line_changed = Signal(str)
    recipe_changed = Signal(Path)

    def __init__(self, device: Device) -> None:
        super().__init__()
        self.draft = Draft(self)
        self.librarian = librarian = Librarian(self, self.draft)
        self.pages, self.wizard = RecipeTabs(self.draft, device), Wizard(device)
        self.recipes, self.notice, self.welcome = RecipeBox(), Notice(), MessagePage()
        self._revision = ShortenedLabel(role="muted")
        self._body, self._modes = QStackedWidget(), QStackedWidget()
        self._desk = desk = QWidget()
        self.list_recipes = action(desk, self.tr("Choose a recipe"), "Ctrl+L", self.recipes.showPopup)
        self.open_folder = action(
            desk, self.tr("Open a recipe's folder…"), "Ctrl+Shift+O", librarian.ask_folder, "folder"
        )
        self.new = action(desk, self.tr("New product…"), "Ctrl+N", self.new_product, "plus")
        self.import_file = action(desk, self.tr("Import…"), "Ctrl+I", librarian.import_file, "import")
        self.export = action(desk, self.tr("Export…"), "Ctrl+E", librarian.export, "export")
        self.pin = action(desk, self.tr("PIN…"), "", self._edit_pin, "lock-outline")
        self._lay_out()
        self._connect()
        self._refresh()

    def open_recipe(self, folder: Path) -> None:
        self.librarian.open(folder)

    def new_product(self) -> None:
        self._start_wizard(None)

    def menus(self) -> dict[str, list[tuple[QAction, ...]]]:
        bar = self.pages.bar
        return {
            self.tr("&Recipe"): [
                (self.new, self.list_recipes, self.open_folder),
                (bar.replay, bar.save, bar.discard),
                (self.import_file, self.export),
                (self.pin,),
            ],
            self.tr("&Page"): [tuple(self.pages.places)],
        }

    def may_close(self) -> bool:
        """Asks first if that would lose work."""
        return self.wizard.may_leave() if self._modes.currentWidget() is self.wizard else self.librarian.may_discard()

    def finish(self) -> None:
        for feed in (self.pages.camera.feed, self.wizard.boards.feed):
            feed.finish()
        for job in self.findChildren(Job):
            job.finish()

    def showEvent(self, event: QShowEvent) -> None:
        self.librarian.catch_up()
        self._refresh()

    def _lay_out(self) -> None:
        choosing = (Label(self.tr("Recipe"), "muted"), self.recipes, button(self.open_folder, icon_only=True))
        commands = map(button, (self.new, self.import_file, self.export, self.pin))
        header = row(*choosing, self._revision, *commands, grow=self._revision)
        self.welcome.say(
            theme.icon("tune-variant", theme.MUTED),
            self.tr("Set up a product"),
            self.tr(
                "A recipe is what the station knows about one product.\nTeach a new one from a few good boards, "
                "import one from another station, or choose one above to change it."
            ),
            (self.new, self.import_file),
        )
        self._body.addWidget(self.welcome)
        self._body.addWidget(self.pages)
        self._desk.setLayout(column(header, self.notice, self._body, grow=self._body))
        self._modes.addWidget(self._desk)
        self._modes.addWidget(self.wizard)
        self.setLayout(column(self._modes, margin_px=MARGIN_PX))

    def _connect(self) -> None:
        librarian, pages = self.librarian, self.pages
        self.recipes.chosen.connect(librarian.open)
        self.draft.changed.connect(self._show_draft)
        librarian.revised.connect(self.recipe_changed)
        librarian.done.connect(self.notice.tell)
        pages.bar.save_wanted.connect(self._save)
        pages.bar.discard_wanted.connect(librarian.may_discard)
        pages.revisions.roll_back_wanted.connect(lambda n: librarian.roll_back(n, pages.replay.summary_of(n)))
        pages.summary.teaching_wanted.connect(lambda: self._start_wizard(self.draft.saved))
        pages.tabs.currentChanged.connect(self.notice.clear)
        self.wizard.taught.connect(self._take_taught)
        self.wizard.left.connect(lambda: self._show_mode(self._desk))
        self.draft.refused.connect(self.notice.warn)
        for part in (librarian, pages.tune.boards, pages.learn.job, pages.replay.job, pages.camera.feed):
            part.failed.connect(self.notice.warn)

    def _show_draft(self) -> None:
        self.notice.warn(self.draft.opened.problem if self.draft.opened else "")
        self._refresh()

    def _refresh(self) -> None:
        opened, saved, at_desk = self.draft.opened, self.draft.saved, self._modes.currentWidget() is self._desk
        self.recipes.show_recipe(opened.folder if opened else None)
        self._body.setCurrentWidget(self.pages if opened else self.welcome)
        # Commands in a menu answer to their keys even when their page is hidden.
        for command in (self.new, self.list_recipes, self.open_folder, self.import_file, self.pin):
            command.setEnabled(at_desk)
        for place in self.pages.places:
            place.setEnabled(at_desk and saved is not None)
        self.export.setEnabled(at_desk and saved is not None)
        self.pin.setIcon(theme.icon("lock-outline" if pin_is_set() else "lock-open-variant-outline"))
        self.pin.setText(self.tr("PIN is set…") if pin_is_set() else self.tr("Set a PIN…"))
        signature = (local_text(saved.created), saved.who) if saved else ()
        revision = self.tr("Revision {0}").format(saved.revision) if saved else ""
        self._revision.set_text(" · ".join(filter(None, (revision, *signature))))
        line = self.tr("{0}, revision {1} · threshold in force {2:.2f}")
        self.status_line_changed.emit(
            line.format(saved.name, saved.revision, saved.threshold) if saved and at_desk else ""
        )

    def _show_mode(self, mode: QWidget) -> None:
        self._modes.setCurrentWidget(mode)
        self._refresh()
        (self.wizard.boards if mode is self.wizard else self.pages).setFocus()

    def _start_wizard(self, anew: Recipe | None) -> None:
        if self._modes.currentWidget() is self._desk and self.librarian.may_discard():
            self.wizard.start(self.librarian.who, anew)
            self._show_mode(self.wizard)

    def _take_taught(self, recipe: Recipe) -> None:
        self.librarian.who = recipe.who
        self.librarian.open(recipe.folder)
        self.recipe_changed.emit(recipe.folder)

    def _save(self) -> None:
        self.pages.setFocus()  # enters a number or a name that is only typed
        if (recipe := self.draft.recipe) and (words := self.pages.bar.change_words()):
            changes, replayed = self.tr("Changed: {0}.").format(words), self.pages.replay.summary_of()
            self.librarian.save("\n\n".join((changes, *cost_words(recipe, cost_of(recipe)), replayed)))

    def _edit_pin(self) -> None:
        if edit_pin(self):
            self._refresh()
            self.notice.tell(self.tr("The PIN is set.") if pin_is_set() else self.tr("The PIN is removed."))
