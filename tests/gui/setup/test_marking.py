"""Drawing and editing the outline, the areas and the scale of a saved recipe."""

import numpy as np
import pytest
from PySide6.QtCore import Qt

from pcb_inspector.store.recipes import load_recipe


@pytest.fixture
def editor(engineer, recipe):
    engineer.open(recipe)
    engineer.tab("Areas")
    return engineer.pages.marks.editor


@pytest.fixture
def pen(editor, pen_on):
    return pen_on(editor.canvas.canvas, editor.canvas.plane)


def near(*points):
    return pytest.approx(np.array(points), abs=3)


def test_an_area_is_drawn_reshaped_undone_and_saved(engineer, user, editor, pen, recipe):
    def points():
        return np.array(engineer.draft.recipe.reference.areas[0].points)

    user.press("R")
    pen.drag((100, 100), (200, 160))
    pen.drag((150, 130), (250, 230))
    assert points() == near((200, 200), (300, 200), (300, 260), (200, 260))
    pen.drag((300, 260), (340, 300))
    assert points() == near((340, 300), (200, 300), (200, 200), (340, 200))
    pen.double_click((270, 200))
    pen.drag((270, 200), (270, 150))
    assert points()[3] == near(270, 150)
    pen.click((200, 300), button=Qt.MouseButton.RightButton)
    before = points()
    assert len(before) == 4
    user.press("Right", "Shift+Down")
    assert points() - before == pytest.approx(np.tile((1, 10), (4, 1)))
    user.press("Del")
    assert not engineer.draft.changes
    user.press("Ctrl+Z", "Ctrl+Z", "Ctrl+Z")
    assert points() == pytest.approx(before)

    assert load_recipe(recipe).reference.areas == ()
    engineer.save("")
    assert np.array(load_recipe(recipe).reference.areas[0].points) == pytest.approx(before)
    assert load_recipe(recipe).why == "areas changed"


def test_slips_of_the_hand_leave_no_area(engineer, user, editor, pen):
    user.press("P")
    pen.click((100, 100), (200, 100))
    user.press("Return", "Esc")
    user.press("R")
    pen.drag((100, 100), (300, 100))
    assert editor.marks.areas == ()

    pen.drag((-20, -5), (5000, 5000))
    assert "nothing to inspect" in engineer.notice()
    assert editor.marks.areas == () and not engineer.draft.changes


def test_the_outline_is_moved_drawn_anew_and_reset(engineer, user, editor, pen):
    engineer.tab("Outline")
    corner = np.array(engineer.draft.found_outline[0])
    pen.drag(corner, (300, 100))
    assert np.array((300, 100)) in [near(*point) for point in engineer.draft.recipe.reference.outline]
    user.click("Polygon")
    pen.click((60, 60), (500, 60), (500, 400), (60, 400))
    user.press("Return")
    assert np.array(engineer.draft.recipe.reference.outline) == near((60, 60), (500, 60), (500, 400), (60, 400))
    user.click("Use the found outline")
    assert not engineer.draft.changes


def test_a_ruler_sets_the_scale_and_then_measures(engineer, user, editor, pen):
    engineer.tab("Scale")
    user.press("M")
    pen.drag((100, 100), (500, 400))
    engineer.enter("25,4")
    assert engineer.draft.recipe.mm_per_px == pytest.approx(25.4 / 500, rel=0.01)
    pen.drag((500, 400), (350, 100))
    assert (scale := engineer.draft.recipe.mm_per_px) == pytest.approx(25.4 / 250, rel=0.01)

    user.click("Mark a distance")
    pen.click((100, 200), (150, 200))
    assert editor.scale.distance.value() == pytest.approx(5.08, rel=0.05)
    pen.drag((150, 200), (170, 200))
    assert engineer.draft.recipe.mm_per_px == scale
    assert "longer distance" in editor.scale.state.text()
    user.click("Remove the scale")
    assert engineer.draft.recipe.mm_per_px is None
