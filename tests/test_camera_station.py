"""From pylon's emulator through the whole station into the log."""

import sqlite3
import threading
from contextlib import closing

import cv2
import numpy as np
import pytest

from pcb_inspector.inspection.values import Inspection, Verdict
from pcb_inspector.sources.camera.source import CameraSource
from pcb_inspector.sources.folder import FolderSource, read_frame
from pcb_inspector.station import Mode, Station
from pcb_inspector.store.captures import free_names, save_frame
from pcb_inspector.store.log import log_path
from pcb_inspector.store.recipes import load_recipe, save_taught
from pcb_inspector.teaching.teach import teach
from tests.emulator import PATIENCE_S


def logged(*columns):
    with closing(sqlite3.connect(log_path())) as log:
        return log.execute(f"SELECT {', '.join(columns)} FROM inspections ORDER BY id").fetchall()


def in_grey(files, folder):
    folder.mkdir()
    for file in files:
        cv2.imwrite(str(folder / file.name), cv2.cvtColor(cv2.imread(str(file)), cv2.COLOR_BGR2GRAY))
    return [folder / file.name for file in files]


@pytest.mark.parametrize("pixel_format", ["BayerRG8", "Mono12"])
def test_the_cameras_verdicts_are_the_files_and_a_saved_frame_scores_the_same(
    emulator, product, tmp_path, pixel_format
):
    files, recipe = FolderSource([product.good, product.bad]).images[1:5], product.recipe
    if pixel_format.startswith("Mono"):
        files, recipe = in_grey(files, tmp_path / "lot"), tmp_path / "recipe"
        taught_from = in_grey(FolderSource([product.teach]).images, tmp_path / "teach")
        save_taught(recipe, teach(map(read_frame, taught_from), quick=True))
    emulator.serve(files, pixel_format)
    with Station(load_recipe(recipe), mode=Mode.PRODUCTION) as station, CameraSource(emulator.id) as camera:
        for _ in files:
            camera.trigger()
        camera.stop()
        frames = list(camera.frames())
        from_camera = list(station.run(frames))
        from_files = list(station.run(map(read_frame, files)))
        (from_saved,) = station.run([read_frame(save_frame(frames[-1].pixels, free_names(tmp_path / "saved")))])
    assert [each.verdict for each in from_camera] == [each.verdict for each in from_files] == ["OK", "OK", "NG", "NG"]
    assert (from_saved.score, from_saved.calls) == (from_camera[-1].score, from_camera[-1].calls)
    assert logged("source", "verdict")[:4] == [(each.source, each.verdict) for each in from_camera]


class SlowInspector:
    """Scores a frame by the number that it shows, and keeps 20 triggers behind the line, however quick the machine."""

    def __init__(self):
        self.may_go_on = threading.Semaphore(0)

    def inspect(self, frame, threshold):
        assert self.may_go_on.acquire(timeout=PATIENCE_S)
        (level,) = np.unique(frame.pixels)  # a frame that is partly overwritten would have two
        return Inspection(frame.source, threshold, 0, score=float(level))


def test_200_triggers_each_get_the_result_of_their_own_frame_from_a_slow_inspector(emulator, product, monkeypatch):
    emulator.serve([np.full((64, 64), number, np.uint8) for number in range(200)], "Mono8")
    inspector = SlowInspector()
    monkeypatch.setattr("pcb_inspector.station.open_inspector", lambda *_, **__: inspector)
    room = threading.Semaphore(21)

    def line():
        for number in range(200):
            room.acquire(timeout=PATIENCE_S)
            camera.trigger(f"board {number}")
            if number >= 20:
                inspector.may_go_on.release()
        camera.stop()
        inspector.may_go_on.release(20)

    with Station(load_recipe(product.recipe), mode=Mode.PRODUCTION) as station, CameraSource(emulator.id) as camera:
        (triggering := threading.Thread(target=line)).start()
        for _ in station.run(camera.frames()):
            room.release()
        triggering.join()
    assert logged("serial", "score") == [(f"board {number}", number) for number in range(200)]
    assert (camera.state.triggers, camera.state.missed, camera.state.failed) == (200, 0, 0)


def test_failed_buffers_and_an_unplug_are_survived_and_none_of_them_passes(emulator, product, wait_until):
    emulator.serve([next(product.good.iterdir())])  # whatever got through would be OK
    with Station(load_recipe(product.recipe), mode=Mode.PRODUCTION) as station, CameraSource(emulator.id) as camera:
        inspections = station.run(camera.frames())

        def verdicts(boards):
            return [(camera.trigger(), next(inspections))[1].verdict for _ in range(boards)]

        assert verdicts(1) == [Verdict.OK]
        emulator.fail(3)
        assert verdicts(4) == [Verdict.ERROR] * 3 + [Verdict.OK]
        emulator.unplug()
        wait_until(lambda: camera.state.fault)
        assert verdicts(3) == [Verdict.ERROR] * 3
        emulator.plug_in()
        wait_until(lambda: camera.state.connected)
        assert verdicts(1) == [Verdict.OK]
        state = camera.state
    assert (state.triggers, state.missed + state.failed, state.reconnects) == (9, 6, 1)
    reasons = [reason for (reason,) in logged("reason")]
    assert [reason is None for reason in reasons] == [True, *[False] * 3, True, *[False] * 3, True]
    assert "incompletely grabbed" in reasons[1] and emulator.id in reasons[7]
