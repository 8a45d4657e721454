"""One section of the settings as a form."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QFileDialog,
    QFormLayout,
    QLayout,
    QLineEdit,
    QPlainTextEdit,
    QWidget,
)

from pcb_inspector.gui.widgets.controls import GAP_PX, STRETCH, Label, action, button, column, row
from pcb_inspector.store.settings import as_typed

_NUMBER_WIDTH_PX = 140
_LABEL_WIDTH_PX = 165

Field = TypeVar("Field", bound=QWidget)


class Page(QWidget):
    """Each method adds the field for one setting. The rules for the values are the settings file's own."""

    def __init__(self, section: object, icon: str) -> None:
        super().__init__()
        self.title, self.icon = "", icon
        self.fields: dict[str, QWidget] = {}
        self.labels: dict[str, str] = {}
        self._section = section
        self._readers: dict[str, Callable[[], object]] = {}
        self._form = QFormLayout()
        self._form.setSpacing(GAP_PX)
        self._form.setContentsMargins(0, GAP_PX, 0, 0)
        self._form.setLabelAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)

    def introduce(self, title: str, purpose: str) -> None:
        self.title = title
        self.setLayout(column(Label(title, "title"), Label(purpose, "muted", wrap=True), self._form, STRETCH))

    def values(self) -> dict[str, object]:
        return {name: read() for name, read in self._readers.items()}

    def switch(self, name: str, label: str) -> None:
        field = QCheckBox(label)
        field.setChecked(getattr(self._section, name))
        self._form.addRow(self._kept(name, label, field, field.isChecked))

    def text(self, name: str, label: str, placeholder: str = "") -> None:
        self.add(label, self._line(name, label, placeholder))

    def password(self, name: str, label: str) -> None:
        field = QLineEdit(self._typed(name), echoMode=QLineEdit.EchoMode.Password)
        self.add(label, self._kept(name, label, field, field.text))

    def file(self, name: str, label: str, placeholder: str) -> None:
        def browse() -> None:
            field.setText(QFileDialog.getOpenFileName(self, label, field.text())[0] or field.text())

        field = self._line(name, label, placeholder)
        self.add(
            label, row(field, button(action(self, self.tr("Choose a file"), "", browse, "folder"), icon_only=True))
        )

    def lines(self, name: str, label: str, placeholder: str) -> None:
        field = QPlainTextEdit(self._typed(name).strip(), placeholderText=placeholder, tabChangesFocus=True)
        field.setFixedHeight(6 * field.fontMetrics().lineSpacing())
        self.add(label, self._kept(name, label, field, field.toPlainText))

    def choice(self, name: str, label: str, choices: tuple[str, ...]) -> None:
        field = QComboBox()
        field.addItems(choices)
        field.setCurrentText(self._typed(name))
        field.setFixedWidth(_NUMBER_WIDTH_PX)
        self.add(label, row(self._kept(name, label, field, field.currentText), STRETCH))

    def number(self, name: str, label: str, unit: str = "", *, decimals: int = 0, at_zero: str = "") -> None:
        """`at_zero` is the word for 0, where that switches something off."""
        value = getattr(self._section, name)
        field = QDoubleSpinBox(decimals=decimals, maximum=1e6)
        field.setSpecialValueText(at_zero)
        field.setValue(value)
        field.setFixedWidth(_NUMBER_WIDTH_PX)
        shown = field.value()
        # The file may hold more decimals than the field shows.
        self._kept(name, label, field, lambda: value if field.value() == shown else field.value())
        self.add(label, row(field, Label(unit, "muted"), STRETCH))

    def hint(self, text: str) -> None:
        """Goes under the last field."""
        hint = Label(text, "muted", wrap=True)
        hint.setAlignment(Qt.AlignmentFlag.AlignTop)
        hint.setContentsMargins(0, 0, 0, GAP_PX)
        if isinstance(next(reversed(self.fields.values())), QCheckBox):
            self._form.addRow(hint)
        else:
            self._form.addRow("", hint)

    def add(self, label: str, field: QWidget | QLayout) -> None:
        caption = Label(label)
        caption.setMinimumWidth(_LABEL_WIDTH_PX)
        self._form.addRow(caption, field)

    def _line(self, name: str, label: str, placeholder: str) -> QLineEdit:
        field = QLineEdit(self._typed(name), placeholderText=placeholder)
        return self._kept(name, label, field, lambda: field.text().strip())

    def _typed(self, name: str) -> str:
        return as_typed(getattr(self._section, name))

    def _kept(self, name: str, label: str, field: Field, read: Callable[[], object]) -> Field:
        field.setAccessibleName(label)
        self.fields[name], self.labels[name], self._readers[name] = field, label, read
        return field
