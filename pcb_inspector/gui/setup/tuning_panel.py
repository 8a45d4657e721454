"""The threshold and the minimum size, with what they do to a set of boards."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from pcb_inspector.gui.setup.draft import Draft
from pcb_inspector.gui.setup.figure import Figure
from pcb_inspector.gui.setup.forms import NumberBox
from pcb_inspector.gui.setup.histogram import Histogram
from pcb_inspector.gui.setup.judge import Trial
from pcb_inspector.gui.setup.page import evenly
from pcb_inspector.gui.widgets.controls import STRETCH, Label, action, column, row
from pcb_inspector.gui.words import score_words
from pcb_inspector.inspection.values import HIGHEST_THRESHOLD, LOWEST_THRESHOLD
from pcb_inspector.store.recipe_limits import LARGEST_MIN_SIZE_PX
from pcb_inspector.store.recipes import Recipe

_KEY_STEP = 5  # hundredths


class TuningPanel(QWidget):
    def __init__(self, draft: Draft) -> None:
        super().__init__()
        self._per_px = 1.0  # the minimum size is shown in millimetres where there is a scale
        self.escapes = Figure(self.tr("Escapes"))
        self.false_calls = Figure(self.tr("False calls"))
        self.hidden = Figure(self.tr("Hidden by size"))
        self.histogram = Histogram()
        self.threshold = NumberBox(self.tr("Threshold"), 2, LOWEST_THRESHOLD, HIGHEST_THRESHOLD)
        self.threshold.setSingleStep(0.01)
        self.min_size = NumberBox(self.tr("Minimum size"), 1, 0, LARGEST_MIN_SIZE_PX, zero=self.tr("None"))
        self.min_size.setToolTip(self.tr("A mark whose longer side is shorter than this is not called."))
        self.advice = Label(role="muted", wrap=True)
        self.lower_threshold = action(
            self, self.tr("Lower the threshold"), "[", lambda: self.threshold.stepBy(-_KEY_STEP)
        )
        self.raise_threshold = action(
            self, self.tr("Raise the threshold"), "]", lambda: self.threshold.stepBy(_KEY_STEP)
        )
        figures = evenly(self.escapes, self.false_calls, self.hidden)
        controls = row(
            *(Label(self.threshold.accessibleName(), "muted"), self.threshold, STRETCH),
            *(Label(self.min_size.accessibleName(), "muted"), self.min_size),
        )
        self.setLayout(column(figures, self.histogram, controls, self.advice, grow=self.histogram))
        self.histogram.dragged.connect(self.threshold.setValue)
        self.threshold.valueChanged.connect(lambda threshold: draft.change(threshold=threshold))
        self.min_size.valueChanged.connect(
            lambda size: draft.change(min_size_px=min(size / self._per_px, LARGEST_MIN_SIZE_PX))
        )

    def show_settings(self, recipe: Recipe) -> None:
        self.threshold.show_value(recipe.threshold)
        if (per_px := recipe.mm_per_px or 1.0) != self._per_px or not self.min_size.suffix():
            self._per_px = per_px
            unit, decimals = (self.tr(" mm"), 3) if recipe.mm_per_px else (self.tr(" px"), 1)
            self.min_size.show_unit(unit, decimals, LARGEST_MIN_SIZE_PX * per_px, step=per_px)
        self.min_size.show_value(recipe.reference.min_size_px * per_px)

    def show_trials(self, trials: Sequence[Trial], recipe: Recipe) -> None:
        good, bad = (
            [t.inspection.score for t in trials if t.specimen.good == truth and t.inspection.score is not None]
            for truth in (True, False)
        )
        escapes, false_calls = sum(t.is_escape for t in trials), sum(t.is_false_call for t in trials)
        of_bad, of_good = self.tr("of {0} bad"), self.tr("of {0} good")
        self.escapes.show_count(escapes if bad else None, of_bad.format(len(bad)), fine=not escapes)
        self.false_calls.show_count(false_calls if good else None, of_good.format(len(good)), fine=not false_calls)
        on_good, on_bad = (sum(len(t.inspection.hidden) for t in trials if t.specimen.good == g) for g in (True, False))
        on_bad_words = self.tr("{0} on bad ones").format(on_bad)
        self.hidden.show_count(on_good + on_bad if trials else None, on_bad_words, fine=False if on_bad else None)
        self.histogram.show_scores([(t.inspection.score, t.specimen.good) for t in trials], recipe.threshold)
        self.advice.setText(" ".join((self._margin_words(good, bad), *self._caveats(trials, recipe))))

    def _margin_words(self, good: list[float], bad: list[float]) -> str:
        if not good or not bad:
            return self.tr("With both good and bad boards, you see what a threshold costs on each side.")
        if max(good) < min(bad):
            words = self.tr("Good boards score up to {0}, and bad boards from {1}.")
        else:
            words = self.tr("No threshold separates them: good boards score up to {0}, and bad boards from {1}.")
        return words.format(score_words(max(good)), score_words(min(bad)))

    def _caveats(self, trials: Sequence[Trial], recipe: Recipe) -> list[str]:
        caveats, taught_from = [], set(recipe.report.boards)
        if errors := sum(trial.inspection.score is None for trial in trials):
            caveats.append(self.tr("Not inspected, and not counted: {0}.").format(errors))
        if taught := sum(trial.inspection.source in taught_from for trial in trials):
            caveats.append(self.tr("Taught from, and so scoring lower than new boards: {0}.").format(taught))
        if recipe.reference.learned:
            caveats.append(self.tr("What was learned as harmless passes at any threshold: see Learn."))
        return caveats
