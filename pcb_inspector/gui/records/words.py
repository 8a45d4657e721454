"""The log's values in the window's words."""

from PySide6.QtCore import QCoreApplication

from pcb_inspector.inspection.values import Verdict
from pcb_inspector.store.records import Mode, Record


def mode_words(mode: Mode) -> str:
    return {
        Mode.PRODUCTION: QCoreApplication.translate("Records", "Production"),
        Mode.OFFLINE: QCoreApplication.translate("Records", "Offline"),
        Mode.DEMO: QCoreApplication.translate("Records", "Demo"),
    }[mode]


def verification_words(record: Record) -> str:
    """What people made of the machine's verdict. Empty where nobody had to look."""
    if record.unverified:
        return QCoreApplication.translate("Records", "Not yet")
    if record.human_verdict is None:
        return ""
    if record.human_verdict is record.verdict:
        return QCoreApplication.translate("Records", "Confirmed")
    if record.human_verdict is Verdict.OK:
        return QCoreApplication.translate("Records", "False call")
    return QCoreApplication.translate("Records", "Escape")
