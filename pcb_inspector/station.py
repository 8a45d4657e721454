"""The one loop that the command line, the window and the Python API all run, so that they cannot disagree."""

import logging
import threading
import time
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol, Self

from pcb_inspector.autoencoder.runtime import Device, open_inspector, open_model_inspector
from pcb_inspector.errors import DeviceError, FrameError
from pcb_inspector.inspection.values import DEFAULT_THRESHOLD, Frame, Inspection
from pcb_inspector.line.identity import code_settings_for, codes_in, with_codes
from pcb_inspector.paths import as_text
from pcb_inspector.sources.ahead import one_ahead
from pcb_inspector.sources.decode import read_image
from pcb_inspector.sources.folder import read_frame
from pcb_inspector.sources.goldens import GoldenImages
from pcb_inspector.store.log import Log, Mode
from pcb_inspector.store.lots import Lot
from pcb_inspector.store.recipes import Recipe
from pcb_inspector.store.revisions import check_scale, check_threshold
from pcb_inspector.store.setting_values import CodeSettings
from pcb_inspector.store.settings import load_settings
from pcb_inspector.teaching.untaught import untaught_reference

__all__ = ["Mode", "ModelAlone", "Standard", "Station", "Untaught"]

_logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Untaught:
    """Stands in for a recipe: golden images, judged by the base model."""

    goldens: GoldenImages
    threshold: float = DEFAULT_THRESHOLD
    mm_per_px: float | None = None


@dataclass(frozen=True)
class ModelAlone:
    """Stands in for a recipe: a trained model that needs no golden image and no alignment."""

    path: Path
    threshold: float = DEFAULT_THRESHOLD
    mm_per_px: float | None = None


Standard = Recipe | Untaught | ModelAlone  # what boards are judged by


class _Judge(Protocol):
    def inspect(self, frame: Frame, threshold: float) -> Inspection: ...


@dataclass(frozen=True)
class _Judged:
    """What is not yet in the log, and may still be thrown away."""

    frame: Frame
    standard: Standard
    inspection: Inspection
    golden: Path | None  # the file, when there is no recipe


