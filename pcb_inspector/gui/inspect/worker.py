"""The thread that does the station's slow work: opening recipes, sources and lots, inspecting, recording."""

import queue
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Unpack

from PySide6.QtCore import QObject, QThread, Signal

from pcb_inspector.autoencoder.runtime import Device
from pcb_inspector.demo import DEMO_BOARDS, demo_recipe
from pcb_inspector.gui.inspect.handover import Handover
from pcb_inspector.gui.inspect.live_run import LiveRun
from pcb_inspector.gui.inspect.replay import Replay
from pcb_inspector.gui.inspect.shelf import PictureShelf
from pcb_inspector.gui.inspect.state import Board, Origin, RecipeSummary, Status, Way
from pcb_inspector.gui.widgets.job import explained
from pcb_inspector.inspection.values import Inspection
from pcb_inspector.paths import as_text
from pcb_inspector.station import Station
from pcb_inspector.store.log import Log
from pcb_inspector.store.lots import close_lot, latest_lot, open_lot, unfinished_lot, unverified_boards
from pcb_inspector.store.recipes import Changes, Recipe, load_recipe, resolve_recipe, revise
from pcb_inspector.store.revisions import latest_revision
from pcb_inspector.store.search import RecordFilter, search
from pcb_inspector.store.settings import load_settings
from pcb_inspector.store.statistics import counts

DEMO_PAUSE_S = 2.5


