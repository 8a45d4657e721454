"""Opening, saving, rolling back, importing and exporting recipes, with the questions that each needs."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from pcb_inspector.gui.setup.draft import Draft, Opened, open_folder
from pcb_inspector.gui.setup.forms import FormDialog
from pcb_inspector.gui.setup.pin import unlocked
from pcb_inspector.gui.widgets.controls import confirmed
from pcb_inspector.gui.widgets.job import Job, Progress
from pcb_inspector.gui.widgets.save_dialog import FileFormat, ask_file
from pcb_inspector.paths import as_text
from pcb_inspector.store.archive import ARCHIVE_SUFFIX, RecipeExistsError, export_recipe, import_recipe
from pcb_inspector.store.errors import RecipeError
from pcb_inspector.store.history import history, roll_back
from pcb_inspector.store.recipes import Changes, Recipe, named_recipe, revise
from pcb_inspector.store.revisions import login_name


class Librarian(QObject):
    revised = Signal(Path)
    done = Signal(str)
    failed = Signal(str)

    def __init__(self, owner: QWidget, draft: Draft) -> None:
        super().__init__(owner)
        self.who = login_name()  # whoever signed last
        self.job = Job(self)
        self._owner, self._draft = owner, draft
        self._format = FileFormat(self.tr("Recipes"), ARCHIVE_SUFFIX)
        self.job.failed.connect(self.failed)

    def open(self, folder: Path) -> None:
        opened = self._draft.opened
        if opened and opened.folder == folder.resolve():
            self._follow(opened)
        elif self.may_discard():
            self.job.enqueue(lambda _: open_folder(folder), self._draft.open)

    def ask_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self._owner, self.tr("Open a recipe's folder")):
            self.open(Path(folder))

    def catch_up(self) -> None:
        """Takes up what another workspace or the command line has saved."""
        if self._draft.opened and not self.job.busy:
            self._follow(self._draft.opened)

    def may_discard(self) -> bool:
        saved = self._draft.saved
        if saved and self._draft.changes:
            question = self.tr("The changes to {0} are not saved. Discard them?").format(saved.name)
            if not confirmed(self._owner, question, self.tr("Discard")):
                return False
            self._draft.discard()
        return True

    def save(self, summary: str) -> None:
        recipe, found = self._draft.recipe, self._draft.found_outline
        if recipe is None:
            return
        title = self.tr("Save as revision {0}").format(recipe.revision + 1)
        if signature := self._sign(title, summary, self.tr("Save")):
            who, why = signature

            def work(_: Progress) -> Opened:
                saved = revise(recipe, who=who, why=why)  # not loaded again, so that the tuning's scores still hold
                return Opened(saved.folder, history(saved.folder), saved, found)

            self.job.enqueue(work, lambda opened: self._announce(opened, self._draft.changes_since(recipe)))

    def roll_back(self, number: int, summary: str) -> None:
        opened = self._draft.opened
        if opened is None or not self.may_discard():
            return
        if signature := self._sign(self.tr("Roll back to revision {0}").format(number), summary, self.tr("Roll back")):
            who, why = signature
            self._write(lambda: roll_back(opened.folder, number, who=who, why=why))

    def export(self) -> None:
        saved = self._draft.saved
        if saved is None:
            return
        if chosen := ask_file(self._owner, self.tr("Export the recipe"), saved.name + ARCHIVE_SUFFIX, [self._format]):
            file = chosen[0]
            words = self.tr("Revision {0} and its history are exported to {1}.").format(saved.revision, as_text(file))
            unsaved = " " + self.tr("The unsaved changes are not in it.") if self._draft.changes else ""
            self.job.enqueue(lambda _: export_recipe(saved.folder, file), lambda _: self.done.emit(words + unsaved))

    def import_file(self) -> None:
        chosen = QFileDialog.getOpenFileName(self._owner, self.tr("Import a recipe"), "", self._format.pattern)[0]
        if not chosen or not self.may_discard() or not unlocked(self._owner):
            return
        file = Path(chosen)

        def work(_: Progress) -> Opened | Path:
            try:
                return open_folder(import_recipe(file).folder)
            except RecipeExistsError as error:
                return error.folder

        self.job.enqueue(work, lambda got: self._announce(got) if isinstance(got, Opened) else self._rename(file, got))

    def _follow(self, opened: Opened) -> None:
        self.job.enqueue(
            lambda _: opened if history(opened.folder) == opened.entries else open_folder(opened.folder),
            self._draft.follow,
        )

    def _rename(self, file: Path, taken: Path) -> None:
        words = self.tr(
            "There is a recipe of this name already. Keep the name, and the file becomes its next revision. "
            "Type another name, and both are kept."
        )
        dialog = FormDialog(self._owner, self.tr("Import a recipe"), words, self.tr("Import"))
        name, who = dialog.add_field(self.tr("Name"), as_text(taken.name)), dialog.add_field(self.tr("Who"), self.who)
        if dialog.ask(lambda: named_recipe(name.text())):
            folder, signer = named_recipe(name.text()), who.text().strip() or None
            self._write(lambda: import_recipe(file, folder, update=folder.name == taken.name, who=signer))

    def _sign(self, title: str, summary: str, verb: str) -> tuple[str, str] | None:
        """Who and why; None if the user thinks better of it, or lacks the PIN."""
        if not unlocked(self._owner):
            return None
        dialog = FormDialog(self._owner, title, summary, verb)
        who = dialog.add_field(self.tr("Who"), self.who)
        why = dialog.add_field(self.tr("Why"), hint=self.tr("For whoever reads the revisions later"))

        def check() -> None:
            if not who.text().strip():
                raise RecipeError(self.tr("Say who makes this change."))

        if not dialog.ask(check):
            return None
        self.who = who.text().strip()
        return self.who, why.text()

    def _write(self, change: Callable[[], Recipe]) -> None:
        self.job.enqueue(lambda _: open_folder(change().folder), self._announce)

    def _announce(self, opened: Opened, made_meanwhile: Changes | None = None) -> None:
        self._draft.open(opened)
        if made_meanwhile:
            self._draft.change(**made_meanwhile)
        self.revised.emit(opened.folder)
        words = self.tr("Revision {0} of {1} is in force.")
        self.done.emit(words.format(opened.entries[-1].revision, as_text(opened.folder.name)))
