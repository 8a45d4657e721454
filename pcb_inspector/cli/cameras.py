"""`pcb-inspector cameras` and `pcb-inspector capture`."""

import json
from argparse import Namespace
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

from pcb_inspector.cli.terminal import counted, note, say
from pcb_inspector.errors import InspectorError
from pcb_inspector.inspection.values import CameraSettings
from pcb_inspector.sources.camera.finding import list_cameras
from pcb_inspector.sources.camera.source import CameraSource
from pcb_inspector.sources.camera.values import Transport, Trigger
from pcb_inspector.store.captures import free_names, save_frame
from pcb_inspector.store.settings import load_settings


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
        names = free_names(options.out)
        for _ in range(options.count):
            if trigger is Trigger.SOFTWARE:
                source.trigger()
            frame = next(frames)
            if frame.pixels is None:
                note(f"{frame.source}: {frame.fault}")
                failed += 1
            else:
                say(str(save_frame(frame.pixels, names)))
    if failed:
        raise InspectorError(f"{failed} of {counted(options.count, 'frame')} could not be taken")
    return 0


def producers_of(options: Namespace) -> list[Path]:
    return [*options.producer, *load_settings().station.producers]


def _settings(recipe: str | None) -> CameraSettings:
    if recipe is None:
        return CameraSettings()
    from pcb_inspector.store.recipes import load_recipe  # slow to import

    return load_recipe(recipe).camera
