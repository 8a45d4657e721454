"""The small dialogs and the number fields of this workspace."""

from collections.abc import Callable

from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QValidator
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QDoubleSpinBox, QFormLayout, QLineEdit, QWidget

from pcb_inspector.errors import InspectorError
from pcb_inspector.gui.widgets.controls import GAP_PX, Label, column
from pcb_inspector.gui.widgets.job import explained
from pcb_inspector.gui.words import sentence

_WIDTH_PX = 440


class FormDialog(QDialog):
    """A few words, some fields, and a button that names what it does."""

    def __init__(self, parent: QWidget, title: str, text: str, verb: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setFixedWidth(_WIDTH_PX)
        self.text = Label(text, wrap=True)
        self.problem = Label(role="fault", wrap=True)
        self.problem.hide()
        self.fields: list[QLineEdit] = []
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        agree = self.buttons.addButton(verb, QDialogButtonBox.ButtonRole.AcceptRole)
        self.buttons.accepted.connect(self._submit)
        self.buttons.rejected.connect(self.reject)
        self._action: Callable[[], object] = lambda: None
        self._form = QFormLayout()
        layout = column(Label(title, "title", wrap=True), self.text, self._form, self.problem, margin_px=20)
        layout.addWidget(self.buttons)
        layout.setSpacing(GAP_PX + 4)
        self.setLayout(layout)
        agree.setDefault(True)  # only once it is in the dialog, or Return would cancel

    def add_field(self, title: str, text: str = "", *, hint: str = "", secret: bool = False) -> QLineEdit:
        field = QLineEdit(text, placeholderText=hint)
        field.setAccessibleName(title)
        if secret:
            field.setEchoMode(QLineEdit.EchoMode.Password)
        self._form.addRow(Label(title, "muted"), field)
        self.fields.append(field)
        return field

    def ask(self, action: Callable[[], object]) -> bool:
        """Whether the user agreed. The dialog stays open, and says why, while `action` raises an InspectorError."""
        self._action = action
        next((field for field in self.fields if not field.text()), self.fields[0]).setFocus()
        self._fit()
        agreed = self.exec() == QDialog.DialogCode.Accepted
        self.deleteLater()
        return agreed

    def attempt(self, action: Callable[[], object]) -> None:
        try:
            action()
        except InspectorError as error:
            self.problem.setText(sentence(explained(error)))
            self.problem.show()
            self._fit()
            self.fields[0].setFocus()
            self.fields[0].selectAll()
        else:
            self.accept()

    def _fit(self) -> None:
        """Qt would take the height that the text needs at some other width, and cut lines off."""
        self.ensurePolished()
        self.setFixedHeight(self.heightForWidth(_WIDTH_PX))

    def _submit(self) -> None:
        self.attempt(self._action)


class NumberBox(QDoubleSpinBox):
    """Reports a typed number once it is entered. `zero` is the word that stands for 0."""

    def __init__(self, name: str, decimals: int, least: float, most: float, unit: str = "", *, zero: str = "") -> None:
        super().__init__(decimals=decimals, minimum=least, maximum=most, suffix=unit)
        self.setSpecialValueText(zero)
        self.setAccessibleName(name)
        self.setKeyboardTracking(False)

    def show_value(self, value: float) -> None:
        if round(value, self.decimals()) != self.value():  # or a refresh would wipe what is being typed
            with QSignalBlocker(self):
                self.setValue(value)

    def show_unit(self, unit: str, decimals: int, most: float, step: float) -> None:
        with QSignalBlocker(self):
            self.setSuffix(unit)
            self.setDecimals(decimals)
            self.setMaximum(most)
            self.setSingleStep(step)

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        # Qt would take the other mark for a thousands separator, and make 254 mm of 25,4.
        point = self.locale().decimalPoint()
        return super().validate(text.replace(",", point).replace(".", point), position)
