"""One inspector for both the run and the board in view: a second would take 300 MB more at 16 megapixels."""

import threading

from pcb_inspector.autoencoder.runtime import Device, open_inspector
from pcb_inspector.inspection.chain import Inspector
from pcb_inspector.inspection.values import Frame, Inspection
from pcb_inspector.store.recipes import Recipe


class SharedInspector:
    """Any thread may make it, which costs nothing. Jobs' threads take turns at the rest."""

    def __init__(self, recipe: Recipe, device: Device) -> None:
        self.recipe, self._device = recipe, device
        self.turn = threading.RLock()
        self._inspector: Inspector | None = None

    def open(self) -> Inspector:
        with self.turn:
            if self._inspector is None:
                recipe = self.recipe
                self._inspector = open_inspector(recipe.reference, mm_per_px=recipe.mm_per_px, device=self._device)
            return self._inspector

    def inspect(self, frame: Frame, threshold: float) -> Inspection:
        with self.turn:
            return self.open().inspect(frame, threshold)
