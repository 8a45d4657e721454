import json
import shutil
import threading
from collections import Counter
from dataclasses import replace

import cv2
import numpy as np
import pytest
import zxingcpp

from pcb_inspector.autoencoder.trained import read_model
from pcb_inspector.cli.main import main
from pcb_inspector.store.log import log_path
from pcb_inspector.store.recipes import load_recipe
from pcb_inspector.training.datasets import Sample, find_pairs
from pcb_inspector.training.evaluate import evaluate
from pcb_inspector.training.labels import DatasetError
from pcb_inspector.training.pairs import load_pair
from pcb_inspector.training.patch_test import patch_test
from pcb_inspector.training.patches import Outline, choose_patches, restore_patches


def test_the_patch_test_lies_where_it_is_said_to():
    rng = np.random.default_rng(0)
    outlines = {}
    for number in range(12):
        boxes = [(x, y, x + 60, y + 40) for x, y in rng.integers(0, 1540, (4, 2)).tolist()]
        sample = Sample(str(number), None, "ab"[number % 2], None)
        outlines[sample] = Outline(sample, (1600, 1580), tuple(boxes[:3]), (boxes[3],))
    patches = choose_patches(list(outlines.values()), 0)
    assert patches == choose_patches(list(outlines.values()), 0) != choose_patches(list(outlines.values()), 1)
    assert Counter(patch.is_defect for patch in patches) == {True: 2000, False: 1900}
    offsets, places = set(), {(patch.sample.design, patch.box) for patch in patches if patch.is_defect}
    for patch in patches:
        (left, top, right, bottom), outline = patch.box, outlines[patch.sample]
        assert (right - left, bottom - top) == (400, 400)
        assert min(left, top, 1600 - right, 1580 - bottom) >= 0
        inside = [
            x0 - left for x0, y0, x1, y1 in outline.defects if left <= x0 < x1 <= right and top <= y0 < y1 <= bottom
        ]
        offsets.update(inside)
        if patch.is_defect:
            assert inside
        else:
            assert outline.is_clean(patch.box)
            assert (patch.sample.design, patch.box) in places
            assert not patch.from_reference
    assert {0, 170, 340} <= offsets


class DoesNothing:
    def restore_patch(self, seen):
        return seen, np.zeros((100, 100))


def test_doing_nothing_repairs_nothing_yet_has_a_high_ssim(hripcb):
    figures = patch_test(
        find_pairs(hripcb), DoesNothing(), limit=30, threshold=1, defect_patches=20, seed=0, progress=lambda *_: None
    ).figures
    assert (figures["tp"], figures["fn"], figures["tn"], figures["fp"], figures["repaired"]) == (0, 20, 19, 0, 0)
    assert 0.99 < figures["ssim"] == pytest.approx(figures["ssim_do_nothing"])
    assert figures["ssim"] < 1


def test_one_images_many_patches_are_not_all_held_at_once(hripcb):
    patches = choose_patches([Outline.of(load_pair(find_pairs(hripcb)[0]))], 0, 80)
    assert [len(results) for results in restore_patches(patches, DoesNothing())] == [64, 64, 28]


def test_a_trained_model_passes_the_patch_test_on_test_images_alone(hripcb, model, tmp_path, capfd):
    report = tmp_path / "report"
    report.mkdir()
    for name in ("figures.json", "missed-1.png", "notes.png"):
        (report / name).touch()
    arguments = ["evaluate", hripcb, "--model", model, "--patches", "--defect-patches", 20, "--report", report]
    assert main([*map(str, arguments), "--json"]) == 0
    figures = json.loads(capfd.readouterr().out)
    assert (figures["images"], figures["learned_from"], figures["left_out"]["10"]["images"]) == (3, 9, 3)
    assert [figures[name] for name in ("accuracy", "tpr", "tnr", "precision", "f1", "bcr")] == [1] * 6
    assert (figures["tp"], figures["tn"]) == (20, 19)
    assert figures["repaired"] > 0.5
    assert figures["ssim"] > 0.975
    assert figures["evidence_limit"] == read_model(model).card.patch_limit
    assert json.loads((report / "figures.json").read_text()) == figures
    names = {path.name for path in report.iterdir()}
    assert {"roc.png", "found-1.png", "passed-1.png", "design-10-roc.png", "notes.png"} <= names
    assert "missed-1.png" not in names
    assert cv2.imread(str(report / "found-1.png")).shape[1] > 4 * 400
    assert main(list(map(str, arguments[:-2]))) == 0
    assert "Design 10, left out of training" in capfd.readouterr().out


