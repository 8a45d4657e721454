"""Teaching and inspecting in one call each. `pcb_inspector` exports them; docs/python.md has examples."""

import os
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import count, groupby
from pathlib import Path

import numpy as np

from pcb_inspector.autoencoder.runtime import Device
from pcb_inspector.errors import FrameError, InspectorError
from pcb_inspector.inspection.values import CameraSettings, Frame, Image, Inspection
from pcb_inspector.line.identity import identified
from pcb_inspector.sources.decode import to_bgr8
from pcb_inspector.sources.folder import FolderSource
from pcb_inspector.sources.goldens import GoldenImages
from pcb_inspector.sources.source import SourceError
from pcb_inspector.station import ModelAlone, Standard, Station, Untaught
from pcb_inspector.store.lots import Lot
from pcb_inspector.store.recipes import Recipe, load_recipe
from pcb_inspector.store.settings import load_settings
from pcb_inspector.teaching.markup import Markup
from pcb_inspector.teaching.report import Progress

Board = str | Path | Image  # a file, a folder, or grey, BGR or BGRA pixels of 8 or 16 bits


def teach(
    boards: Board | Iterable[Board],
    recipe: str | Path,
    *,
    quick: bool = False,
    model: str | Path | None = None,
    markup: Markup | None = None,
    mm_per_px: float | None = None,
    camera: CameraSettings | None = None,
    who: str | None = None,
    why: str = "",
    device: Device = "auto",
    progress: Progress = lambda stage, share: None,
) -> Recipe:
    """Teaches from good boards and saves the recipe under this name or in this folder."""
    from pcb_inspector.autoencoder.trained import read_model  # not at the top: inspecting should start quickly
    from pcb_inspector.teaching.order import Order, teach_recipe

    onnx = None if model is None else read_model(model).onnx
    order = Order(
        recipe,
        quick=quick,
        model=onnx,
        markup=markup,
        mm_per_px=mm_per_px,
        camera=camera,
        who=who,
        why=why,
        device=device,
    )
    return teach_recipe(identified(_frames(boards), load_settings().codes), order, progress)


def inspect(
    boards: Board | Iterable[Board],
    *,
    recipe: Recipe | str | Path | None = None,
    golden: str | Path | None = None,
    model: str | Path | None = None,
    threshold: float | None = None,
    mm_per_px: float | None = None,
    lot: str = "",
    operator: str = "",
    device: Device = "auto",
) -> Generator[Inspection, None, None]:
    """Yields each board's inspection once it is in the log. Nothing happens until the first is asked for."""
    standard = choose_recipe(recipe, golden, threshold, mm_per_px, model)
    with Station(standard, device=device, lot=Lot(lot, operator)) as station:
        for group in _grouped(boards):
            if isinstance(group, FolderSource):
                with closing(station.run_files(group.images)) as inspected:
                    yield from (inspection for _, inspection in inspected)
            else:  # not ahead: the caller may be waiting for this verdict to take the next picture
                yield from station.run(group)


def choose_recipe(
    recipe: Recipe | str | Path | None,
    golden: str | Path | None,
    threshold: float | None,
    mm_per_px: float | None,
    model: str | Path | None = None,
) -> Standard:
    """What a Station judges by. A threshold or scale given here holds for this run only."""
    chosen: Standard
    if recipe is not None and golden is model is None:
        chosen = recipe if isinstance(recipe, Recipe) else load_recipe(recipe)
    elif golden is not None and recipe is model is None:
        chosen = Untaught(GoldenImages(Path(golden)))
    elif model is not None and recipe is golden is None:
        chosen = ModelAlone(Path(model))
    else:
        raise InspectorError("give either a recipe, a golden image or a model")
    return replace(
        chosen,
        threshold=chosen.threshold if threshold is None else threshold,
        mm_per_px=chosen.mm_per_px if mm_per_px is None else mm_per_px,
    )


def _frames(boards: Board | Iterable[Board]) -> Generator[Frame, None, None]:
    for group in _grouped(boards):
        yield from group.frames() if isinstance(group, FolderSource) else group


def _grouped(boards: Board | Iterable[Board]) -> Iterator[FolderSource | Iterator[Frame]]:
    if isinstance(boards, str | Path) or (isinstance(boards, np.ndarray) and boards.ndim < 4):
        boards = [boards]
    array_numbers = count(1)
    group = None
    # Neighbouring paths go together, so that `folder.glob("*")` may hold other files and is decoded ahead.
    for are_paths, group in groupby(boards, key=lambda board: isinstance(board, str | os.PathLike)):
        if are_paths:
            yield FolderSource(Path(str(path)) for path in group)
        else:
            yield (_array_frame(f"array {next(array_numbers)}", pixels) for pixels in group)
    if group is None:  # `all(board is OK)` would hold for an empty glob
        raise SourceError("no boards were given")


def _array_frame(source: str, pixels: object) -> Frame:
    # Not np.asarray: a Pillow image would convert without complaint, with red and blue swapped.
    if not isinstance(pixels, np.ndarray):
        return Frame(source, None, fault=f"a {type(pixels).__name__} is neither a path nor a numpy array")
    try:
        return Frame(source, to_bgr8(pixels).copy())  # the caller may refill its buffer while teaching holds the frame
    except FrameError as error:
        return Frame(source, None, fault=str(error))
