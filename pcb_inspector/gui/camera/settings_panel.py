"""Exposure, gain and white balance."""

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QDoubleSpinBox, QFormLayout, QWidget

from pcb_inspector.gui.widgets.controls import STRETCH, Label, action, button, column, panel
from pcb_inspector.sources.camera.values import Controls

_WIDTH_PX = 230


class SettingsPanel(QWidget):
    """Offers what the camera has, within the camera's limits. The signals come from the user alone."""

    exposure_edited = Signal(float)  # microseconds
    gain_edited = Signal(float)
    balance_edited = Signal(object)  # the ratios for red, green and blue
    card_shown = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.exposure = _number(3, self.tr(" ms"))
        self.exposure.setStepType(QDoubleSpinBox.StepType.AdaptiveDecimalStepType)
        self.gain = _number(1, self.tr(" dB"), step=0.5)
        self.ratios = tuple(_number(3, step=0.02) for _ in range(3))
        self.balance = action(self, self.tr("Balance on a grey card"), "", self.card_shown.emit, "eyedropper-variant")
        self.balance.setToolTip(self.tr("Lay a grey or white card in the middle of the picture first"))
        self.lacking = Label(role="muted", wrap=True)
        form = QFormLayout()
        form.addRow(Label(self.tr("Brightness"), "heading"))
        form.addRow(self.tr("Exposure"), self.exposure)
        form.addRow(self.tr("Gain"), self.gain)
        form.addRow(Label(self.tr("White balance"), "heading"))
        for name, ratio in zip((self.tr("Red"), self.tr("Green"), self.tr("Blue")), self.ratios, strict=True):
            form.addRow(name, ratio)
            ratio.valueChanged.connect(lambda: self.balance_edited.emit(tuple(each.value() for each in self.ratios)))
        self.exposure.valueChanged.connect(lambda milliseconds: self.exposure_edited.emit(round(milliseconds * 1000)))
        self.gain.valueChanged.connect(self.gain_edited)
        self.setLayout(column(panel(column(form, button(self.balance, wide=True), self.lacking, STRETCH))))
        self.setMinimumWidth(_WIDTH_PX)
        self.show_controls(None)

    def show_controls(self, controls: Controls | None) -> None:
        """None while no camera is connected."""
        shown = controls or Controls()
        _show(self.exposure, shown.settings.exposure_us, shown.exposure_us, scale=1e-3)
        _show(self.gain, shown.settings.gain_db, shown.gain_db)
        for ratio, value in zip(self.ratios, shown.settings.white_balance or (None,) * 3, strict=True):
            _show(ratio, value, shown.white_balance)
        self.balance.setEnabled(shown.white_balance is not None)
        lacks = controls is not None and None in (shown.exposure_us, shown.gain_db, shown.white_balance)
        self.lacking.setText(self.tr("This camera lacks the controls that are greyed out.") if lacks else "")


def _number(decimals: int, unit: str = "", step: float = 1) -> QDoubleSpinBox:
    number = QDoubleSpinBox(decimals=decimals, suffix=unit, singleStep=step)
    number.setKeyboardTracking(False)  # or typing 25 would first set 2
    return number


def _show(number: QDoubleSpinBox, value: float | None, limits: tuple[float, float] | None, scale: float = 1) -> None:
    with QSignalBlocker(number):
        number.setEnabled(limits is not None)
        number.setSpecialValueText("" if limits else "\u2013")
        number.setRange(*(limit * scale for limit in limits or (0, 0)))
        number.setValue((value or 0) * scale)