class Worker(QThread):
    """The GUI thread calls the public methods, which only leave an order. A run never waits for the window.

    Everything private runs on the worker's own thread. A replay goes on between orders, and production beside them.
    """

    status_changed = Signal(Status)
    run_began = Signal(object, list)  # the lot's Counts so far and its unverified Records; None and [] without a lot
    recorded = Signal(Board)
    handed_over = Signal(list)  # the same Boards, for the screen: those of a quick replay come several at a time

    def __init__(self, device: Device, parent: QObject) -> None:
        super().__init__(parent)
        self.shelf = PictureShelf()
        self._handover = Handover(self.shelf, self.handed_over.emit)
        self._device = device
        self._orders: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()
        self._status = Status()
        self._recipe: Recipe | None = None
        self._replay: Replay | None = None
        self._station: Station | None = None  # the replay's
        self._live: LiveRun | None = None
        self._boards = 0
        self._next_due = 0.0

    def resume(self, recipe: str | Path | None) -> None:
        """Takes up the last lot's recipe and source, and the lot if it is open, unless another recipe is named."""
        self._orders.put(partial(self._resume, recipe))

    def open_recipe(self, name_or_folder: str | Path) -> None:
        self._orders.put(partial(self._open_recipe, partial(load_recipe, name_or_folder)))

    def follow_recipe(self, folder: Path) -> None:
        """This recipe has a new revision. If it is the open one, that judges from the next board on."""
        self._orders.put(partial(self._follow_recipe, folder))

    def revise(self, who: str | None, **changes: Unpack[Changes]) -> None:
        self._orders.put(partial(self._revise, who, changes))

    def open_origin(self, origin: Origin) -> None:
        self._orders.put(partial(self._open_origin, origin))

    def open_lot(self, name: str, operator: str) -> None:
        self._orders.put(partial(self._open_lot, name, operator))

    def end_lot(self) -> None:
        self._orders.put(self._end_lot)

    def read_settings(self) -> None:
        self._orders.put(self._read_settings)

    def start_demo(self) -> None:
        self._orders.put(self._start_demo)

    def start_run(self) -> None:
        """Opens a live source, goes on from a folder's next board, or starts a finished folder again."""
        self._orders.put(self._start)

    def step(self, serial: str | None = None) -> None:
        """Inspects a folder's next board. While the folder runs, this only gives the next board its serial."""
        self._orders.put(partial(self._step, serial))

    def stop_run(self) -> None:
        self._orders.put(self._stop)

    def finish(self) -> None:
        """Returns once the boards in hand are recorded, earlier orders are obeyed and the thread has ended."""
        self._orders.put(None)
        self.wait()

    def run(self) -> None:
        while (order := self._next_order()) is not None:
            try:
                order()
            except Exception as error:  # whatever it was, the run must stop and the operator must know
                self._stop(fault=explained(error))
        self._close_station()

    def _next_order(self) -> Callable[[], None] | None:
        playing = self._replay and self._replay.playing
        try:
            return self._orders.get(timeout=max(0, self._next_due - time.monotonic()) if playing else None)
        except queue.Empty:
            return self._inspect_next

    def _report(self, **changes: Any) -> None:
        self._handover.flush()  # first, so that no status counts a board that the window lacks
        replay = self._replay
        done, total = (replay.done, len(replay.images)) if replay else (0, 0)
        self._status = replace(self._status, done=done, total=total, **changes)
        self.status_changed.emit(self._status)

    def _resume(self, recipe: str | Path | None) -> None:
        with Log() as log:
            lot, last = unfinished_lot(log), latest_lot(log)
            newest = search(log, RecordFilter(lot=lot.name), limit=1) if lot else []
        if last and recipe and resolve_recipe(recipe) != last.recipe_folder:
            lot = None
        origin = Origin.from_json(last.source) if last else None
        self._report(lot=lot, resumed=lot is not None)
        self._begin_run()
        try:
            if recipe := recipe or (last.recipe_folder if last else None):
                self._open_recipe(partial(load_recipe, recipe))
        finally:  # the source decides which of the lot's records count, whatever became of the recipe
            if origin and (lot or origin.way is not Way.REPLAY):
                self._open_origin(origin)
            if self._replay and lot and newest:
                self._replay.go_past(newest[0].source)
                self._report()

    def _open_recipe(self, load: Callable[[], Recipe]) -> None:
        # The old recipe goes first: if the new one is damaged, no board may be judged by the wrong one.
        self._close_station()
        self._recipe = None
        origin = None if self._status.way is Way.DEMO else self._status.origin
        self._replay = self._replay if origin else None
        if self._replay:
            self._replay.done = 0
        self._report(recipe=None, origin=origin, fault=None, opening=True)
        self._begin_run()
        self._use(load())
        self._save_lot()

    def _follow_recipe(self, folder: Path) -> None:
        if self._recipe is None:
            self._open_recipe(partial(load_recipe, folder))
        elif self._recipe.folder.resolve() == folder.resolve():
            self._use(load_recipe(self._recipe.folder))

    def _revise(self, who: str | None, changes: Changes) -> None:
        if self._recipe and any(getattr(self._recipe, name) != value for name, value in changes.items()):
            self._use(revise(self._recipe, who=who, **changes))

    def _use(self, recipe: Recipe) -> None:
        if self._station:
            self._station.use(recipe)
        if self._status.production:
            self._status.production.use(recipe)
        self._recipe = recipe
        summary = RecipeSummary(
            recipe.name, recipe.folder, recipe.revision, recipe.threshold, recipe.camera, recipe.reference.golden
        )
        self._report(recipe=summary, opening=False, fault=None)

    def _open_origin(self, origin: Origin) -> None:
        self._close_station()
        self._replay = None
        fault = None if self._recipe else self._status.fault  # why there is no recipe is still worth knowing
        self._report(origin=None, fault=fault, opening=True)
        try:
            self._replay = Replay(Path(origin.place)) if origin.way in (Way.REPLAY, Way.DEMO) else None
            self._report(origin=origin)
        finally:
            self._begin_run()
        self._save_lot()
        self._report(opening=False)

    def _open_lot(self, name: str, operator: str) -> None:
        self._close_station()
        before = self._status.lot
        self._save_lot(name, operator)
        if before is None or before.name != name:  # at a change of shift, the boards stay
            self._begin_run()

    def _save_lot(self, name: str = "", operator: str = "") -> None:
        """With its recipe and its source, so that it can be resumed."""
        lot, origin = self._status.lot, self._status.origin
        if lot and not name:
            name, operator = lot.name, lot.operator
        if name:
            folder = self._recipe.folder if self._recipe else None
            with Log() as log:
                self._report(lot=open_lot(log, name, operator, folder, origin.as_json() if origin else None))

    def _end_lot(self) -> None:
        self._close_station()
        if self._status.lot:
            with Log() as log:
                close_lot(log, self._status.lot)
        self._report(lot=None, resumed=False)
        self._begin_run()

    def _begin_run(self) -> None:
        """The counts start from nothing, or from what the log holds of the lot."""
        so_far, unverified = None, []
        if lot := self._status.lot:
            with Log() as log:
                so_far, unverified = counts(log, self._counted()), unverified_boards(log, lot)
        self.shelf.clear()
        self._boards = so_far.total if so_far else 0
        self.run_began.emit(so_far, unverified)

    def _counted(self) -> RecordFilter:
        assert self._status.lot is not None
        return RecordFilter(lot=self._status.lot.name, mode=self._status.mode)

    def _read_settings(self) -> None:
        settings = load_settings()
        if settings != self._status.settings and not self._status.running:
            self._close_station()
            self._report(settings=settings)

    def _start_demo(self) -> None:
        if not self._status.lot:
            self._open_recipe(demo_recipe)
            self._open_origin(Origin(Way.DEMO, str(DEMO_BOARDS)))
            self._start()

    def _start(self) -> None:
        status = self._status
        if self._replay:
            if status.finished:
                self._replay.done = 0
                if not status.lot:
                    self._begin_run()
            self._play_up_to(status.total)
        elif status.origin and status.lot and self._set_running():
            self._live = LiveRun(
                status.origin,
                self._open_station,
                lambda live: self._orders.put(partial(self._go_live, live)),
                self._announce_live,
                lambda live: self._orders.put(partial(self._end_live, live)),
            )

    def _step(self, serial: str | None) -> None:
        if self._replay and not self._status.finished:
            self._replay.serial = serial or self._replay.serial
            if self._play_up_to(self._replay.done + 1):
                self._inspect_next()  # at once, or the next scan would rename this board

    def _set_running(self) -> bool:
        if not self._status.ready or self._status.running:
            return False
        self._read_settings()
        if self._recipe and latest_revision(self._recipe.folder) != self._recipe.revision:  # saved by another process
            self._use(load_recipe(self._recipe.folder))
        self._report(running=True, resumed=False, fault=None)
        return True

    def _open_station(self) -> Station:
        """Also called on a live run's thread."""
        assert self._recipe is not None
        return Station(self._recipe, mode=self._status.mode, device=self._device, lot=self._status.lot)

    def _go_live(self, live: LiveRun) -> None:
        if live is self._live and live.production and self._recipe:
            live.production.use(self._recipe)  # it may have been revised while the source was opened
            self._report(production=live.production, camera=live.camera)

    def _end_live(self, live: LiveRun) -> None:
        if live is self._live:
            self._stop()

    def _play_up_to(self, last_number: int) -> bool:
        if not (self._replay and self._set_running()):
            return False
        self._station = self._station or self._open_station()
        self._replay.play(self._station, last_number)
        self._next_due = 0.0
        self._handover.hurry()
        return True

    def _inspect_next(self) -> None:
        assert self._replay is not None and self._station is not None
        self._announce(self._station, self._replay.inspect_next())
        if self._handover.due or not self._replay.playing:
            self._report(running=self._replay.playing)
        if self._status.way is Way.DEMO:
            self._next_due = time.monotonic() + DEMO_PAUSE_S

    def _announce_live(self, station: Station, inspection: Inspection, trigger: int) -> None:
        """Called on a live run's thread, which ends before the lot or the run changes."""
        self._announce(station, inspection, trigger)
        self._handover.flush()  # on a line, no verdict waits for the next

    def _announce(self, station: Station, inspection: Inspection, trigger: int = 0) -> None:
        self._boards += 1
        recipe = station.recipe
        judge = (recipe.name, as_text(recipe.folder)) if isinstance(recipe, Recipe) else ("", "")
        first_pass = counts(station.log, self._counted()).first_pass if station.lot else None
        board = Board(self._boards, replace(inspection, pictures=None), *judge, time.monotonic(), first_pass, trigger)
        self._handover.gather(board, inspection.pictures, passing=bool(self._replay and self._replay.playing))
        self.recorded.emit(board)

    def _stop(self, fault: str | None = None) -> None:
        if self._replay:
            self._replay.pause()
        if live := self._live:
            live.finish()
            fault = fault or (explained(live.error) if live.error else None)
        self._live = None
        self._report(running=False, opening=False, production=None, camera=None, fault=fault or self._status.fault)

    def _close_station(self) -> None:
        self._stop()
        if self._station:
            self._station.close()
        self._station = None
