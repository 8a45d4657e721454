"""The wizard's last step: how to teach, the teaching itself, and its result."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFileDialog, QFormLayout, QLineEdit, QRadioButton, QStackedWidget, QWidget

from pcb_inspector.autoencoder.trained import TrainedModel, read_model
from pcb_inspector.gui import theme
from pcb_inspector.gui.setup.facts import FactSheet, RecipeSheet, area_words, left_out_words, scale_words
from pcb_inspector.gui.setup.marks import Marks, MarksView
from pcb_inspector.gui.setup.page import SIDE_PX, evenly, holder
from pcb_inspector.gui.widgets.board_view import BoardView
from pcb_inspector.gui.widgets.controls import STRETCH, Label, ShortenedLabel, action, button, column, panel, row
from pcb_inspector.gui.widgets.job import Job, JobBar
from pcb_inspector.gui.widgets.message_page import MessagePage
from pcb_inspector.paths import as_text
from pcb_inspector.store.recipes import Recipe
from pcb_inspector.teaching.first_look import FirstLook


class TeachStep(QStackedWidget):
    failed = Signal(str)

    def __init__(self, teaching: Job) -> None:
        super().__init__()
        self.model: bytes | None = None
        self._reader = Job(self)
        self.thorough = QRadioButton(self.tr("Thorough: trains on these boards, for about a minute"))
        self.quick = QRadioButton(self.tr("Quick: no training, and done in seconds"))
        self.model_name = ShortenedLabel(role="field")
        self.choose_model = action(self, self.tr("Choose a model file…"), "", self._ask_model, "folder")
        self.drop_model = action(self, self.tr("Use the built-in model"), "", lambda: self._use_model(None), "close")
        self.who = QLineEdit(maxLength=80)
        self.why = QLineEdit(placeholderText=self.tr("Optional"))
        self.plan, self._marked = FactSheet(), MarksView()
        self.plan.setMaximumHeight(170)
        self.sheet, self.golden, self.headline = (
            RecipeSheet(),
            BoardView(self.tr("Golden")),
            ShortenedLabel(role="title"),
        )
        self.progress, self._waiting = JobBar(teaching), MessagePage()
        self.options, self.working, self.result = self._options_page(), self._working_page(), self._result_page()
        for page in (self.options, self.working, self.result):
            self.addWidget(page)
        self._reader.failed.connect(self.failed)
        teaching.progressed.connect(self._show_share)

    def start(self, who: str) -> None:
        self.thorough.setChecked(True)
        self.who.setText(who)
        self.why.clear()
        self._use_model(None)
        self.setCurrentWidget(self.options)

    def show_plan(self, name: str, look: FirstLook, marks: Marks, *, anew: bool) -> None:
        unset = self.tr("Kept from the revision in force") if anew else self.tr("None")
        is_drawn = bool(marks.outline or marks.areas)
        found = self.tr("As teaching finds it") if is_drawn or not anew else unset
        facts = [
            (self.tr("Product"), name),
            (self.tr("Good boards"), str(len(look.boards))),
            (self.tr("Outline"), self.tr("Drawn by hand") if marks.outline else found),
            (self.tr("Areas"), area_words(marks.areas) if is_drawn else unset),
            (self.tr("Scale"), scale_words(marks.mm_per_px) if marks.mm_per_px else self.tr("None")),
        ]
        replaced = self.tr("What you have drawn replaces the outline, areas and minimum size of the revision in force.")
        self._marked.show_marks(look.picture, marks.outline or look.outline, marks.areas)
        self.plan.show_facts(facts, [*[replaced] * (anew and is_drawn), *map(left_out_words, look.left_out)])

    def show_result(self, recipe: Recipe) -> None:
        self.headline.set_text(self.tr("{0} is taught").format(recipe.name))
        self.sheet.show_recipe(recipe)
        self.golden.set_picture(recipe.reference.golden)
        self.setCurrentWidget(self.result)

    def _options_page(self) -> QWidget:
        model_advice = self.tr("The built-in model suits most boards. One that you have trained may stand in.")
        model = row(
            self.model_name, button(self.choose_model), button(self.drop_model, icon_only=True), grow=self.model_name
        )
        signature = QFormLayout()
        for title, field in ((self.tr("Who"), self.who), (self.tr("Why"), self.why)):
            field.setAccessibleName(title)
            signature.addRow(Label(title, "muted"), field)
        choices = column(
            panel(column(Label(self.tr("How to teach"), "heading"), self.thorough, self.quick)),
            panel(column(Label(self.tr("Model"), "heading"), model, Label(model_advice, "muted", wrap=True))),
            panel(column(Label(self.tr("For the list of revisions"), "heading"), signature, STRETCH)),
        )
        choices.setStretch(2, 1)
        plan = panel(column(Label(self.tr("Ready to teach"), "title"), self.plan, self._marked, grow=self._marked))
        return holder(evenly(plan, choices))

    def _working_page(self) -> QWidget:
        self._show_share(0, 1)
        return holder(column(self._waiting, self.progress, grow=self._waiting))

    def _show_share(self, done: int, total: int, _stage: str = "") -> None:
        title = self.tr("Teaching… {0:.0%}").format(done / total)
        advice = self.tr("The other workspaces can be used meanwhile. If you cancel, nothing is saved.")
        self._waiting.say(theme.icon("school-outline", theme.MUTED), title, advice)

    def _result_page(self) -> QWidget:
        advice = self.tr("It can be chosen under Operate now. Try it first under Tune, on boards that it has not seen.")
        side = panel(column(self.headline, self.sheet, Label(advice, "note", wrap=True), grow=self.sheet))
        side.setFixedWidth(SIDE_PX + 100)
        return holder(row(self.golden, side, grow=self.golden))

    def _ask_model(self) -> None:
        file, _ = QFileDialog.getOpenFileName(self, self.tr("Choose a model file"))
        if file:
            self._reader.start(lambda _: read_model(file), lambda model: self._use_model(model, Path(file).name))

    def _use_model(self, model: TrainedModel | None, name: str = "") -> None:
        self.model = model.onnx if model else None
        self.model_name.set_text(as_text(name) or self.tr("Built-in"))
        self.drop_model.setEnabled(model is not None)
        for method in (self.thorough, self.quick):  # such a model is calibrated as it is
            method.setEnabled(model is None)
