"""The totals of what a search found. Every rate stands with its counts."""

from PySide6.QtWidgets import QWidget

from pcb_inspector.gui.records.queries import Found
from pcb_inspector.gui.widgets.controls import GAP_PX, Label, ShortenedLabel, column, row


class Summary(QWidget):
    def __init__(self) -> None:
        super().__init__()
        titles = {
            "boards": self.tr("OK + NG + ERROR"),
            "yield": self.tr("First-pass yield"),
            "false": self.tr("False calls, of verified NG"),
            "unverified": self.tr("Unverified NG"),
            "escapes": self.tr("Escapes"),
        }
        self.figures = {name: ShortenedLabel(role="strong") for name in titles}
        self.captions = {name: Label(title, "muted") for name, title in titles.items()}
        layout = row()
        layout.setSpacing(3 * GAP_PX)
        for name in titles:
            captioned = column(self.captions[name], self.figures[name])
            captioned.setSpacing(0)
            layout.addLayout(captioned)
        self.setLayout(layout)

    def show_found(self, found: Found | None) -> None:
        texts = dict.fromkeys(self.figures, "")
        if found:
            counts = found.counts
            texts = {
                "boards": f"{counts.ok} + {counts.ng} + {counts.error} = {counts.total}",
                "yield": str(counts.first_pass),
                "false": str(counts.false_alarms),
                "unverified": str(counts.unverified),
                "escapes": str(counts.escapes),
            }
        mixed = found is not None and 0 < found.not_production < found.counts.total
        self.captions["yield"].setText(self.tr("Yield, modes mixed") if mixed else self.tr("First-pass yield"))
        self.captions["yield"].set_role("warning" if mixed else "muted")
        for name, text in texts.items():
            self.figures[name].set_text(text)
