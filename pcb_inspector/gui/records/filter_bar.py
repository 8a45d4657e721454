"""The filters that the list, the charts, the export and the report all share."""

from collections.abc import Sequence
from datetime import date, timedelta
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtWidgets import QComboBox, QLineEdit, QMenu, QToolButton, QWidget

from pcb_inspector.gui import theme
from pcb_inspector.gui.records.words import mode_words
from pcb_inspector.gui.widgets.controls import Label, action, button, column, row
from pcb_inspector.inspection.values import Verdict
from pcb_inspector.store.dates import parse_since, parse_until
from pcb_inspector.store.records import Mode
from pcb_inspector.store.search import RecordFilter, Review

_TYPING_MS = 300


class FilterBar(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._typing = QTimer(self, singleShot=True, interval=_TYPING_MS)
        self._typing.timeout.connect(self.changed)
        self.serial = QLineEdit(placeholderText=self.tr("Type or scan"), clearButtonEnabled=True)
        self.serial.addAction(theme.icon("magnify", theme.MUTED), QLineEdit.ActionPosition.LeadingPosition)
        self.serial.setToolTip(self.tr("A whole serial. A * stands for any text."))
        self.serial.textEdited.connect(lambda: self._typing.start())
        self.serial.returnPressed.connect(self._enter_serial)
        self.lot, self.recipe, self.operator = self._name_box(), self._name_box(), self._name_box()
        self._verdicts: list[tuple[str, dict[str, Any]]] = [
            (self.tr("Any"), {}),
            *((verdict.value, {"verdict": verdict}) for verdict in Verdict),
            (self.tr("Unverified NG"), {"review": Review.UNVERIFIED}),
            (self.tr("Verified"), {"review": Review.VERIFIED}),
            (self.tr("False calls"), {"review": Review.FALSE_ALARM}),
            (self.tr("Escapes"), {"review": Review.ESCAPE}),
        ]
        self.verdict = self._choice_box([text for text, _ in self._verdicts])
        self.mode = self._choice_box([self.tr("Any"), *map(mode_words, Mode)])
        self.since, self.until = self._date_field(), self._date_field()
        self.find_serial = action(self, self.tr("Find a serial"), "Ctrl+F", self._focus_serial, "magnify")
        self.clear = action(self, self.tr("Clear the filters"), "Ctrl+Shift+F", self._clear, "filter-off-outline")
        self.widen = action(self, self.tr("Look within serials"), "Ctrl+Return", self._widen_serial, "magnify")
        self.spans = [
            action(self, title, "", partial(self._choose_days, first, last))
            for title, first, last in (
                (self.tr("Today"), 0, 0),
                (self.tr("Yesterday"), 1, 1),
                (self.tr("The last 7 days"), 6, 0),
                (self.tr("The last 30 days"), 29, 0),
            )
        ]
        self._lay_out()

    def wanted(self) -> RecordFilter:
        """Raises RecordError for a date that is none, or could be two."""
        since, until = self.since.text().strip(), self.until.text().strip()
        return RecordFilter(
            serial=self.serial.text(),
            lot=self.lot.currentText(),
            recipe=self.recipe.currentText(),
            operator=self.operator.currentText(),
            mode=(None, *Mode)[self.mode.currentIndex()],
            since=parse_since(since) if since else None,
            until=parse_until(until) if until else None,
            **self._verdicts[self.verdict.currentIndex()][1],
        )

    def look_up(self, serial: str) -> None:
        self.serial.setText(serial)
        self._enter_serial()

    def offer(self, names: dict[str, list[str]]) -> None:
        for box, its_names in (
            (self.lot, names["lot"]),
            (self.recipe, names["recipe"]),
            (self.operator, names["operator"]),
        ):
            if its_names != [box.itemText(index) for index in range(box.count())]:
                with QSignalBlocker(box):
                    typed = box.currentText()
                    box.clear()
                    box.addItems(its_names)
                    box.setCurrentIndex(-1)
                    box.setEditText(typed)

    def _lay_out(self) -> None:
        days = button(action(self, self.tr("Choose days"), "", lambda: None, "calendar-range"), icon_only=True)
        days.setMenu(QMenu(days))
        days.menu().addActions(self.spans)
        days.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        layout = row()
        for title, field, share in (
            (self.tr("Serial"), self.serial, 19),
            (self.tr("Lot"), self.lot, 14),
            (self.tr("Recipe"), self.recipe, 14),
            (self.tr("Operator"), self.operator, 12),
            (self.tr("Verdict"), self.verdict, 13),
            (self.tr("Mode"), self.mode, 12),
            (self.tr("From"), self.since, 14),
            (self.tr("To"), self.until, 14),
        ):
            field.setAccessibleName(title)
            captioned = column(Label(title, "muted"), field)
            captioned.setSpacing(2)
            layout.addLayout(captioned, share)
        for last in (days, button(self.clear, icon_only=True)):
            layout.addWidget(last, alignment=Qt.AlignmentFlag.AlignBottom)
        self.setLayout(layout)

    def _name_box(self) -> QComboBox:
        box = QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert, minimumContentsLength=6)
        box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        if field := box.lineEdit():
            field.setPlaceholderText(self.tr("Any"))
        box.currentTextChanged.connect(lambda: self._typing.start())
        return box

    def _choice_box(self, choices: Sequence[str]) -> QComboBox:
        box = QComboBox()
        box.addItems(choices)
        box.activated.connect(self._search_now)
        return box

    def _date_field(self) -> QLineEdit:
        field = QLineEdit(placeholderText=self.tr("YYYY-MM-DD"))
        field.setToolTip(self.tr("Such as 2026-03-14, 2026-03-14 06:00, 06:00, today or yesterday. In local time."))
        field.editingFinished.connect(self._search_now)  # half a date is no date
        return field

    def _search_now(self) -> None:
        self._typing.stop()
        self.changed.emit()

    def _focus_serial(self) -> None:
        self.serial.setFocus()
        self.serial.selectAll()

    def _enter_serial(self) -> None:
        self.serial.selectAll()  # the next scan replaces this one
        self._search_now()

    def _widen_serial(self) -> None:
        if part := self.serial.text().strip().strip("*"):
            self.serial.setText(f"*{part}*")
            self._search_now()

    def _choose_days(self, first_ago: int, last_ago: int) -> None:
        for field, days in ((self.since, first_ago), (self.until, last_ago)):
            field.setText(str(date.today() - timedelta(days=days)))
        self._search_now()

    def _clear(self) -> None:
        for field in (self.serial, self.since, self.until):
            field.clear()
        for box in (self.lot, self.recipe, self.operator):
            box.setCurrentIndex(-1)
            box.clearEditText()
        for box in (self.verdict, self.mode):
            box.setCurrentIndex(0)
        self._search_now()
