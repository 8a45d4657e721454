"""What takes the window's place in a run on a camera or a watched folder: triggers, the scanner, faults, stopping."""

import signal
import sys
import threading
from argparse import Namespace
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from itertools import islice

from pcb_inspector.cli.cameras import producers_of
from pcb_inspector.cli.pin import require_pin
from pcb_inspector.cli.terminal import counted, note
from pcb_inspector.inspection.values import Frame, Inspection
from pcb_inspector.production import LineState, Link, Production
from pcb_inspector.sources.camera.source import CameraSource
from pcb_inspector.sources.camera.values import Trigger
from pcb_inspector.sources.watched import WatchedFolder
from pcb_inspector.station import Station
from pcb_inspector.store.alarms import Alarm, Alarms, Cause

_POLL_S = 0.2
_LONGEST_LINE_BYTES = 8192  # more than any code holds


def live_boards(station: Station, options: Namespace) -> Generator[tuple[Frame, Inspection], None, None]:
    """Ends after `--count` boards, at a signal, or with the input that triggers it."""
    if options.threshold is not None:
        require_pin()
    alarms = Alarms(station.settings.alarms)
    ended, answered = threading.Event(), threading.Semaphore(0)
    with Production(station, _source(station, options)) as production, _stopping_at_signals(production):
        try:
            note(f"Inspecting from {options.camera or options.watch}. Ctrl-C stops.")
            _in_background(lambda: _report_faults(production, ended))
            if (serials := _triggers(production, options, ended, answered)) is not None:
                _in_background(lambda: _trigger_each(production, serials, options.count))
            elif options.scanner:
                _in_background(lambda: _scan(production))
            with closing(production.run()) as boards:
                for frame, inspection in islice(boards, options.count):
                    answered.release()
                    yield frame, inspection
                    for alarm in alarms.observe(inspection):
                        note(f"Alarm: {_describe(alarm)}")
        finally:
            ended.set()
            production.stop()
            answered.release()
    if waiting := production.state.waiting:
        note(f"Not yet sent to the MES: {counted(waiting, 'record')}. The next run or `pcb-inspector send` sends them.")


def _source(station: Station, options: Namespace) -> CameraSource | WatchedFolder:
    if options.watch:
        return WatchedFolder(options.watch, station.log.has_seen)
    trigger = Trigger.SOFTWARE if options.trigger in (None, "key") else Trigger(options.trigger)
    return CameraSource(options.camera, trigger, producers=producers_of(options), line=options.line)


def _triggers(
    production: Production, options: Namespace, ended: threading.Event, answered: threading.Semaphore
) -> Iterator[str] | None:
    """An item for each picture to take: the board's serial number, or nothing. None when someone else triggers."""
    if options.trigger == "key":
        return _typed_lines()
    if options.watch or options.trigger not in (None, "software") or production.state.plc:
        return None
    return _typed_lines() if options.scanner else _after_each_verdict(production, ended, answered)


def _after_each_verdict(production: Production, ended: threading.Event, answered: threading.Semaphore) -> Iterator[str]:
    """Triggering an absent camera would fill the log with errors as fast as the disk takes them."""
    while not ended.is_set():
        if production.state.source.up:
            yield ""
            answered.acquire()
        else:
            ended.wait(_POLL_S)


def _trigger_each(production: Production, serials: Iterator[str], count: int | None) -> None:
    """It waits for no verdict: by then another board might lie under the camera."""
    triggered = 0
    try:
        for serial in islice(serials, count):
            production.trigger(serial)
            triggered += 1
    finally:
        if triggered != count:  # otherwise the run ends by itself, and a stop would hurry the last picture
            production.stop()


def _scan(production: Production) -> None:
    for serial in _typed_lines():
        production.scan(serial)


def _typed_lines() -> Iterator[str]:
    # Unbuffered: Python aborts at exit if a thread still waits for the buffered standard input.
    with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as typed:
        while line := typed.readline(_LONGEST_LINE_BYTES):
            yield line.decode("utf-8-sig", "backslashreplace")


def _report_faults(production: Production, ended: threading.Event) -> None:
    told = LineState(Link())
    while not ended.is_set():
        state = production.state
        if state.warning and state.warning != told.warning:
            note(f"Camera warning: {state.warning}")
        for name, old, new in (
            ("Source", told.source, state.source),
            ("PLC", told.plc, state.plc),
            ("MES", told.mes, state.mes),
        ):
            if new and new.fault and new != old:
                note(f"{name} fault: {new.fault}")
            elif new and new.up and old and old.fault:
                note(f"{name} is working again")
        told = state
        ended.wait(_POLL_S)


def _describe(alarm: Alarm) -> str:
    if alarm.cause is Cause.NG_IN_A_ROW:
        return f"{counted(alarm.count, 'NG board')} in a row"
    return f"{alarm.count} boards have a defect in one place, {alarm.golden_box} of the golden image"


@contextmanager
def _stopping_at_signals(production: Production) -> Iterator[None]:
    """The first signal lets the boards in hand be recorded. A second one acts as it always does."""

    def restore() -> None:
        for number, handler in usual.items():
            signal.signal(number, handler)

    def stop(*_: object) -> None:
        restore()
        _in_background(production.stop)  # this thread may have been interrupted while it held the source's lock

    usual = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    for number in usual:
        signal.signal(number, stop)
    try:
        yield
    finally:
        restore()


def _in_background(work: Callable[[], None]) -> None:
    threading.Thread(target=work, daemon=True).start()
