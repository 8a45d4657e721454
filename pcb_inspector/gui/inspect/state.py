"""The small frozen values that the worker's signals carry."""

from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from pcb_inspector.inspection.values import CameraSettings, Image, Inspection
from pcb_inspector.paths import as_text
from pcb_inspector.production import Production
from pcb_inspector.sources.camera.source import CameraSource
from pcb_inspector.sources.camera.values import DEFAULT_LINE, Trigger
from pcb_inspector.store.log import Mode
from pcb_inspector.store.lots import Lot
from pcb_inspector.store.records import Record
from pcb_inspector.store.setting_values import Settings
from pcb_inspector.store.statistics import Rate


@dataclass(frozen=True, eq=False)
class Board:
    """One recorded inspection. It equals only itself, so a late answer cannot be taken for another run's board."""

    number: int | None  # in its lot or run, from 1; None for one from before the lot was resumed
    inspection: Inspection  # without its pictures
    recipe: str = ""  # which judged it: a code on the board may select another than the open one
    recipe_folder: str = ""
    recorded_s: float = 0  # on the monotonic clock
    first_pass: Rate | None = None  # of the lot, this board included
    trigger: int = 0  # which of a live source's it answers, from 1

    @staticmethod
    def from_record(record: Record) -> "Board":
        return Board(None, record.inspection(), record.recipe or "", record.recipe_folder or "")

    @property
    def name(self) -> str:
        return self.inspection.serial or Path(self.inspection.source).name

    @property
    def record_id(self) -> int:
        assert self.inspection.record_id is not None
        return self.inspection.record_id


@dataclass(frozen=True)
class RecipeSummary:
    name: str
    folder: Path
    revision: int
    threshold: float
    camera: CameraSettings
    golden: Image = field(repr=False, compare=False)  # the recipe's own array

    def judged(self, board: Board) -> bool:
        return board.recipe_folder == as_text(self.folder)


class Way(StrEnum):
    CAMERA = "camera"
    WATCH = "watch"
    REPLAY = "replay"
    DEMO = "demo"


@dataclass(frozen=True)
class Origin:
    """Where the boards come from."""

    way: Way
    place: str  # a folder, or the camera's ID
    trigger: Trigger = Trigger.SOFTWARE  # these three are the camera's
    line: str = DEFAULT_LINE
    producers: tuple[Path, ...] = ()

    @property
    def mode(self) -> Mode:
        return {Way.REPLAY: Mode.OFFLINE, Way.DEMO: Mode.DEMO}.get(self.way, Mode.PRODUCTION)

    def as_json(self) -> str:
        return TypeAdapter(Origin).dump_json(self).decode()

    @staticmethod
    def from_json(text: str | None) -> "Origin | None":
        try:
            return TypeAdapter(Origin).validate_json(text or "")
        except ValidationError:  # the lot had no source yet, or was not opened by the window
            return None


@dataclass(frozen=True)
class Status:
    recipe: RecipeSummary | None = None
    origin: Origin | None = None
    lot: Lot | None = None
    settings: Settings = field(default_factory=Settings)
    done: int = 0  # these two count the boards of a replayed folder
    total: int = 0
    opening: bool = False
    running: bool = False
    resumed: bool = False  # the lot was found open, and has not been started since
    production: Production | None = None  # these two while a live source is open; any thread may call them
    camera: CameraSource | None = None
    fault: str | None = None  # why the last order failed

    @property
    def way(self) -> Way | None:
        return self.origin.way if self.origin else None

    @property
    def mode(self) -> Mode:
        return self.origin.mode if self.origin else Mode.OFFLINE

    @property
    def live(self) -> bool:
        return self.mode is Mode.PRODUCTION

    @property
    def ready(self) -> bool:
        return self.recipe is not None and self.origin is not None and not self.opening

    @property
    def finished(self) -> bool:
        return 0 < self.total == self.done
