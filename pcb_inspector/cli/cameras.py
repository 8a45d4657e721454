"""`pcb-inspector cameras` and `pcb-inspector capture`."""

import json
import re
from argparse import Namespace
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import asdict
from itertools import count
from pathlib import Path

import cv2

from pcb_inspector.cli.terminal import counted, note, say
from pcb_inspector.errors import InspectorError
from pcb_inspector.inspection.values import CameraSettings, Image
from pcb_inspector.sources.camera.finding import list_cameras
from pcb_inspector.sources.camera.source import CameraSource
from pcb_inspector.sources.camera.values import Transport, Trigger
from pcb_inspector.store.files import create_file
from pcb_inspector.store.settings import load_settings

_FRAME_NAME = re.compile(r"frame_(\d+)\.png", re.IGNORECASE)


def run_cameras(options: Namespace) -> int:
    cameras = list_cameras(producers_of(options), [Transport(name) for name in options.transport], on_problem=note)
    for camera in cameras:
        say(json.dumps(asdict(camera)) if options.json else f"{camera.id}  {camera.vendor} {camera.model}")
    if not cameras:
        note("No camera found. Saved pictures can be inspected without one: pcb-inspector inspect FOLDER --recipe NAME")
    return 0


def run_capture(options: Namespace) -> int:
    trigger = Trigger(options.trigger)
    source = CameraSource(options.camera, trigger, _settings(options.recipe), producers_of(options), line=options.line)
    failed = 0
    with source, closing(source.frames()) as frames:
        if source.state.warning:
            note(f"Note: {source.state.warning}")
        names = _free_names(options.out)
        for _ in range(options.count):
            if trigger is Trigger.SOFTWARE:
                source.trigger()
            frame = next(frames)
            if frame.pixels is None:
                note(f"{frame.source}: {frame.fault}")
                failed += 1
            else:
                say(str(_save(frame.pixels, names)))
    if failed:
        raise InspectorError(f"{failed} of {counted(options.count, 'frame')} could not be taken")
    return 0


def producers_of(options: Namespace) -> list[Path]:
    return [*options.producer, *load_settings().station.producers]


def _settings(recipe: str | None) -> CameraSettings:
    if recipe is None:
        return CameraSettings()
    from pcb_inspector.store.recipes import load_recipe

    return load_recipe(recipe).camera


def _free_names(folder: Path) -> Iterator[Path]:
    """They go on from the highest number there, so that the names' order is the order of capture."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        taken = [int(name[1]) for file in folder.iterdir() if (name := _FRAME_NAME.fullmatch(file.name))]
    except OSError as error:
        raise InspectorError(f"cannot use {folder} as a folder for frames: {error.strerror}") from error
    return (folder / f"frame_{number:04d}.png" for number in count(max(taken, default=0) + 1))


def _save(pixels: Image, names: Iterator[Path]) -> Path:
    content = cv2.imencode(".png", pixels)[1].tobytes()
    while True:
        name = next(names)
        try:
            with suppress(FileExistsError):  # another capture took the name meanwhile
                create_file(name, content)
                return name
        except OSError as error:
            raise InspectorError(f"cannot write {name}: {error.strerror}") from error
