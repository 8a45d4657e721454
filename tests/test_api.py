import cv2
import numpy as np
import pytest

import pcb_inspector
from pcb_inspector import InspectorError, Verdict
from pcb_inspector.demo import DEMO_BOARDS, SHIPPED_RECIPE, demo_recipe
from pcb_inspector.store.log import Log
from pcb_inspector.store.search import read_record


def test_every_exported_name_resolves():
    assert [getattr(pcb_inspector, name).__name__ for name in pcb_inspector.__all__] == pcb_inspector.__all__
    assert not hasattr(pcb_inspector, "typo")


def test_teach_from_arrays_then_inspect_folders(product):
    shares = []
    boards = [cv2.imread(str(path)) for path in product.teach.iterdir()]
    recipe = pcb_inspector.teach(boards, "board", quick=True, progress=lambda _, share: shares.append(share))
    assert recipe.report.boards[0] == "array 1"
    assert shares == sorted(shares) != []
    assert {each.verdict for each in pcb_inspector.inspect(product.good, recipe=recipe)} == {Verdict.OK}
    assert {each.verdict for each in pcb_inspector.inspect(str(product.bad), recipe="board")} == {Verdict.NG}


def test_a_file_and_its_pixels_are_judged_alike(product):
    path = min(product.bad.iterdir())
    pixels = cv2.imread(str(path))
    forms = [path, pixels, cv2.cvtColor(pixels, cv2.COLOR_BGR2BGRA), pixels.astype(np.uint16) * 257]
    first, *others = pcb_inspector.inspect(forms, recipe=product.recipe)
    assert [(each.score, each.calls) for each in others] == [(first.score, first.calls)] * 3
    (alone,) = pcb_inspector.inspect(pixels, golden=product.golden)
    assert alone.verdict == Verdict.NG


def test_what_is_no_picture_is_an_error_with_its_cause(product):
    floats, nothing = pcb_inspector.inspect([np.zeros((9, 9, 3)), None], recipe=product.recipe)
    assert "float64" in floats.reason
    assert "NoneType" in nothing.reason


def test_no_boards_is_an_error_not_an_empty_pass(product):
    with pytest.raises(InspectorError, match="no boards"):
        next(pcb_inspector.inspect([], recipe=product.recipe))


def test_teaching_keeps_what_it_is_told_and_inspecting_names_its_records(product):
    camera, markup = pcb_inspector.CameraSettings(gain_db=2), pcb_inspector.Markup(min_size_px=3)
    recipe = pcb_inspector.teach(
        product.golden, "board", quick=True, markup=markup, camera=camera, who="Shift A", why="new"
    )
    assert (recipe.camera, recipe.reference.min_size_px, recipe.who, recipe.why) == (camera, 3, "Shift A", "new")
    (board,) = pcb_inspector.inspect(product.golden, recipe=recipe, lot="L-17", operator="Shift B")
    with Log() as log:
        record = read_record(log, board.record_id)
    assert (record.lot, record.operator, record.has_evidence) == ("L-17", "Shift B", True)


def test_a_file_that_is_no_model_is_refused_for_teaching_and_inspecting(product):
    with pytest.raises(InspectorError, match="cannot use the model"):
        pcb_inspector.teach(product.golden, "board", quick=True, model=product.golden)
    with pytest.raises(InspectorError, match="cannot use the model"):
        next(pcb_inspector.inspect(product.good, model=product.golden))


def test_one_of_a_recipe_a_golden_image_and_a_model_is_needed(product):
    for choice in ({}, {"recipe": product.recipe, "golden": product.golden}, {"recipe": product.recipe, "model": "a"}):
        with pytest.raises(InspectorError, match="either"):
            next(pcb_inspector.inspect(product.good, **choice))


def test_the_demo_has_good_and_bad_boards_and_its_revisions_are_the_users_own():
    shipped = set(SHIPPED_RECIPE.iterdir())
    assert {each.verdict for each in pcb_inspector.inspect(DEMO_BOARDS, recipe=demo_recipe())} == {"OK", "NG"}
    pcb_inspector.revise(demo_recipe(), threshold=2)
    assert demo_recipe().threshold == 2
    assert set(SHIPPED_RECIPE.iterdir()) == shipped
