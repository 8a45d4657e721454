"""The boards that a recipe is tuned on, and their scores."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from pcb_inspector.autoencoder.runtime import Device
from pcb_inspector.errors import InspectorError
from pcb_inspector.gui.setup.judge import Judge, Origin, Specimen, Trial, rejudged, scores_alike
from pcb_inspector.gui.widgets.job import Job, Progress
from pcb_inspector.inspection.values import Inspection, Verdict
from pcb_inspector.paths import as_text
from pcb_inspector.sources.folder import FolderSource
from pcb_inspector.store.confirmed import known_verdict
from pcb_inspector.store.log import Log
from pcb_inspector.store.recipes import Recipe
from pcb_inspector.teaching.stored import newest_records

_MOST_VERIFIED = 500


class TrialSet(QObject):
    """Each board goes through the network once. Only other areas, or something learned, send it through again."""

    changed = Signal()
    failed = Signal(str)

    def __init__(self, parent: QObject, device: Device) -> None:
        super().__init__(parent)
        self.specimens: dict[Origin, Specimen] = {}
        self.job = Job(self)
        self._lister = Job(self)
        self._judge = Judge(device)
        self._recipe: Recipe | None = None
        self._scored: dict[Origin, Inspection] = {}
        self.job.delivered.connect(self._keep)
        self.job.failed.connect(self.failed)
        self._lister.failed.connect(self.failed)

    @property
    def unscored(self) -> int:
        return len(self.specimens) - len(self._scored)

    def trials(self, recipe: Recipe) -> list[Trial]:
        """As this recipe judges the boards that are scored so far: those that it cannot judge, then highest first."""
        if self._recipe is None or not scores_alike(self._recipe, recipe):
            self._recipe, self._scored = recipe, {}
            self.score_the_rest()
        trials = (Trial(self.specimens[key], rejudged(old, recipe)) for key, old in self._scored.items())
        return sorted(trials, key=lambda trial: (trial.inspection.score is not None, -(trial.inspection.score or 0)))

    def add_folder(self, folder: Path, *, good: bool) -> None:
        def listed(_: Progress) -> list[Specimen]:
            return [Specimen(path.absolute(), as_text(path.name), good) for path in FolderSource([folder]).images]

        self._lister.enqueue(listed, self._add)

    def add_verified(self, recipe: Recipe) -> None:
        none_yet = self.tr("The log holds no verified board of this product whose picture is kept.")
        unnamed = self.tr("Record {0}")

        def listed(_: Progress) -> list[Specimen]:
            with Log() as log:
                records = [r for r in newest_records(log, recipe, _MOST_VERIFIED, only_verified=True) if r.has_evidence]
            if not records:
                raise InspectorError(none_yet)
            return [Specimen(r.id, r.serial or unnamed.format(r.id), known_verdict(r) is Verdict.OK) for r in records]

        self._lister.enqueue(listed, self._add)

    def clear(self) -> None:
        self.job.cancel()
        self.specimens, self._scored, self._recipe = {}, {}, None
        self.changed.emit()

    def score_the_rest(self) -> None:
        recipe, waiting = self._recipe, [origin for origin in self.specimens if origin not in self._scored]
        if recipe is None or not waiting:
            return

        def score(progress: Progress) -> None:
            for done, origin in enumerate(waiting):
                progress(done, len(waiting))
                progress.deliver((recipe, origin, replace(self._judge.inspect(origin, recipe), pictures=None)))

        self.job.start(score)

    def _add(self, specimens: list[Specimen]) -> None:
        disputed = 0
        for specimen in specimens:
            known = self.specimens.setdefault(specimen.origin, specimen)
            if known.good != specimen.good:  # as when the bad boards' folder lies within the good boards'
                disputed += 1
                self.specimens[specimen.origin] = replace(known, good=False)
        if disputed:
            self.failed.emit(self.tr("Boards that were given as both good and bad count as bad: {0}.").format(disputed))
        self.score_the_rest()
        self.changed.emit()

    def _keep(self, part: tuple[Recipe, Origin, Inspection]) -> None:
        recipe, origin, inspection = part
        if recipe is self._recipe:
            self._scored[origin] = inspection
            self.changed.emit()
