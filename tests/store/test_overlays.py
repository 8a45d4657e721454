from dataclasses import replace

import cv2
import numpy as np
import pytest

from pcb_inspector.inspection.values import Inspection, Pictures
from pcb_inspector.sources.folder import FolderSource
from pcb_inspector.store.errors import OverlayError
from pcb_inspector.store.overlays import OverlayFolder, draw_overlay

FRAME = np.full((240, 320, 3), (40, 110, 20), np.uint8)


def test_heat_lies_where_the_defect_is_in_the_frame_and_nowhere_else(ng):
    defect_map = np.full((40, 50), 0.4, np.float32)
    defect_map[15:19, 25:29] = 1.2
    golden = FRAME[:160, :200]
    to_frame = np.array([[1.0, 0, 100], [0, 1, 60], [0, 0, 1]])
    frame = FRAME.copy()
    overlay = draw_overlay(frame, replace(ng, pictures=Pictures(golden, golden, golden, defect_map, to_frame)))
    blue, green, red = overlay[128, 208]
    assert min(blue, red) > 150 > green
    assert (overlay[128, 196] == 255).all()  # the call's box
    assert np.array_equal(overlay[150:], FRAME[150:])
    assert np.array_equal(frame, FRAME)


def test_overlays_overwrite_nothing_and_are_not_taken_for_boards(tmp_path, ng):
    original = tmp_path / "1.png"
    original.write_bytes(b"mine")
    error = Inspection("板" * 84 + ".png", 1.0, 0.0, reason="too dark")
    saved = [OverlayFolder(tmp_path).save(FRAME, each) for each in (ng, replace(ng, source="other/1.png"), error)]
    assert [path.name for path in saved[:2]] == ["1.png.overlay.jpg", "1.png (2).overlay.jpg"]
    assert all(cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR).shape == FRAME.shape for path in saved)
    assert FolderSource([tmp_path]).images == [original]
    assert original.read_bytes() == b"mine"
    with pytest.raises(OverlayError, match="cannot make"):
        OverlayFolder(original)


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("usb:4001 #7", "usb_4001 #7"),
        ("lot/aux.png", "_aux.png"),
        ("COM1", "_COM1"),
        ("auxiliary.png", "auxiliary.png"),
    ],
)
def test_an_overlay_has_a_name_that_windows_takes(tmp_path, ng, source, name):
    assert OverlayFolder(tmp_path).save(FRAME, replace(ng, source=source)).name == f"{name}.overlay.jpg"