class Station:
    """Inspects and records. Create, use and close it on one thread."""

    def __init__(
        self,
        recipe: Standard,
        *,
        mode: Mode = Mode.OFFLINE,
        device: Device = "auto",
        lot: Lot | None = None,
        inspector: _Judge | None = None,
    ) -> None:
        """`inspector` is the recipe's, if the caller has one open already."""
        self.settings = load_settings()
        self.lot = lot
        self._mode = mode
        self._device = device
        self._recipe = recipe
        self._inspector = inspector
        self._inspectors_golden: Path | None = None
        self._judging = threading.Lock()  # `run_files` judges on a thread of its own
        self.use(recipe)
        self.log = Log(retention=self.settings.evidence)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.log.close()

    @property
    def recipe(self) -> Standard:
        return self._recipe

    def use(self, recipe: Standard) -> None:
        """Judges by this from the next board on. A revision that changes only the threshold costs nothing."""
        check_threshold(recipe.threshold)
        check_scale(recipe.mm_per_px)
        with self._judging:
            if isinstance(recipe, Untaught):
                self._inspector = None
            elif isinstance(recipe, ModelAlone):
                self._inspector = open_model_inspector(recipe.path, mm_per_px=recipe.mm_per_px, device=self._device)
            elif not self._inspector_suits(recipe):
                self._inspector = open_inspector(recipe.reference, mm_per_px=recipe.mm_per_px, device=self._device)
            self._recipe, self._inspectors_golden = recipe, None

    def run(self, frames: Iterable[Frame]) -> Generator[Inspection, None, None]:
        """Yields each inspection once it is in the log. LogError and DeviceError end the run; a bad frame does not."""
        for frame in frames:
            yield self._record(self._identify_and_judge(frame))

    def run_files(
        self, files: Iterable[Path], serial: Callable[[], str | None] = lambda: None
    ) -> Generator[tuple[Frame, Inspection], None, None]:
        """As `run`, but the next board is decoded and judged while this one is judged and recorded. Only two are held.

        No board is recorded until it is asked for. `serial` gives its serial number then, if one was scanned.
        """

        def judge(decoding: Future[Frame]) -> tuple[Frame, _Judged]:
            return (frame := decoding.result()), self._identify_and_judge(frame)

        with (
            ThreadPoolExecutor(1, "decode") as decoder,
            closing(one_ahead(judge, (decoder.submit(read_frame, file) for file in files), "judge")) as early,
        ):
            for frame, judged in early:
                if (scanned := serial()) or judged.standard is not self._recipe:  # since it was judged
                    judged = self._identify_and_judge(replace(frame, serial=scanned))
                yield judged.frame, self._record(judged)
                del frame, judged  # or their pixels would stay while the next board is awaited

    def code_settings(self, recipe: Standard) -> CodeSettings:
        settings = self.settings.codes
        return code_settings_for(recipe.reference, settings) if isinstance(recipe, Recipe) else settings

    def inspect(self, frame: Frame) -> Inspection:
        """One step of `run`, for a frame whose codes have been read."""
        with self._judging:
            judged = self._judge(frame)
        return self._record(judged)

    def _identify_and_judge(self, frame: Frame) -> _Judged:
        with self._judging:
            settings = self.code_settings(self._recipe)
            return self._judge(with_codes(frame, codes_in(frame.pixels, settings), settings))

    def _record(self, judged: _Judged) -> Inspection:
        frame, standard, inspection = judged.frame, judged.standard, judged.inspection
        record_id = self.log.record(
            inspection,
            self._mode,
            recipe=standard if isinstance(standard, Recipe) else None,
            golden=judged.golden,
            model=standard.path if isinstance(standard, ModelAlone) else None,
            frame=frame,
            lot=self.lot,
            publish=self._mode is Mode.PRODUCTION and self.settings.mes.enabled,
        )
        return replace(inspection, serial=frame.serial, record_id=record_id)

    def _inspector_suits(self, recipe: Recipe) -> bool:
        old = self._recipe
        same = isinstance(old, Recipe) and old.reference is recipe.reference and old.mm_per_px == recipe.mm_per_px
        return same and self._inspector is not None

    def _judge(self, frame: Frame) -> _Judged:
        started = time.perf_counter()
        threshold, golden = self._recipe.threshold, None
        try:
            if frame.fault:
                raise FrameError(frame.fault)
            if isinstance(self._recipe, Untaught):
                golden = self._recipe.goldens.match(frame.source)
                self._open_golden(golden)
            assert self._inspector is not None
            return _Judged(frame, self._recipe, self._inspector.inspect(frame, threshold), golden)
        except DeviceError:
            raise  # no later board would fare better
        except FrameError as error:
            reason = str(error)
        except Exception as error:  # a fault of ours must neither pass this board nor cost the rest of the lot
            _logger.exception("unexpected failure on %r", frame.source)
            reason = f"unexpected failure: {type(error).__name__}: {error}"
        elapsed_ms = (time.perf_counter() - started) * 1000
        refused = Inspection(frame.source, threshold, elapsed_ms, reason=as_text(reason))
        return _Judged(frame, self._recipe, refused, golden)

    def _open_golden(self, golden: Path) -> None:
        if golden == self._inspectors_golden:
            return
        try:
            pixels = read_image(golden)
            reference = untaught_reference(pixels, [code.box for code in codes_in(pixels, self.settings.codes)])
            self._inspector = open_inspector(reference, mm_per_px=self._recipe.mm_per_px, device=self._device)
        except FrameError as error:
            raise FrameError(f"the golden image {golden} is unusable: {error}") from error
        self._inspectors_golden = golden
