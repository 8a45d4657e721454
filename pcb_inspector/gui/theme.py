"""The one look of the window. Strong colour is kept for verdicts, and violet for what is only a preview."""

from functools import cache

import pyqtgraph as pg
import qtawesome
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
CHOSEN = "#27415f"
DATA = "#6aa9f4"  # lines and bars that stand for no verdict
PREVIEW = "#c3a6ff"
GOOD, BAD, WARNING = "#3ecf7c", "#ff5c57", "#ffb930"
VERDICT_ROLES = {Verdict.OK: "good", Verdict.NG: "bad", Verdict.ERROR: "warning"}  # of a label in that colour
VERDICT_COLOURS = {Verdict.OK: GOOD, Verdict.NG: BAD, Verdict.ERROR: WARNING}

_ICONS = RESOURCES / "icons"
_ICON_PX = 128  # large enough for the verdict's symbol at 200 % scaling
_FONT_PX = 13


def _picture(name: str) -> str:
    return f'url("{(_ICONS / "controls" / name).as_posix()}.svg")'


_STYLE = f"""
QMenuBar, QStatusBar {{ background: {CANVAS}; color: {MUTED}; }}
QMenuBar::item {{ padding: 4px 10px; background: transparent; }}
QMenuBar::item:selected {{ background: {CONTROL}; color: {TEXT}; }}
QStatusBar::item {{ border: none; }}
QMenu {{ background: {PANEL}; border: 1px solid {LINE}; padding: 4px; }}
QMenu::item {{ padding: 5px 20px 5px 10px; border-radius: 3px; }}
QMenu::item:selected {{ background: {CHOSEN}; }}
QMenu::item:disabled {{ color: {DISABLED}; }}
QMenu::separator {{ height: 1px; background: {LINE}; margin: 4px 6px; }}
QToolTip {{ background: {CONTROL}; color: {TEXT}; border: 1px solid {LINE}; padding: 4px; }}

QToolButton, QPushButton {{ background: {CONTROL}; border: 1px solid {CONTROL}; border-radius: 4px; }}
QToolButton {{ padding: 0 6px; height: 27px; }}
QPushButton {{ padding: 0 16px; min-height: 30px; outline: none; }}
QToolButton::menu-indicator {{ image: none; }}
QToolButton:hover, QToolButton:focus, QPushButton:hover, QPushButton:focus {{ border-color: {MUTED}; }}
QToolButton:pressed, QPushButton:pressed {{ background: {LINE}; }}
QToolButton:checked, QPushButton:checked {{ background: {CHOSEN}; border-color: {ACCENT}; }}
QToolButton[role="primary"], QPushButton[role="primary"], QPushButton:default {{ background: {ACCENT};
    border-color: {ACCENT}; color: white; }}
QAbstractButton[role="primary"]:hover, QAbstractButton[role="primary"]:focus, QPushButton:default:focus {{
    border-color: {TEXT}; }}
QToolButton[role="large"] {{ height: 38px; font-size: 15px; font-weight: bold; }}
QToolButton[role="quiet"] {{ background: transparent; border-color: transparent; color: {MUTED}; }}
QToolButton[role="quiet"]:hover, QToolButton[role="quiet"]:focus {{ border-color: {MUTED}; }}
QToolButton:disabled, QPushButton:disabled, QPushButton:default:disabled {{ background: {PANEL};
    border-color: {CONTROL}; color: {DISABLED}; }}
QToolButton[role="rail"] {{ background: transparent; border: none; border-left: 3px solid transparent;
    border-radius: 0; color: {MUTED}; font-size: 11px; height: 44px; padding: 8px 3px 6px 0; }}
QToolButton[role="rail"]:hover, QToolButton[role="rail"]:focus {{ color: {TEXT}; background: {PANEL}; }}
QToolButton[role="rail"]:checked {{ background: {WINDOW}; border-left-color: {DATA}; color: {TEXT}; }}

QLineEdit, QAbstractSpinBox, QComboBox, QPlainTextEdit, QTextEdit {{ background: {CANVAS}; border: 1px solid {LINE};
    border-radius: 4px; selection-background-color: {ACCENT}; }}
QLineEdit, QAbstractSpinBox, QComboBox {{ min-height: 28px; padding: 0 6px; }}
QLineEdit:focus, QAbstractSpinBox:focus, QComboBox:focus, QPlainTextEdit:focus {{ border-color: {DATA}; }}
QLineEdit:disabled, QAbstractSpinBox:disabled, QComboBox:disabled {{ background: {WINDOW}; border-color: {CONTROL}; }}
QTextEdit[role="sheet"] {{ background: transparent; border: none; }}
QLineEdit[role="fact"]:disabled, QComboBox[role="fact"]:disabled {{ background: transparent; color: {TEXT}; }}
QComboBox {{ combobox-popup: 0; }}
QComboBox::drop-down, QDateTimeEdit::drop-down {{ border: none; width: 22px; }}
QComboBox QAbstractItemView {{ border: 1px solid {LINE}; selection-background-color: {CHOSEN}; }}
QAbstractSpinBox::up-button, QAbstractSpinBox::down-button {{ border: none; width: 18px; }}
QComboBox::down-arrow, QAbstractSpinBox::down-arrow {{ image: {_picture("down")}; width: 12px; height: 12px; }}
QAbstractSpinBox::up-arrow {{ image: {_picture("up")}; width: 12px; height: 12px; }}
QCheckBox, QRadioButton {{ spacing: 8px; min-height: 24px; }}
QCheckBox::indicator, QRadioButton::indicator, QGroupBox::indicator, QAbstractItemView::indicator {{ width: 14px;
    height: 14px; background: {CANVAS}; border: 1px solid {MUTED}; border-radius: 3px; }}
QRadioButton::indicator {{ border-radius: 8px; }}
QCheckBox::indicator:checked, QGroupBox::indicator:checked, QAbstractItemView::indicator:checked {{
    background: {ACCENT}; border-color: {ACCENT}; image: {_picture("tick")}; }}
QRadioButton::indicator:checked {{ background: {ACCENT}; border-color: {ACCENT}; image: {_picture("dot")}; }}
QCheckBox::indicator:disabled, QRadioButton::indicator:disabled {{ background: {CONTROL}; border-color: {LINE}; }}
QSlider::groove:horizontal {{ height: 4px; background: {LINE}; border-radius: 2px; }}
QSlider::handle:horizontal {{ width: 16px; margin: -6px 0; background: {TEXT}; border-radius: 8px; }}
QSlider::handle:focus {{ background: {DATA}; }}
QSlider::handle:disabled {{ background: {DISABLED}; }}
QProgressBar {{ background: {CONTROL}; border: none; border-radius: 2px; max-height: 4px; color: transparent; }}
QProgressBar::chunk {{ background: {DATA}; border-radius: 2px; }}

QTableView, QTreeView, QListView {{ background: {PANEL}; border: none; border-radius: 4px; outline: none; }}
QTableView::item {{ padding: 0 4px; }}
QTreeView::item, QListWidget::item {{ padding: 5px 4px; }}
QTableView::item:selected, QTreeView::item:selected, QListView::item:selected {{ background: {CHOSEN}; }}
QHeaderView {{ background: transparent; }}
QHeaderView::section {{ background: transparent; color: {MUTED}; border: none; border-bottom: 1px solid {LINE};
    padding: 5px 6px; }}
QTabWidget::pane {{ border: none; border-top: 1px solid {LINE}; top: -1px; }}
QTabBar {{ qproperty-drawBase: 0; outline: none; }}
QTabBar::tab {{ color: {MUTED}; padding: 8px 14px; border: none; border-bottom: 2px solid transparent; }}
QTabBar::tab:hover, QTabBar::tab:selected {{ color: {TEXT}; }}
QTabBar::tab:selected {{ border-bottom-color: {DATA}; }}
QTabBar::tab:disabled {{ color: {DISABLED}; }}
QGroupBox {{ background: {PANEL}; border: none; border-radius: 4px; padding: 30px 4px 4px; font-weight: bold; }}
QGroupBox::title {{ subcontrol-origin: padding; left: 12px; top: 10px; }}
QScrollArea {{ border: none; }}
QScrollBar {{ background: transparent; }}
QScrollBar:vertical {{ width: 12px; }}
QScrollBar:horizontal {{ height: 12px; }}
QScrollBar::handle {{ background: {LINE}; border-radius: 4px; margin: 2px; }}
QScrollBar::handle:vertical {{ min-height: 32px; }}
QScrollBar::handle:horizontal {{ min-width: 32px; }}
QScrollBar::handle:hover {{ background: {DISABLED}; }}
QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
QScrollBar::add-page, QScrollBar::sub-page, QSplitter::handle {{ background: transparent; }}
QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0; }}

[role="panel"] {{ background: {PANEL}; border-radius: 4px; }}
[role="canvas"] {{ background: {CANVAS}; }}
[role="muted"] {{ color: {MUTED}; }}
[role="heading"] {{ color: {MUTED}; font-weight: bold; }}
[role="strong"] {{ font-weight: bold; }}
[role="title"] {{ font-size: 20px; }}
[role="figure"] {{ font-size: 22px; font-weight: bold; }}
[role="good"] {{ color: {GOOD}; }}
[role="bad"] {{ color: {BAD}; }}
[role="warning"] {{ color: {WARNING}; }}
[role="field"] {{ background: {PANEL}; border: 1px solid {CONTROL}; border-radius: 4px; padding: 0 6px; }}
[role="badge"] {{ background: {TEXT}; color: {CANVAS}; font-weight: bold; border-radius: 4px; padding: 0 10px; }}
[role="preview"] {{ background: {CANVAS}; color: {PREVIEW}; border: 2px dashed {PREVIEW}; border-radius: 4px;
    padding: 6px; font-weight: bold; }}
[role="caption"] {{ background: {CANVAS}; color: {TEXT}; border-radius: 3px; padding: 2px 6px; }}
[role="note"] {{ background: {CHOSEN}; border-radius: 4px; padding: 8px; }}
[role="alarm"] {{ background: {BAD}; border-radius: 4px; }}
[role="alarm"] > QLabel {{ color: {CANVAS}; font-weight: bold; }}
[role="fault"] {{ background: {WARNING}; color: {CANVAS}; font-weight: bold; border-radius: 4px; padding: 8px; }}
"""


