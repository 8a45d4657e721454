"""The slider that tries a threshold, and the buttons that keep it or give it up."""

from bisect import bisect_left

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QDoubleSpinBox, QSlider, QWidget

from pcb_inspector.gui.widgets.controls import Label, action, button, row
from pcb_inspector.inspection.values import DEFAULT_THRESHOLD, HIGHEST_THRESHOLD, LOWEST_THRESHOLD

# Steps of under 1 %, which is every hundredth up to just above the default threshold.
_STOPS = sorted({round(float(stop), 2) for stop in np.geomspace(LOWEST_THRESHOLD, HIGHEST_THRESHOLD, 500)})
_KEY_STEP = 5


class ThresholdBar(QWidget):
    tried = Signal()  # the user changed `trial`
    applied = Signal(float)

    def __init__(self) -> None:
        super().__init__()
        self.trial: float | None = None  # None while the slider rests on the running threshold
        self._running = DEFAULT_THRESHOLD
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setRange(0, len(_STOPS) - 1)
        self.slider.setMinimumHeight(24)
        self.slider.setAccessibleName(self.tr("Threshold"))
        self.slider.setToolTip(self.tr("Lower finds fainter defects. Higher makes fewer false calls."))
        self.number = QDoubleSpinBox(decimals=2, minimum=LOWEST_THRESHOLD, maximum=HIGHEST_THRESHOLD, singleStep=0.01)
        self.number.setKeyboardTracking(False)
        self.number.setAccessibleName(self.tr("Threshold"))
        self.lower_threshold = action(self, self.tr("Lower the threshold"), "[", self._lower)
        self.raise_threshold = action(self, self.tr("Raise the threshold"), "]", self._raise)
        self.apply = action(self, self.tr("Apply"), "Ctrl+S", self._apply)
        self.revert = action(self, self.tr("Revert"), "Ctrl+R", self._revert)
        parts = (self.slider, self.number, button(self.apply, "primary"), button(self.revert))
        self._caption = Label(self.tr("Threshold"), "muted")
        self.setLayout(row(self._caption, *parts, grow=self.slider))
        self.slider.valueChanged.connect(self._slide)
        self.number.valueChanged.connect(self._try)
        self.number.lineEdit().returnPressed.connect(self.slider.setFocus)  # or it would swallow the letter keys
        self.set_running(None)

    def set_compact(self, compact: bool) -> None:
        self._caption.setVisible(not compact)

    def set_running(self, threshold: float | None) -> None:
        """Rest on the threshold that judges new boards. None, when there is no recipe, disables the bar."""
        self.setEnabled(threshold is not None)
        self._running = DEFAULT_THRESHOLD if threshold is None else threshold
        self._show(self._running)

    def _show(self, threshold: float) -> None:
        self.trial = None if threshold == self._running else threshold
        with QSignalBlocker(self.slider), QSignalBlocker(self.number):
            self.slider.setValue(bisect_left(_STOPS, threshold))
            self.number.setValue(threshold)
        self.apply.setEnabled(self.trial is not None)
        self.revert.setEnabled(self.trial is not None)

    def _try(self, threshold: float) -> None:
        self._show(threshold)
        self.tried.emit()

    def _slide(self, position: int) -> None:
        self._try(_STOPS[position])

    def _lower(self) -> None:
        self.slider.setValue(self.slider.value() - _KEY_STEP)

    def _raise(self) -> None:
        self.slider.setValue(self.slider.value() + _KEY_STEP)

    def _revert(self) -> None:
        self._try(self._running)

    def _apply(self) -> None:
        self.number.interpretText()  # a number that is typed but not yet entered
        if self.trial is not None:
            self.applied.emit(self.trial)
