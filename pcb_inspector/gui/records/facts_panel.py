"""An opened record's facts, its verification step by step, and the other attempts of its serial."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QTabWidget, QWidget

from pcb_inspector.gui import theme
from pcb_inspector.gui.records.queries import Opened
from pcb_inspector.gui.records.record_list import board_name
from pcb_inspector.gui.records.text_table import TextTable
from pcb_inspector.gui.records.words import mode_words, verification_words
from pcb_inspector.gui.widgets.controls import Label, ShortenedLabel, column, panel, row
from pcb_inspector.gui.widgets.table import Column
from pcb_inspector.gui.words import kind_words, score_words, sentence
from pcb_inspector.store.records import Record
from pcb_inspector.store.search import local_text
from pcb_inspector.store.verification import Action, Step

_SYMBOL_PX = 26
_NOTHING = "\N{EN DASH}"


class FactsPanel(QWidget):
    attempt_chosen = Signal(int)  # a record's id

    def __init__(self) -> None:
        super().__init__()
        self.word = Label(role="figure")
        self.name = ShortenedLabel(role="strong")
        self.reason = Label(role="warning", wrap=True)
        self._symbol = Label()
        titles = {
            "record": self.tr("Record"),
            "time": self.tr("Time"),
            "score": self.tr("Score"),
            "recipe": self.tr("Recipe"),
            "lot": self.tr("Lot"),
            "operator": self.tr("Operator"),
            "source": self.tr("Source"),
            "verified": self.tr("Verified"),
            "verified_by": self.tr("By"),
        }
        self.facts = {name: ShortenedLabel() for name in titles}
        grid = QGridLayout()
        grid.setVerticalSpacing(3)
        grid.setColumnStretch(1, 1)
        for line, (name, title) in enumerate(titles.items()):
            grid.addWidget(Label(title, "muted"), line, 0)
            grid.addWidget(self.facts[name], line, 1)
        attempt_columns = (
            Column(self.tr("#"), "00", numeric=True),
            Column(self.tr("Time"), "00-00 00:00"),
            Column(self.tr("Recipe")),  # a board's two sides share its serial, and count their attempts apart
            Column(self.tr("Verdict"), "ERROR"),
        )
        self.attempts = TextTable(self.tr("Attempts"), attempt_columns)
        step_columns = (Column(self.tr("Time"), "00:00"), Column(self.tr("Who"), "Shift AB"), Column(self.tr("Step")))
        self.steps = TextTable(self.tr("Verification"), step_columns)
        self._attempts: list[Record] = []
        self._tabs = QTabWidget()
        for table in (self.attempts, self.steps):
            table.setMinimumHeight(56)
            self._tabs.addTab(table, table.accessibleName())
        headline = row(self._symbol, self.word, self.name, grow=self.name)
        self.setLayout(column(panel(column(headline, self.reason, grid)), self._tabs, grow=self._tabs))
        self.attempts.chosen.connect(lambda line: self.attempt_chosen.emit(self._attempts[line].id))

    def show_facts(self, opened: Opened) -> None:
        record = opened.record
        self._symbol.setPixmap(theme.verdict_icon(record.verdict).pixmap(_SYMBOL_PX, _SYMBOL_PX))
        self.word.setText(record.verdict.value)
        self.name.set_text(board_name(record))
        self.reason.setText(sentence(record.reason or ""))
        self.reason.setVisible(bool(record.reason))
        for name, text in self._texts(record).items():
            self.facts[name].set_text(text or _NOTHING)
        self._attempts = opened.attempts or [record]
        self.attempts.set_rows(list(map(_attempt_row, self._attempts)))
        self.attempts.mark(next((line for line, a in enumerate(self._attempts) if a.id == record.id), None))
        self.steps.set_rows([(f"{s.time.astimezone():%H:%M}", s.who, self._step_words(s)) for s in opened.steps])
        self._tabs.setTabText(0, self.tr("Attempts: {0}").format(len(self._attempts)))
        self._tabs.setTabText(1, self.tr("Verification steps: {0}").format(len(opened.steps)))

    def _texts(self, record: Record) -> dict[str, str | None]:
        number = self.tr("{0} · attempt {1} · {2}").format(record.id, record.attempt, mode_words(record.mode))
        score = _NOTHING if record.score is None else score_words(record.score)
        recipe = self.tr("{0}, revision {1}").format(record.recipe, record.revision)
        verified_at = local_text(record.verified_at) if record.verified_at else None
        return {
            "record": number,
            "time": local_text(record.time),
            "source": record.source,
            "score": self.tr("{0} at threshold {1:.2f}").format(score, record.threshold),
            "recipe": recipe if record.recipe else record.standard,
            "lot": record.lot,
            "operator": record.operator,
            "verified": verification_words(record),
            "verified_by": ", ".join(filter(None, (record.verified_by, verified_at))),
        }

    def _step_words(self, step: Step) -> str:
        words = {
            Action.REAL: self.tr("Call {0} real"),
            Action.FALSE: self.tr("Call {0} false"),
            Action.MISSED: self.tr("Missed"),
            Action.UNDO: self.tr("Undo"),
        }[step.action].format(step.number)
        if step.kind:
            words = self.tr("{0}: {1}").format(words, kind_words(step.kind))
        return self.tr("Undone: {0}").format(words) if step.undone else words


def _attempt_row(record: Record) -> tuple[str, ...]:
    return str(record.attempt), f"{record.time.astimezone():%m-%d %H:%M}", record.recipe or "", record.verdict.value
