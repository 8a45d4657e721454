"""Asking for the station's PIN; setting, changing and removing it."""

from PySide6.QtCore import QCoreApplication
from PySide6.QtWidgets import QDialogButtonBox, QWidget

from pcb_inspector.gui.setup.forms import FormDialog
from pcb_inspector.store.pin import PinError, pin_is_set, pin_matches, set_pin


def unlocked(parent: QWidget) -> bool:
    """Whether a recipe or a setting may be changed now. It asks each time, so no station is left unlocked."""
    if not pin_is_set():
        return True
    dialog = FormDialog(
        parent,
        QCoreApplication.translate("Pin", "Enter the PIN"),
        QCoreApplication.translate("Pin", "Recipes, thresholds and settings on this station are protected."),
        QCoreApplication.translate("Pin", "Unlock"),
    )
    pin = dialog.add_field(QCoreApplication.translate("Pin", "PIN"), secret=True)

    def check() -> None:
        if not pin_matches(pin.text()):
            raise PinError(QCoreApplication.translate("Pin", "That is not the PIN."))

    return dialog.ask(check)


def edit_pin(parent: QWidget) -> bool:
    """Whether the PIN was set, changed or removed."""
    is_set = pin_is_set()
    verb = (
        QCoreApplication.translate("Pin", "Change the PIN")
        if is_set
        else QCoreApplication.translate("Pin", "Set a PIN")
    )
    purpose = QCoreApplication.translate(
        "Pin", "With a PIN, only those who know it can change a recipe, a threshold or a setting on this station."
    )
    dialog = FormDialog(parent, verb, purpose, verb)
    current = dialog.add_field(QCoreApplication.translate("Pin", "Present PIN"), secret=True) if is_set else None
    new = dialog.add_field(QCoreApplication.translate("Pin", "New PIN"), secret=True)
    again = dialog.add_field(QCoreApplication.translate("Pin", "New PIN again"), secret=True)

    def change() -> None:
        if new.text() != again.text():
            raise PinError(QCoreApplication.translate("Pin", "The new PIN was not typed the same twice."))
        set_pin(new.text(), current=current.text() if current else "")

    if current:
        remove = dialog.buttons.addButton(
            QCoreApplication.translate("Pin", "Remove the PIN"), QDialogButtonBox.ButtonRole.ResetRole
        )
        remove.clicked.connect(lambda: dialog.attempt(lambda: set_pin(None, current=current.text())))
    return dialog.ask(change)
