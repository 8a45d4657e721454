"""A short sheet of named facts, and what there is to say about a recipe."""

from collections.abc import Sequence
from html import escape
from pathlib import PurePath

from PySide6.QtCore import QCoreApplication
from PySide6.QtWidgets import QFrame, QTextBrowser

from pcb_inspector.gui import theme
from pcb_inspector.gui.words import score_words, sentence
from pcb_inspector.inspection.values import Area, CameraSettings
from pcb_inspector.store.recipes import Recipe
from pcb_inspector.teaching.cost import Cost, cost_of
from pcb_inspector.teaching.report import LeftOut


def area_words(areas: Sequence[Area]) -> str:
    ignored = sum(area.ignored for area in areas)
    counts = (
        (ignored, QCoreApplication.translate("Facts", "{0} ignored")),
        (len(areas) - ignored, QCoreApplication.translate("Facts", "{0} with own sensitivity")),
    )
    return ", ".join(words.format(n) for n, words in counts if n) or QCoreApplication.translate("Facts", "None")


def scale_words(mm_per_px: float) -> str:
    return QCoreApplication.translate("Facts", "{0:.4g} µm a pixel").format(mm_per_px * 1000)


def left_out_words(board: LeftOut) -> str:
    return QCoreApplication.translate("Facts", "Left out {0}: {1}").format(PurePath(board.source).name, board.reason)


def cost_words(recipe: Recipe, cost: Cost) -> list[str]:
    """What the recipe passes because of what it has learned."""
    dulled = QCoreApplication.translate(
        "Facts",
        "Because of what was learned, a mark at the threshold of {0:.2f} passes on {1:.1%} of the board, "
        "in places with a score of up to {2:.2f}.",
    )
    accepted = QCoreApplication.translate(
        "Facts", "Places where a mark that looks like the learned one passes at any score: {0}."
    )
    return [
        *[dulled.format(recipe.threshold, cost.dulled_share, cost.highest_passed)] * bool(cost.dulled_share),
        *[accepted.format(cost.variants)] * bool(cost.variants),
    ]


class FactSheet(QTextBrowser):
    """It scrolls, and its text can be copied. All that it is given is shown as plain text."""

    def __init__(self) -> None:
        super().__init__()
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setProperty("role", "sheet")
        self.document().setDocumentMargin(0)

    def show_facts(self, facts: Sequence[tuple[str, str]], warnings: Sequence[str] = ()) -> None:
        rows = "".join(
            f"<tr><td style='color: {theme.MUTED}; white-space: pre; padding: 3px 12px 3px 0'>{escape(name)}</td>"
            f"<td style='white-space: pre-wrap; padding: 3px 0'>{escape(value)}</td></tr>"
            for name, value in facts
        )
        cautions = "".join(f"<p style='color: {theme.WARNING}'>\u26a0 {escape(sentence(w))}</p>" for w in warnings)
        self.setHtml(f"<table cellspacing='0'>{rows}</table>{cautions}")


class RecipeSheet(FactSheet):
    def show_recipe(self, recipe: Recipe) -> None:
        report, reference = recipe.report, recipe.reference
        highest = self.tr("Up to {0}").format(score_words(max(report.good_scores))) if report.good_scores else ""
        smallest = self._length_words(report.smallest_defect_px, recipe) if report.smallest_defect_px else ""
        facts = [
            (self.tr("Good boards"), str(len(report.boards))),
            (self.tr("Taught"), self.tr("With training") if report.fine_tuned else self.tr("Without training")),
            (self.tr("Parts"), self.tr("They move from board to board, and that is allowed for") * report.parts_move),
            (self.tr("Good boards scored"), highest),
            (self.tr("Smallest defect\nfound reliably,\nas taught"), smallest or self.tr("None of the sizes tried")),
            (self.tr("Threshold"), f"{recipe.threshold:.2f}"),
            (self.tr("Minimum size"), self._length_words(reference.min_size_px, recipe)),
            (self.tr("Outline"), self.tr("Drawn by hand") if reference.outline else self.tr("As teaching found it")),
            (self.tr("Areas"), area_words(reference.areas)),
            (self.tr("Scale"), scale_words(recipe.mm_per_px) if recipe.mm_per_px else self.tr("None")),
            (self.tr("Camera"), self._camera_words(recipe.camera)),
            (self.tr("Learned"), self.tr("From verified false calls") if reference.learned else ""),
        ]
        warnings = [*cost_words(recipe, cost_of(recipe)), *report.warnings, *map(left_out_words, report.left_out)]
        self.show_facts([fact for fact in facts if fact[1]], warnings)

    def _length_words(self, length_px: float, recipe: Recipe) -> str:
        if not length_px:
            return self.tr("None")
        if recipe.mm_per_px:
            return self.tr("{0:.3g} mm ({1:.3g} px)").format(length_px * recipe.mm_per_px, length_px)
        return self.tr("{0:.3g} px").format(length_px)

    def _camera_words(self, camera: CameraSettings) -> str:
        lines = []
        if camera.exposure_us is not None:
            lines.append(self.tr("Exposure {0:g} ms").format(camera.exposure_us / 1000))
        if camera.gain_db is not None:
            lines.append(self.tr("Gain {0:.1f} dB").format(camera.gain_db))
        if camera.white_balance is not None:
            lines.append(self.tr("White balance {0:.2f} / {1:.2f} / {2:.2f}").format(*camera.white_balance))
        return "\n".join(lines) or self.tr("Left as it is set")
