"""The small frozen values that the worker's signals carry. None of them holds pixels."""

from dataclasses import dataclass
from pathlib import Path

from pcb_inspector.inspection.values import Inspection
from pcb_inspector.store.log import Mode


@dataclass(frozen=True, eq=False)
class Board:
    """One recorded inspection. It equals only itself, so a late answer cannot be taken for another run's board."""

    number: int  # in its run, from 1
    path: Path
    inspection: Inspection  # without its pictures

    @property
    def name(self) -> str:
        return Path(self.inspection.source).name


@dataclass(frozen=True)
class RecipeSummary:
    name: str
    folder: Path
    revision: int
    threshold: float


@dataclass(frozen=True)
class Status:
    recipe: RecipeSummary | None = None
    folder: Path | None = None
    mode: Mode = Mode.OFFLINE
    done: int = 0
    total: int = 0
    opening: bool = False
    running: bool = False
    fault: str | None = None  # why the last order failed

    @property
    def ready(self) -> bool:
        return self.recipe is not None and self.folder is not None and not self.opening

    @property
    def finished(self) -> bool:
        return 0 < self.total == self.done
