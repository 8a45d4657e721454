"""The review's values in words and symbols."""

from PySide6.QtCore import QCoreApplication

from pcb_inspector.gui.review.judging import Disagreement
from pcb_inspector.store.reviews import BoardLabel

LABEL_ICONS = {
    BoardLabel.GOOD: "thumb-up-outline",
    BoardLabel.BAD: "thumb-down-outline",
    BoardLabel.UNSURE: "help-circle-outline",
}


def label_words(label: BoardLabel) -> str:
    return {
        BoardLabel.GOOD: QCoreApplication.translate("Label", "Good"),
        BoardLabel.BAD: QCoreApplication.translate("Label", "Bad"),
        BoardLabel.UNSURE: QCoreApplication.translate("Label", "Unsure"),
    }[label]


def disagreement_words(disagreement: Disagreement) -> str:
    return {
        Disagreement.ESCAPE: QCoreApplication.translate("Label", "Bad: escape"),
        Disagreement.FALSE_CALL: QCoreApplication.translate("Label", "Good: false call"),
    }[disagreement]
