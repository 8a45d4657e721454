"""A station on the line: the one place that joins a live source, codes, the Station, the PLC and the MES."""

import threading
from collections.abc import Generator
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

from pcb_inspector.inspection.values import Frame, Inspection
from pcb_inspector.line.handshake import Handshake
from pcb_inspector.line.identity import codes_in, recipe_for, with_codes
from pcb_inspector.line.values import LineError, Link
from pcb_inspector.sources.camera.source import CameraSource
from pcb_inspector.sources.camera.values import Trigger
from pcb_inspector.sources.watched import WatchedFolder
from pcb_inspector.station import Standard, Station
from pcb_inspector.store.errors import RecipeError
from pcb_inspector.store.recipes import Recipe, load_recipe, resolve_recipe
from pcb_inspector.store.revisions import latest_revision

if TYPE_CHECKING:
    from pcb_inspector.line.mes import MesSender
    from pcb_inspector.line.plc import PlcServer

__all__ = ["LineState", "Link", "Production"]

_WHICH_BOARD = "the PLC's earlier request got no picture in time, so this one may show the earlier board"


@dataclass(frozen=True)
class LineState:
    source: Link
    plc: Link | None = None  # None when it is switched off
    mes: Link | None = None
    waiting: int = 0  # records that the MES has yet to get
    warning: str | None = None  # the camera's


class Production:
    """Enter, run and leave it on the station's thread. Any thread may call the other methods, and none blocks."""

    def __init__(self, station: Station, source: CameraSource | WatchedFolder) -> None:
        self._station, self._source, self._settings = station, source, station.settings
        self._camera = source if isinstance(source, CameraSource) else None
        self._recipe = station.recipe  # for the boards whose codes select no other
        self._handshake = Handshake(self._picture_for_plc, self._is_ready)
        self._plc: PlcServer | None = None
        self._mes: MesSender | None = None
        self._scanned: dict[int, str] = {}  # by the number of the frame
        self._asked_frame = 0  # the last that the PLC's own pulse was to take
        self._doubtful_frames: set[int] = set()
        self._stopped = threading.Event()
        self._open = ExitStack()

    def __enter__(self) -> Self:
        if self._settings.plc.enabled and not self._camera:
            raise LineError(
                "a watched folder cannot answer the PLC, since nothing ties a file to the board that was asked about: "
                "use a camera, or switch the PLC off in the settings"
            )
        with ExitStack() as opening:
            if self._camera:
                self._set_camera_for(self._recipe)
                opening.enter_context(self._camera)
            if self._settings.mes.enabled:
                from pcb_inspector.line.mes import MesSender  # these two libraries load only where they are used

                self._mes = MesSender(self._settings)
                opening.enter_context(self._mes.sending())
            if self._settings.plc.enabled:
                from pcb_inspector.line.plc import PlcServer

                self._plc = PlcServer(self._settings.plc, self._handshake)
                opening.enter_context(self._plc.serving())
            opening.callback(self.stop)
            self._open = opening.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._open.close()
        self._count_outbox()

    def run(self) -> Generator[tuple[Frame, Inspection], None, None]:
        """Yields each board once it is in the log and the PLC has its verdict. Waits for boards until `stop`."""
        with closing(self._source.frames()) as frames:
            for number, taken in enumerate(frames, start=1):
                scanned = self._scanned.pop(number, None)
                fault = taken.fault or (_WHICH_BOARD if number in self._doubtful_frames else None)
                frame = self._prepare_for(replace(taken, serial=taken.serial or scanned, fault=fault))
                inspection = self._station.inspect(frame)
                self._handshake.answer(number, inspection)
                self._count_outbox()
                yield frame, inspection

    def trigger(self, serial: str | None = None) -> None:
        """Takes a picture now. A watched folder has none to take, and keeps the serial number for its next file."""
        if self._camera:
            self._camera.trigger((serial or "").strip() or None)
        elif serial:
            self.scan(serial)

    def scan(self, serial: str) -> None:
        """Names the board of the next picture, however that is triggered. A later scan corrects an earlier one."""
        if not (serial := serial.strip()):
            return
        if isinstance(self._source, CameraSource):
            self._scanned[self._source.state.triggers + 1] = serial
        else:
            self._source.scan(serial)

    def use(self, recipe: Recipe) -> None:
        """Judges by this from the next board on."""
        self._recipe = recipe
        self._set_camera_for(recipe)

    def stop(self) -> None:
        """`run` ends once the boards that were already triggered are recorded."""
        self._stopped.set()
        self._source.stop()

    @property
    def state(self) -> LineState:
        if isinstance(self._source, CameraSource):
            camera = self._source.state
            source, warning = Link(camera.connected, camera.fault), camera.warning
        else:
            source, warning = Link(not self._source.fault, self._source.fault), None
        plc = self._plc.link if self._plc else None
        mes, waiting = (self._mes.link, self._mes.waiting) if self._mes else (None, 0)
        return LineState(source, plc, mes, waiting, warning)

    def _prepare_for(self, frame: Frame) -> Frame:
        """Identifies the board, and gives the station the recipe for it."""
        settings = self._station.code_settings(self._recipe)
        codes = codes_in(frame.pixels, settings)
        texts = [*filter(None, [frame.serial]), *(code.text for code in codes)]
        try:
            recipe = self._selected(recipe_for(texts, settings))
        except RecipeError as error:
            recipe = self._recipe
            unusable = f"the recipe that the board's code selects is unusable: {error}"
            frame = replace(frame, fault=frame.fault or unusable)
        if recipe is not self._station.recipe:
            self._station.use(recipe)
            self._set_camera_for(recipe)
        if not settings.enabled:  # a scan may have selected a recipe that was taught with codes
            codes = codes_in(frame.pixels, self._station.code_settings(recipe))
        frame = with_codes(frame, codes, settings)
        if settings.serial_required and not frame.serial:
            return replace(frame, fault=frame.fault or "the board has no serial number: none was scanned or read")
        return frame

    def _selected(self, name: str | None) -> Standard:
        if name is None:
            return self._recipe
        folder = resolve_recipe(name)
        own, last = self._recipe, self._station.recipe
        if isinstance(own, Recipe) and own.folder == folder:
            return own
        if isinstance(last, Recipe) and (last.folder, last.revision) == (folder, latest_revision(folder)):
            return last
        return load_recipe(folder)

    def _set_camera_for(self, recipe: Standard) -> None:
        if self._camera and isinstance(recipe, Recipe) and recipe.camera != self._camera.settings:
            self._camera.apply(recipe.camera)

    def _count_outbox(self) -> None:
        if self._mes:
            self._mes.recount(self._station.log)

    def _is_ready(self) -> bool:
        return self.state.source.up and not self._stopped.is_set()

    def _picture_for_plc(self) -> int | None:
        assert self._camera is not None
        if self._camera.triggered_by is not Trigger.HARDWARE or not self._is_ready():
            return self._camera.trigger()  # without its camera, that is a missed trigger with a record of its own
        number = self._camera.state.triggers + 1  # the PLC's pulse follows
        if number == self._asked_frame:
            self._doubtful_frames.add(number)
        self._asked_frame = number
        return number
