"""The one look of the window. Strong colour is kept for verdicts, and violet for what is only a preview."""

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

from pcb_inspector.inspection.values import Verdict
from pcb_inspector.paths import RESOURCES

CANVAS = "#101317"
WINDOW = "#1a1e24"
PANEL = "#22272f"
CONTROL = "#303741"
LINE = "#3d4652"
TEXT = "#e6e9ee"
MUTED = "#9ba6b4"
DISABLED = "#646e7b"
ACCENT = "#2f6fc4"
PREVIEW = "#c3a6ff"
VERDICT_COLOURS = {Verdict.OK: "#3ecf7c", Verdict.NG: "#ff5c57", Verdict.ERROR: "#ffb930"}

_ICON_PX = 128  # large enough for the verdict's symbol at 200 % scaling

_STYLE = f"""
QMenuBar, QStatusBar {{ background: {WINDOW}; color: {MUTED}; }}
QMenuBar::item:selected {{ background: {CONTROL}; color: {TEXT}; }}
QStatusBar::item {{ border: none; }}
QToolTip {{ background: {CONTROL}; color: {TEXT}; border: 1px solid {LINE}; padding: 4px; }}
QToolButton {{ background: {CONTROL}; border: 1px solid {CONTROL}; border-radius: 4px; padding: 0 8px; height: 28px; }}
QToolButton:hover, QToolButton:focus {{ border-color: {MUTED}; }}
QToolButton:pressed {{ background: {LINE}; }}
QToolButton:checked {{ background: #27415f; border-color: {ACCENT}; }}
QToolButton[role="primary"] {{ background: {ACCENT}; border-color: {ACCENT}; color: white; }}
QToolButton[role="primary"]:hover, QToolButton[role="primary"]:focus {{ border-color: {TEXT}; }}
QToolButton:disabled {{ background: {PANEL}; border-color: {CONTROL}; color: {DISABLED}; }}
QComboBox, QDoubleSpinBox {{ min-height: 26px; }}
QTableView {{ background: {PANEL}; border: none; outline: none; }}
QTableView::item {{ padding: 0 4px; }}
QTableView::item:selected {{ background: #27415f; }}
QHeaderView::section {{ background: {PANEL}; color: {MUTED}; border: none; border-bottom: 1px solid {LINE};
    padding: 5px 6px; }}
QSlider::groove {{ height: 4px; background: {LINE}; border-radius: 2px; }}
QSlider::handle {{ width: 16px; margin: -6px 0; background: {TEXT}; border-radius: 8px; }}
QSlider::handle:focus {{ background: #8fbcf7; }}
QSlider::handle:disabled {{ background: {DISABLED}; }}
QProgressBar {{ background: {CONTROL}; border: none; max-height: 4px; }}
QProgressBar::chunk {{ background: {ACCENT}; }}
[role="panel"] {{ background: {PANEL}; border-radius: 4px; }}
[role="canvas"] {{ background: {CANVAS}; }}
[role="muted"] {{ color: {MUTED}; }}
[role="heading"] {{ color: {MUTED}; font-weight: bold; }}
[role="title"] {{ font-size: 20px; }}
[role="figure"] {{ font-size: 22px; font-weight: bold; }}
[role="field"] {{ background: {PANEL}; border: 1px solid {CONTROL}; border-radius: 3px; padding: 0 6px; }}
[role="badge"] {{ background: {TEXT}; color: {CANVAS}; font-weight: bold; border-radius: 4px; padding: 0 10px; }}
[role="preview"] {{ background: {CANVAS}; color: {PREVIEW}; border: 2px dashed {PREVIEW}; border-radius: 4px;
    padding: 6px; font-weight: bold; }}
[role="fault"] {{ background: {VERDICT_COLOURS[Verdict.ERROR]}; color: {CANVAS}; font-weight: bold;
    border-radius: 4px; padding: 8px; }}
"""


def apply_theme(application: QApplication) -> None:
    application.setStyle("Fusion")
    palette = QPalette(QColor(WINDOW), QColor(WINDOW))  # Fusion lightens the first for its buttons
    role = QPalette.ColorRole
    for text_role in (role.WindowText, role.Text, role.ButtonText, role.HighlightedText):
        palette.setColor(text_role, QColor(TEXT))
        palette.setColor(QPalette.ColorGroup.Disabled, text_role, QColor(DISABLED))
    palette.setColor(role.Base, QColor(PANEL))
    palette.setColor(role.Highlight, QColor(ACCENT))
    palette.setColor(role.PlaceholderText, QColor(MUTED))
    application.setPalette(palette)
    application.setStyleSheet(_STYLE)
    application.setWindowIcon(icon("board", VERDICT_COLOURS[Verdict.OK]))


def icon(name: str, colour: str = TEXT) -> QIcon:
    """A drawing from resources/icons in this colour. GUI thread only."""
    drawing = (RESOURCES / "icons" / f"{name}.svg").read_text(encoding="utf-8")
    result = QIcon()
    for mode, ink in ((QIcon.Mode.Normal, colour), (QIcon.Mode.Selected, colour), (QIcon.Mode.Disabled, DISABLED)):
        pixmap = QPixmap(_ICON_PX, _ICON_PX)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            QSvgRenderer(QByteArray(drawing.replace("currentColor", ink).encode())).render(painter)
        result.addPixmap(pixmap, mode)
    return result


def verdict_icon(verdict: Verdict, colour: str | None = None) -> QIcon:
    return icon(verdict.lower(), colour or VERDICT_COLOURS[verdict])
