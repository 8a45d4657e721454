"""Revisions with who and why, rolling back, and the PIN."""

import math
import shutil
from pathlib import Path

import numpy as np
import pytest

from pcb_inspector.inspection.values import Area, CameraSettings, Learned, Variant
from pcb_inspector.paths import data_folder
from pcb_inspector.store.errors import RecipeError
from pcb_inspector.store.history import history, roll_back
from pcb_inspector.store.pin import PinError, pin_is_set, pin_matches, set_pin
from pcb_inspector.store.recipes import changed, load_recipe, named_recipe, recipes_folder, revise

FORMAT_1 = Path(__file__).parents[1] / "released" / "recipe-1"
SQUARE = ((10, 10), (60, 10), (60, 60), (10, 60))


@pytest.fixture
def recipe(tmp_path):
    return load_recipe(shutil.copytree(FORMAT_1 / "recipe", tmp_path / "recipe"))


def test_every_change_is_saved_with_who_and_why(recipe):
    learned = Learned(recipe.reference.tolerance / 9, (Variant((8, 8, 16, 12), np.full((4, 8, 3), 7, np.uint8)),))
    camera, areas = CameraSettings(900, 1.5, (1.5, 1, 2)), (Area(SQUARE, 0, "<b>날짜"), Area(SQUARE[:3], 2))
    outline = [(5, 5), (np.float32(250), 5), (250, 190)]
    draft = changed(recipe, camera=camera, areas=list(areas), outline=outline, min_size_px=4, learned=learned)
    assert load_recipe(recipe.folder).revision == 2
    revise(draft, mm_per_px=None, who="Shift A", why="new supplier")

    saved = load_recipe(recipe.folder)
    assert (saved.who, saved.why, saved.camera, saved.mm_per_px) == ("Shift A", "new supplier", camera, None)
    assert (saved.reference.areas, saved.reference.outline, saved.reference.min_size_px) == (areas, tuple(outline), 4)
    assert np.array_equal(saved.reference.learned.ceiling, learned.ceiling)
    assert np.array_equal(saved.reference.learned.variants[0].pixels, learned.variants[0].pixels)
    assert history(recipe.folder)[-1].changes == (
        "scale changed from 0.05 mm per pixel to none",
        "minimum size changed from none to 4 px",
        "outline changed",
        "areas changed",
        "camera settings changed",
        "learned false calls changed",
    )


def test_the_fingerprint_follows_what_changes_scores_and_calls(recipe):
    assert changed(recipe, threshold=3, camera=CameraSettings(5)).fingerprint == recipe.fingerprint
    changes = [{}, {"areas": [Area(SQUARE)]}, {"outline": SQUARE}, {"min_size_px": 3}, {"mm_per_px": 1}]
    assert len({changed(recipe, **change).fingerprint for change in changes}) == len(changes)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"areas": [Area(SQUARE, 9, "pads")]}, "sensitivity of area pads"),
        ({"areas": [Area(SQUARE, math.nan)]}, "sensitivity of area 1"),
        ({"areas": [Area(((0, 0), (5, 5), (9, 9)))]}, "encloses nothing"),
        ({"areas": [Area(((0, 0), (5, math.inf), (9, 9)))]}, "each corner"),
        ({"areas": [Area(((-9, -9), (900, -9), (-9, 900)))]}, "nothing to inspect"),
        ({"outline": ((900, 900), (990, 900), (900, 990))}, "nothing to inspect"),
        ({"min_size_px": -1}, "minimum size"),
        ({"min_size_px": 5000}, "minimum size"),
        ({"camera": CameraSettings(exposure_us=0)}, "exposure"),
        ({"camera": CameraSettings(white_balance=(1, 0, 1))}, "white balance"),
        ({"learned": Learned(np.ones((2, 2)))}, "ceiling"),
    ],
)
def test_a_senseless_change_is_refused(recipe, change, cause):
    with pytest.raises(RecipeError, match=cause):
        revise(recipe, **change)
    assert load_recipe(recipe.folder).revision == 2


def test_a_misspelt_change_is_not_passed_over(recipe):
    with pytest.raises(TypeError, match="treshold"):
        revise(recipe, treshold=2)


def test_rolling_back_adds_a_revision_and_mends_a_damaged_one(recipe):
    revise(recipe, areas=[Area(SQUARE)])
    (recipe.folder / "revision-0003.json").write_text("{")
    back = roll_back(recipe.folder, 1, who="Shift B", why="escapes")
    assert (back.revision, back.threshold, back.fingerprint) == (4, 1, recipe.fingerprint)
    assert (back.who, back.why) == ("Shift B", "rolled back to revision 1: escapes")
    assert [entry.damaged for entry in history(recipe.folder)] == [False, False, True, False]
    for number, cause in [(3, "not JSON"), (9, "no revision 9")]:
        with pytest.raises(RecipeError, match=cause):
            roll_back(recipe.folder, number)


def test_an_older_revision_cannot_be_revised(recipe):
    with pytest.raises(RecipeError, match="changed since"):
        revise(load_recipe(recipe.folder, 1), threshold=2)


def test_a_typed_name_is_never_a_path():
    assert named_recipe(" relay 2 ") == recipes_folder() / "relay 2"
    for name in ("", "A/B", "..", "a\\b", "c:", "x" * 81):
        with pytest.raises(RecipeError, match="name"):
            named_recipe(name)


def test_the_pin_is_salted_and_changes_only_with_the_current_one():
    assert (pin_is_set(), pin_matches("")) == (False, True)
    with pytest.raises(PinError, match="from 4"):
        set_pin("12")
    set_pin("open 4711")
    first = (data_folder() / "pin.json").read_text()
    assert (pin_is_set(), pin_matches("open 4711"), pin_matches(""), "open" in first) == (True, True, False, False)
    with pytest.raises(PinError, match="wrong"):
        set_pin(None, current="0000")
    set_pin("open 4711", current="open 4711")
    assert (data_folder() / "pin.json").read_text() != first
    set_pin(None, current="open 4711")
    assert not pin_is_set()


def test_a_damaged_pin_file_unlocks_nothing():
    (data_folder() / "pin.json").touch()
    assert pin_is_set()
    with pytest.raises(PinError, match=r"pin\.json"):
        pin_matches("")
