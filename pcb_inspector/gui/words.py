"""Values put into the words that the window shows."""

import html

from PySide6.QtCore import QCoreApplication

from pcb_inspector.inspection.values import Call, Kind
from pcb_inspector.store.records import score_text

score_words = score_text  # the window rounds as reports and overlays do


def kind_words(kind: Kind) -> str:
    return {
        Kind.MISSING_HOLE: QCoreApplication.translate("Kind", "Missing hole"),
        Kind.MOUSE_BITE: QCoreApplication.translate("Kind", "Mouse bite"),
        Kind.OPEN_CIRCUIT: QCoreApplication.translate("Kind", "Open circuit"),
        Kind.SHORT: QCoreApplication.translate("Kind", "Short"),
        Kind.SPUR: QCoreApplication.translate("Kind", "Spur"),
        Kind.SPURIOUS_COPPER: QCoreApplication.translate("Kind", "Spurious copper"),
        Kind.PIN_HOLE: QCoreApplication.translate("Kind", "Pin hole"),
        Kind.OTHER: QCoreApplication.translate("Kind", "Other"),
    }[kind]


def size_words(call: Call) -> str:
    if call.length_mm is None or call.width_mm is None:
        return QCoreApplication.translate("Size", "{0:.0f} \u00d7 {1:.0f} px").format(call.length_px, call.width_px)
    return QCoreApplication.translate("Size", "{0:.2f} \u00d7 {1:.2f} mm").format(call.length_mm, call.width_mm)


def sentence(reason: str) -> str:
    """An error's message, begun with a capital."""
    return reason[:1].upper() + reason[1:]


def plain_tooltip(text: str) -> str:
    """Qt guesses whether a tooltip is markup, so a file name has to be escaped and declared as markup."""
    return f"<p style='white-space: pre-wrap'>{html.escape(text)}</p>" if text else ""
