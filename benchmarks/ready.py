"""The program itself, but it prints a line and ends once the window can start a run:  python -m benchmarks.ready ..."""

import sys
from typing import Any

from pcb_inspector.cli.main import main
from pcb_inspector.gui.inspect.workspace import InspectWorkspace

# isort: split

from PySide6.QtCore import QTimer

_open = InspectWorkspace.open


def open_and_watch(desk: InspectWorkspace, *arguments: Any, **options: Any) -> None:
    def look() -> None:
        if desk.status.fault or desk.controls.start.isEnabled():
            watch.stop()
            desk.repaint()
            if not desk.status.fault:
                print("ready", flush=True)
            desk.window().close()

    watch = QTimer(desk, interval=5)
    watch.timeout.connect(look)
    watch.start()
    _open(desk, *arguments, **options)


if __name__ == "__main__":
    InspectWorkspace.open = open_and_watch  # type: ignore[method-assign, assignment]
    sys.exit(main())