def test_a_model_is_measured_per_board_and_defect_and_never_on_what_it_saw(hripcb, model, tmp_path):
    figures = evaluate(hripcb, model=model)
    assert (figures["boards"], figures["escapes"]["count"], figures["false_calls"]) == (3, 0, 0)
    assert figures["found_by_kind"]["spurious_copper"] == figures["defects_found"]
    assert figures["defects_found"] == {"count": 6, "of": 6, "rate": 1, "bounds": pytest.approx((0.61, 1), abs=0.01)}
    (tmp_path / "bad").mkdir()
    shutil.copy(hripcb / next(iter(read_model(model).card.split.training)), tmp_path / "bad" / "renamed.jpg")
    with pytest.raises(DatasetError, match="was learned from"):
        evaluate(tmp_path, model=model)
    assert not log_path().exists()


def test_a_recipe_is_measured_on_good_and_bad_folders(product, tmp_path, capfd):
    boards = tmp_path / "boards"
    shutil.copytree(product.good, boards / "good")
    shutil.copytree(product.bad, boards / "bad")
    shutil.copy(next(product.good.iterdir()), boards / "bad" / "looks sound.png")
    (boards / "bad" / "empty.png").touch()
    (boards / "good" / "empty.png").touch()
    figures = evaluate(boards, recipe=product.recipe, report=tmp_path / "report")
    assert [(figures[name]["count"], figures[name]["of"]) for name in ("escapes", "good_rejected")] == [(1, 5), (1, 4)]
    assert (figures["tp"], figures["fp"], len(figures["errors"])) == (3, 0, 2)
    assert [board["image"] for board in figures["wrong"]] == ["bad/looks sound.png"]
    assert (tmp_path / "report" / "missed-1.png").exists()
    assert main(["evaluate", str(boards), "--recipe", str(product.recipe)]) == 0
    assert "1 of 5      20.0%  (3.6% to 62.4%)" in capfd.readouterr().out


def test_a_recipes_code_is_no_defect_here_either(product, tmp_path, drawing):
    recipe = load_recipe(product.recipe)
    code = np.array(zxingcpp.create_barcode("RLY-1", zxingcpp.BarcodeFormat.DataMatrix).to_image(scale=4))
    board, place = recipe.reference.golden.copy(), (130, 130, 130 + code.shape[1], 130 + code.shape[0])
    board[place[1] : place[3], place[0] : place[2]] = 40 + 0.7 * code[..., None]
    drawing.save(tmp_path / "good" / "1.png", cv2.copyMakeBorder(board, *[24] * 4, cv2.BORDER_REPLICATE))
    coded = replace(recipe, reference=replace(recipe.reference, code_places=(place,)))
    assert [evaluate(tmp_path, recipe=each)["tn"] for each in (recipe, coded)] == [0, 1]


def test_a_label_that_does_not_fit_ends_the_test_and_its_thread(own_hripcb, model, drawing):
    drawing.save(own_hripcb / "Annotations/Spurious_copper/10_spurious_copper_01.xml", drawing.voc([(9, 9, 900, 20)]))
    with pytest.raises(DatasetError, match=r"01\.xml has the box") as caught:
        evaluate(own_hripcb, model=model, designs=["10"])
    assert caught.traceback  # which keeps the frames' generator alive
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("decode")]


def test_unlabelled_pairs_are_scored_by_where_they_differ(hripcb, model, tmp_path, drawing):
    pair = load_pair(find_pairs(hripcb)[-1])
    drawing.save(tmp_path / "defect" / "1.png", pair.board[::-1].copy())
    drawing.save(tmp_path / "clean" / "1.png", pair.reference[::-1].copy())
    assert evaluate(tmp_path, model=model)["found_by_kind"]["unnamed"]["count"] == 2
