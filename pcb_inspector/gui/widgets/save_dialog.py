"""Asking where to save a file, and in which format."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QCoreApplication, QLocale, Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from pcb_inspector.paths import as_text


@dataclass(frozen=True)
class FileFormat:
    title: str
    suffix: str
    separator: str = ","  # of CSV

    @property
    def pattern(self) -> str:
        return f"{self.title} (*{self.suffix})"


def csv_formats() -> list[FileFormat]:
    """First the one that this computer's spreadsheet expects: semicolons where decimals have a comma."""
    commas = FileFormat(QCoreApplication.translate("FileFormat", "CSV with commas"), ".csv")
    semicolons = FileFormat(QCoreApplication.translate("FileFormat", "CSV with semicolons"), ".csv", ";")
    return [semicolons, commas] if QLocale().decimalPoint() == "," else [commas, semicolons]


def ask_file(parent: QWidget, title: str, stem: str, formats: Sequence[FileFormat]) -> tuple[Path, FileFormat] | None:
    """An ending that the user typed decides the format; without one, the chosen format gives the ending."""
    name, pattern = QFileDialog.getSaveFileName(parent, title, stem, ";;".join(each.pattern for each in formats))
    if not name:
        return None
    preferred = sorted(formats, key=lambda each: each.pattern != pattern)
    for candidate in preferred:
        if name.lower().endswith(candidate.suffix):
            return Path(name), candidate
    path = Path(name + preferred[0].suffix)
    if path.exists():  # the dialog asked only about the name without its ending
        question = QMessageBox(QMessageBox.Icon.Question, title, "", parent=parent)
        question.setTextFormat(Qt.TextFormat.PlainText)
        exists = QCoreApplication.translate("FileFormat", "{0} exists already. Replace it?")
        question.setText(exists.format(as_text(path.name)))
        question.setStandardButtons(QMessageBox.StandardButton.Yes | QMessageBox.StandardButton.No)
        question.setDefaultButton(QMessageBox.StandardButton.No)
        if question.exec() != QMessageBox.StandardButton.Yes:
            return None
    return path, preferred[0]
