"""Whether the source, the PLC and the MES are there. It sits in the status bar, in view from every workspace."""

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QWidget

from pcb_inspector.gui import theme
from pcb_inspector.gui.inspect.state import Status, Way
from pcb_inspector.gui.widgets.controls import Label, row
from pcb_inspector.gui.words import plain_tooltip, sentence
from pcb_inspector.production import Link

_POLL_MS = 250


class Light(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.text = Label()
        self._symbol = Label()
        layout = row(self._symbol, self.text)
        layout.setSpacing(4)
        layout.setContentsMargins(8, 0, 8, 2)
        self.setLayout(layout)

    def show_link(self, name: str, link: Link | None, more: str = "") -> None:
        """No link is one that is not in use while the station is stopped."""
        if link is None:
            state, symbol, role = self.tr("stopped"), theme.icon("stop", theme.MUTED), "muted"
        elif link.up:
            state, symbol, role = self.tr("ready"), theme.icon("ok", theme.GOOD), "muted"
        else:
            state, symbol, role = self.tr("not connected"), theme.icon("error", theme.WARNING), "warning"
        text = self.tr("{0}: {1}").format(name, state) + more
        self.setToolTip(plain_tooltip(sentence(link.fault or "") if link else ""))
        if text != self.text.text():
            self.text.setText(text)
            self.text.set_role(role)
            self._symbol.setPixmap(symbol.pixmap(14, 14))


class Lights(QWidget):
    changed = Signal()  # `fault`, `warning` or `triggers`

    def __init__(self) -> None:
        super().__init__()
        self.source, self.plc, self.mes = Light(), Light(), Light()
        self.fault = ""  # why no board can come
        self.warning = ""  # the camera's; boards may still come
        self.triggers = 0  # the camera's, whoever gave them
        self._status = Status()
        self._poll = QTimer(self, interval=_POLL_MS)
        self._poll.timeout.connect(self._refresh)
        self.setLayout(row(self.source, self.plc, self.mes))

    def show_status(self, status: Status) -> None:
        self._status = status
        if status.production:
            self._poll.start()
        else:
            self._poll.stop()
        self._refresh()

    def _refresh(self) -> None:
        status = self._status
        line = status.production.state if status.production else None
        source = self.tr("Camera") if status.way is Way.CAMERA else self.tr("Watched folder")
        waiting = self.tr(", {0} waiting").format(line.waiting) if line and line.waiting else ""
        self.source.show_link(source, line.source if line else None)
        self.plc.show_link(self.tr("PLC"), line.plc if line else None)
        self.mes.show_link(self.tr("MES"), line.mes if line else None, waiting)
        self.source.setVisible(status.live)
        self.plc.setVisible(status.live and status.settings.plc.enabled)
        self.mes.setVisible(status.live and status.settings.mes.enabled)
        fault = self.tr("{0} fault: {1}").format(source, line.source.fault) if line and line.source.fault else ""
        warning = self.tr("Camera: {0}").format(line.warning) if line and line.warning else ""
        triggers = status.camera.state.triggers if status.camera else 0
        if (fault, warning, triggers) != (self.fault, self.warning, self.triggers):
            self.fault, self.warning, self.triggers = fault, warning, triggers
            self.changed.emit()
