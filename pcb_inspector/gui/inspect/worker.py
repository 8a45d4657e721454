"""The thread that does all slow work: opening recipes and folders, inspecting, recording."""

import logging
import math
import queue
import time
from collections.abc import Callable, Generator
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QThread, Signal

from pcb_inspector.autoencoder.runtime import Device, open_inspector
from pcb_inspector.demo import DEMO_BOARDS, demo_recipe
from pcb_inspector.errors import FrameError, InspectorError
from pcb_inspector.gui.inspect.shelf import PictureShelf
from pcb_inspector.gui.inspect.state import Board, RecipeSummary, Status
from pcb_inspector.inspection.chain import Inspector
from pcb_inspector.inspection.values import Inspection, Pictures
from pcb_inspector.paths import as_text
from pcb_inspector.sources.folder import FolderSource, read_frame, read_frames
from pcb_inspector.station import Mode, Station
from pcb_inspector.store.recipes import Recipe, load_recipe, revise

DEMO_PAUSE_S = 2.5

_logger = logging.getLogger(__name__)


class Worker(QThread):
    """The GUI thread calls the public methods, which only leave an order. Orders are obeyed between two boards.

    Everything private runs on the worker's own thread, and a run never waits for the window.
    """

    status_changed = Signal(Status)
    run_cleared = Signal()
    recorded = Signal(Board)
    redrawn = Signal(Board, object, str)  # its Pictures, or None and the reason

    def __init__(self, device: Device, parent: QObject) -> None:
        super().__init__(parent)
        self.shelf = PictureShelf()
        self._device = device
        self._orders: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()
        self._wanted: Board | None = None  # written by the GUI thread alone
        self._status = Status()
        self._recipe: Recipe | None = None
        self._images: list[Path] = []
        self._station: Station | None = None
        self._redrawer: Inspector | None = None
        self._inspections: Generator[Inspection, None, None] | None = None
        self._last_number = 0  # of the board after which the run stops
        self._next_due = 0.0
        self._running = ExitStack()

    def open_recipe(self, name_or_folder: str | Path) -> None:
        self._orders.put(partial(self._open_recipe, partial(load_recipe, name_or_folder)))

    def open_folder(self, folder: Path) -> None:
        self._orders.put(partial(self._open_folder, folder, Mode.OFFLINE))

    def start_demo(self) -> None:
        self._orders.put(self._start_demo)

    def start_run(self) -> None:
        """Goes on from the next board, or starts a finished folder again."""
        self._orders.put(self._start)

    def step(self) -> None:
        self._orders.put(self._step)

    def stop_run(self) -> None:
        self._orders.put(self._stop)

    def apply_threshold(self, threshold: float) -> None:
        self._orders.put(partial(self._apply_threshold, threshold))

    def redraw(self, board: Board) -> None:
        """Makes again the pictures that left the shelf, and no record. Only the latest request is answered."""
        self._wanted = board
        self._orders.put(partial(self._redraw, board))

    def finish(self) -> None:
        """Returns once the board in hand is recorded, earlier orders are obeyed and the thread has ended."""
        self._wanted = None
        self._orders.put(None)
        self.wait()

    def run(self) -> None:
        while (order := self._next_order()) is not None:
            try:
                order()
            except Exception as error:  # whatever it was, the run must stop and the operator must know
                self._stop(fault=_explained(error))
        self._close_station()

    def _next_order(self) -> Callable[[], None] | None:
        try:
            return self._orders.get(timeout=max(0, self._next_due - time.monotonic()) if self._inspections else None)
        except queue.Empty:
            return self._inspect_next

    def _report(self, status: Status) -> None:
        self._status = status
        self.status_changed.emit(status)

    def _open_recipe(self, load: Callable[[], Recipe]) -> None:
        # The old recipe goes first: if the new one is damaged, no board may be judged by the wrong one.
        self._recipe = self._redrawer = None
        self._begin_opening(
            Status() if self._status.mode is Mode.DEMO else replace(self._status, recipe=None, fault=None)
        )
        self._use(load())

    def _open_folder(self, folder: Path, mode: Mode) -> None:
        fault = None if self._recipe else self._status.fault  # why there is no recipe is still worth knowing
        self._begin_opening(replace(self._status, folder=None, total=0, mode=mode, fault=fault))
        self._images = FolderSource([folder]).images
        self._report(replace(self._status, folder=folder, total=len(self._images), opening=False))

    def _begin_opening(self, status: Status) -> None:
        self._close_station()
        self._clear_run(replace(status, opening=True, running=False))

    def _clear_run(self, status: Status) -> None:
        self.shelf.clear()
        self.run_cleared.emit()
        self._report(replace(status, done=0))

    def _use(self, recipe: Recipe) -> None:
        if self._station:
            self._station.use(recipe)
        self._recipe = recipe
        summary = RecipeSummary(recipe.name, recipe.folder, recipe.revision, recipe.threshold)
        self._report(replace(self._status, recipe=summary, opening=False, fault=None))

    def _apply_threshold(self, threshold: float) -> None:
        if self._recipe and threshold != self._recipe.threshold:
            self._use(revise(self._recipe, threshold=threshold))

    def _start_demo(self) -> None:
        self._open_recipe(demo_recipe)
        self._open_folder(DEMO_BOARDS, Mode.DEMO)
        self._start()

    def _start(self) -> None:
        if self._status.finished:
            self._clear_run(self._status)
        self._run_up_to(self._status.total)

    def _step(self) -> None:
        if not self._status.finished:
            self._run_up_to(self._status.done + 1)

    def _run_up_to(self, last_number: int) -> None:
        if self._recipe is None or not self._status.ready or self._status.running:
            return
        self._report(replace(self._status, running=True, fault=None))
        self._station = self._station or Station(self._recipe, mode=self._status.mode, device=self._device)
        # Counting from what is recorded means that a board whose record failed is taken up again.
        frames = self._running.enter_context(closing(read_frames(self._images[self._status.done : last_number])))
        self._inspections = self._running.enter_context(closing(self._station.run(frames)))
        self._last_number, self._next_due = last_number, 0.0

    def _inspect_next(self) -> None:
        assert self._inspections is not None
        inspection = next(self._inspections)
        done = self._status.done
        board = Board(done + 1, self._images[done], replace(inspection, pictures=None))
        if inspection.pictures:
            self.shelf.put(board, inspection.pictures)
        self.recorded.emit(board)
        self._report(replace(self._status, done=board.number))
        if board.number == self._last_number:
            self._stop()
        elif self._status.mode is Mode.DEMO:
            self._next_due = time.monotonic() + DEMO_PAUSE_S

    def _stop(self, fault: str | None = None) -> None:
        self._end_run()
        self._report(replace(self._status, running=False, opening=False, fault=fault or self._status.fault))

    def _end_run(self) -> None:
        self._inspections = None
        self._running.close()

    def _close_station(self) -> None:
        self._end_run()
        if self._station:
            self._station.close()
        self._station = None

    def _redraw(self, board: Board) -> None:
        if board is not self._wanted:
            return
        try:
            pictures = self.shelf.get(board) or self._pictures_again(board)
        except Exception as error:  # an old board's picture is not worth stopping the run for
            self.redrawn.emit(board, None, _explained(error))
        else:
            self.shelf.put(board, pictures)
            self.redrawn.emit(board, pictures, "")

    def _pictures_again(self, board: Board) -> Pictures:
        frame = read_frame(board.path)
        if frame.fault or self._recipe is None:
            raise FrameError(frame.fault or self.tr("its recipe is no longer open"))
        # Not the station's inspector: whatever passes through a station is recorded.
        self._redrawer = self._redrawer or open_inspector(
            self._recipe.reference, mm_per_px=self._recipe.mm_per_px, device=self._device
        )
        again, recorded = self._redrawer.inspect(frame, board.inspection.threshold), board.inspection
        if again.pictures is None or not math.isclose(again.score or 0, recorded.score or 0, rel_tol=0.01):
            raise FrameError(self.tr("the file has changed since it was inspected"))
        return again.pictures


def _explained(error: Exception) -> str:
    if isinstance(error, InspectorError):
        return as_text(str(error))
    _logger.error("unexpected failure in the window's worker", exc_info=error)
    return as_text(f"{type(error).__name__}: {error}")
