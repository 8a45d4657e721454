import time
from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from pcb_inspector.inspection.values import Call, Frame, Inspection, Kind, Pictures
from pcb_inspector.store import log as log_module
from pcb_inspector.store.database import stamp
from pcb_inspector.store.log import Log, Mode
from pcb_inspector.store.lots import Lot


@pytest.fixture
def log():
    with Log() as log:
        log.read("PRAGMA synchronous = OFF")  # nothing here cuts the power
        yield log


@pytest.fixture(scope="session")
def made_up():
    """An inspection with one call for each kind, on a 96 x 64 board that lies 10 pixels into its frame."""
    golden = np.random.default_rng(0).integers(0, 256, (64, 96, 3), dtype=np.uint8)
    to_frame = np.array([[1.0, 0, 10], [0, 1, 10], [0, 0, 1]])
    pictures = Pictures(golden, golden, golden, np.zeros((16, 24), np.float32), to_frame)

    def make(verdict="NG", serial=None, *, kinds=(Kind.SHORT,), score=0.25, x=8):
        if verdict == "ERROR":
            return Inspection("board.png", 1.0, 1.0, reason="too dark", serial=serial)
        if verdict == "OK":
            return Inspection("board.png", 1.0, 20.0, score, pictures=pictures, serial=serial)
        lefts = range(x, x + 20 * len(kinds), 20)
        calls = tuple(
            Call((left + 10, 18, left + 18, 26), (left, 8, left + 8, 16), 2.0, kind, 8.0, 8.0, 64.0)
            for left, kind in zip(lefts, kinds, strict=True)
        )
        return Inspection("board.png", 1.0, 20.0, 2.0, calls, pictures=pictures, serial=serial)

    return make


@pytest.fixture
def add(log, made_up, monkeypatch):
    """Records a made-up board, at any time, and returns the record's id."""
    pixels = np.random.default_rng(1).integers(0, 256, (84, 116, 3), dtype=np.uint8)

    def add(*what, at=None, lot="L1", operator="Shift A", recipe="alpha", mode=Mode.PRODUCTION, kept=False, **more):
        monkeypatch.setattr(log_module, "stamp", lambda: stamp(at or datetime.now(UTC)))
        return log.record(
            made_up(*what, **more),
            mode,
            recipe=recipe and SimpleNamespace(name=recipe, folder=Path(recipe), revision=3),
            frame=Frame("camera", pixels) if kept else None,
            lot=lot and Lot(lot, operator),
        )

    return add


@pytest.fixture
def set_zone():
    if not hasattr(time, "tzset"):
        pytest.skip("Windows cannot change the time zone of one process")
    with pytest.MonkeyPatch.context() as patch:

        def set_zone(rule):
            patch.setenv("TZ", rule)
            time.tzset()

        yield set_zone
    time.tzset()


@pytest.fixture
def central_europe(set_zone):
    set_zone("CET-1CEST,M3.5.0,M10.5.0/3")