def apply_theme(application: QApplication) -> None:
    application.setStyle("Fusion")
    font = application.font()
    font.setPixelSize(_FONT_PX)  # in pixels, like every size here, so that the layout is the same on every system
    application.setFont(font)
    palette = QPalette(QColor(WINDOW), QColor(WINDOW))  # Fusion lightens the first for its buttons
    role = QPalette.ColorRole
    for text_role in (role.WindowText, role.Text, role.ButtonText, role.HighlightedText):
        palette.setColor(text_role, QColor(TEXT))
        palette.setColor(QPalette.ColorGroup.Disabled, text_role, QColor(DISABLED))
    palette.setColor(role.Base, QColor(PANEL))
    palette.setColor(role.AlternateBase, QColor(WINDOW))
    palette.setColor(role.Highlight, QColor(ACCENT))
    palette.setColor(role.Link, QColor(DATA))
    palette.setColor(role.PlaceholderText, QColor(MUTED))
    application.setPalette(palette)
    application.setStyleSheet(_STYLE)
    application.setWindowIcon(icon("board", GOOD))
    pg.setConfigOptions(background=PANEL, foreground=MUTED, antialias=True)


@cache
def icon(name: str, colour: str = TEXT) -> QIcon:
    """A drawing from resources/icons, or else the Material Design icon of this name. GUI thread only."""
    path = _ICONS / f"{name}.svg"
    if not path.exists():
        return QIcon(qtawesome.icon(f"mdi6.{name}", color=colour, color_disabled=DISABLED))
    drawing = path.read_text(encoding="utf-8")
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
