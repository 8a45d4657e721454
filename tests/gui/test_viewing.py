"""What is drawn: pictures, heatmap, markers and words."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest

from pcb_inspector.gui import theme
from pcb_inspector.gui.widgets.exhibit import Exhibit, Pyramid
from pcb_inspector.gui.widgets.layers import box_rect
from pcb_inspector.gui.words import kind_words, score_words, size_words
from pcb_inspector.inspection.values import Call, Kind, Pictures, Verdict
from tests.gui.conftest import whole


def pixels_of(picture, colour):
    return int((picture == QColor(colour).getRgb()[:3]).all(axis=2).sum())


def test_a_click_on_a_call_zooms_to_it_and_the_next_board_is_fitted(on_ng):
    view, calls = on_ng.desk.viewer.view, on_ng.desk.run.shown.inspection.calls
    whole = view.in_view()
    assert on_ng.rows(on_ng.desk.verdict.calls)[0][:2] == ["1", kind_words(calls[0].kind)]
    on_ng.click_row(on_ng.desk.verdict.calls, len(calls) - 1)
    assert view.in_view().contains(box_rect(calls[-1].golden_box))
    assert view.in_view().width() < whole.width() / 2
    on_ng.press(*[","] * len(calls))
    assert view.in_view().contains(box_rect(calls[0].golden_box))
    on_ng.step()
    assert view.in_view().contains(view.picture.boundingRect())


def test_board_golden_and_restored_share_one_zoom(on_ng):
    on_ng.press(".", "H")
    zoom, pictures = on_ng.desk.viewer.view.in_view(), []
    for key in "1231":
        on_ng.press(key)
        pictures.append(on_ng.picture().tobytes())
        assert on_ng.desk.viewer.view.in_view() == zoom
    assert pictures[0] == pictures[3]
    assert pictures[0] not in pictures[1:3]


def test_the_heatmap_lies_on_the_call_and_can_be_hidden(on_ng):
    on_ng.press(".")
    hot = on_ng.picture()
    on_ng.click("Heatmap")
    changed = (on_ng.picture() != hot).any(axis=2)
    height, width = changed.shape
    assert changed[height * 2 // 5 : height * 3 // 5, width * 2 // 5 : width * 3 // 5].any()


def test_drag_pans_and_fit_returns(on_ng):
    view = on_ng.desk.viewer.view
    whole, canvas = view.in_view(), view.canvas.viewport()
    QTest.mousePress(canvas, Qt.MouseButton.LeftButton, pos=QPoint(200, 200))

    def dragged():
        QTest.mouseMove(canvas, QPoint(next(places), 200))
        return view.in_view().left() < whole.left()

    places = iter(range(220, 100_000, 10))
    on_ng.wait(dragged)  # pyqtgraph drops moves that come too close together
    QTest.mouseRelease(canvas, Qt.MouseButton.LeftButton, pos=QPoint(300, 200))
    on_ng.press("F")
    assert view.in_view() == whole


@pytest.mark.parametrize("key", ["-", "+"])
def test_a_calls_number_stays_in_view_at_the_ends_of_the_zoom(on_ng, key):
    on_ng.press("H", ".", *[key] * 20)
    assert pixels_of(on_ng.picture(), "white") > 150


def test_a_large_picture_keeps_its_colours_its_thin_lines_and_its_smallest_call(user):
    board = np.zeros((2400, 3200, 3), np.uint8)
    board[:, ::2, 0] = 200  # blue lines, one pixel wide
    box = (8, 8, 10, 10)
    user.desk.viewer.set_pictures(Exhibit.of(Pictures(board, board, board, np.zeros((600, 800)), np.eye(3))))
    user.desk.viewer.view.markers.set_calls((Call(box, box, 2, Kind.SPUR, 2, 2, 4),), None, preview=False)
    picture = user.picture()
    assert (np.abs(picture - (0, 0, 100)) <= 2).all(axis=2).mean() > 0.5  # averaged, not skipped
    assert pixels_of(picture, theme.VERDICT_COLOURS[Verdict.NG]) > 150


@pytest.mark.parametrize("share", [0, 0.01, 1])
def test_any_part_of_the_restoration_is_drawn_as_from_a_whole_copy(share):
    random = np.random.default_rng(0)
    board, other = random.integers(256, size=(2, 388, 524, 3), dtype=np.uint8)
    defect_map = (random.random((97, 131)) < share).astype(np.float32)
    restored = np.where(np.kron(defect_map, np.ones((4, 4)))[..., None], other, board)
    patched, copy = Exhibit.of(Pictures(board.copy(), other, restored, defect_map, np.eye(3))), Pyramid(restored)
    for halvings in [*range(12)] * 5:
        size = copy.size(halvings)
        assert patched.restored.size(halvings) == size
        (x0, x1), (y0, y1) = (sorted(random.choice(side + 1, 2, replace=False)) for side in size)
        assert np.array_equal(patched.restored.part((x0, y0, x1, y1), halvings), copy.part((x0, y0, x1, y1), halvings))
    assert np.array_equal(whole(patched.board), board)


def test_nothing_is_clipped_on_a_small_screen(on_ng):
    on_ng.press("]")
    assert on_ng.clipped() == []


def test_words():
    box = (0, 0, 1, 1)
    assert len({kind_words(kind) for kind in Kind}) == len(Kind)
    assert size_words(Call(box, box, 1, Kind.SPUR, 12.4, 5, 60)) == "12 \u00d7 5 px"
    assert size_words(Call(box, box, 1, Kind.SPUR, 12.4, 5, 60, 0.62, 0.25, 0.15)) == "0.62 \u00d7 0.25 mm"
    assert [score_words(score) for score in (0.996, 1.13, 0)] == ["0.99", "1.13", "0.00"]
