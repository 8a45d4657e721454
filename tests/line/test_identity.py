"""Codes on drawn boards: serial numbers, masks and the choice of recipe."""

import shutil
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
import zxingcpp

import pcb_inspector
from pcb_inspector.autoencoder.runtime import open_inspector
from pcb_inspector.gui.review.looking import Looker
from pcb_inspector.gui.review.shared_inspector import SharedInspector
from pcb_inspector.gui.setup.judge import Judge
from pcb_inspector.line.codes import read_codes
from pcb_inspector.production import Production
from pcb_inspector.sources.camera.source import CameraSource
from pcb_inspector.sources.folder import read_frame
from pcb_inspector.station import Mode, Station
from pcb_inspector.store.recipes import load_recipe, recipes_folder, revise
from pcb_inspector.store.reviews import Board, Result, stamp_of
from pcb_inspector.store.settings import save_settings, settings_from
from pcb_inspector.training.evaluate import evaluate

CODES_PLACE = (130, 130)  # in the golden image


def stamped(pixels, text, place, to_frame=None, kind="DataMatrix", inverted=False):
    code = np.array(zxingcpp.create_barcode(text, zxingcpp.barcode_format_from_str(kind)).to_image(scale=4))
    code = 40 + 0.7 * (255 - code if inverted else code)
    move = (np.eye(3) if to_frame is None else to_frame) @ [[1, 0, place[0]], [0, 1, place[1]], [0, 0, 1]]
    ink, cover = (
        cv2.warpPerspective(layer, move, pixels.shape[1::-1])[..., None] for layer in (code, np.ones_like(code))
    )
    return (pixels * (1 - cover) + ink).astype(np.uint8)


@pytest.fixture(scope="module")
def coded(product, tmp_path_factory):
    """The product once more, with a different code in one place of each board, and its recipe."""
    inspector = open_inspector(load_recipe(product.recipe).reference)

    def board(path, text):
        frame = read_frame(path)
        return stamped(frame.pixels, text, CODES_PLACE, inspector.inspect(frame, 1).pictures.to_frame)

    taught = [board(path, f"RLY-{number * 7919:06}") for number, path in enumerate(sorted(product.teach.iterdir()))]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PCB_INSPECTOR_HOME", str(tmp_path_factory.mktemp("home")))
        save_settings(settings_from({"codes": {"enabled": True}}))
        recipe = pcb_inspector.teach(taught, tmp_path_factory.mktemp("coded"), quick=True)
    good, bad = board(min(product.good.iterdir()), "RLY-424242"), board(min(product.bad.iterdir()), "RLY-555001")
    return SimpleNamespace(recipe=recipe, golden=taught[0], good=good, bad=bad)


@pytest.fixture
def produce(emulator):
    def produce(recipe, boards, scanned=()):
        emulator.serve(boards)
        with Station(recipe, mode=Mode.PRODUCTION) as station, Production(station, CameraSource(emulator.id)) as line:
            run, inspections = line.run(), []
            for serial in scanned or [""] * len(boards):
                line.scan(serial)
                line.trigger()
                inspections.append(next(run)[1])
            return inspections

    return produce


@pytest.mark.parametrize(("kind", "inverted", "degrees"), [("DataMatrix", True, 30), ("QRCode", False, 200)])
def test_a_turned_code_is_read_and_its_box_holds_it(product, kind, inverted, degrees):
    plain = cv2.imread(str(product.golden))
    turn = np.vstack([cv2.getRotationMatrix2D((300, 250), degrees, 1), [0, 0, 1]])
    (code,) = read_codes(stamped(plain, "SN 판-1", (300, 250), turn, kind, inverted))
    x0, y0, x1, y1 = code.box
    centre = turn @ [330, 280, 1]
    assert (code.text, x0 < centre[0] < x1, y0 < centre[1] < y1) == ("SN 판-1", True, True)
    assert read_codes(plain) == []


def test_a_taught_code_gives_the_serial_and_is_no_defect_on_any_station(coded, query):
    good, bad = pcb_inspector.inspect([coded.good, coded.bad], recipe=coded.recipe)
    assert [(each.serial, each.verdict) for each in (good, bad)] == [("RLY-424242", "OK"), ("RLY-555001", "NG")]
    assert query("SELECT serial FROM inspections") == [("RLY-424242",), ("RLY-555001",)]


def test_a_taught_code_is_no_defect_in_tuning_review_or_evaluation(coded, tmp_path):
    (tmp_path / "good").mkdir()
    cv2.imwrite(str(file := tmp_path / "good" / "board.png"), coded.good)
    assert Judge("cpu").inspect(file, coded.recipe).verdict == "OK"
    assert evaluate(tmp_path, recipe=coded.recipe)["tn"] == 1
    shown, board = [], Board(file, stamp_of(file), result=Result(1, 0.5, None, "{}", "[]"))
    Looker(SharedInspector(coded.recipe, "cpu")).show(None, board, None, SimpleNamespace(deliver=shown.append))
    assert shown[0][1].pictures.defect_map.max() < 1


def test_a_golden_images_code_is_masked_only_when_codes_are_on(coded, configure, tmp_path):
    cv2.imwrite(str(golden := tmp_path / "golden.png"), coded.golden)
    (off,) = pcb_inspector.inspect(coded.good, golden=golden)
    configure(codes={"enabled": True})
    (on,) = pcb_inspector.inspect(coded.good, golden=golden)
    assert [(each.serial, each.verdict) for each in (off, on)] == [(None, "NG"), ("RLY-424242", "OK")]


def test_a_code_where_the_product_has_none_hides_nothing(coded, product, configure):
    configure(codes={"enabled": True, "serial_pattern": "rly-*"})
    for recipe, board, serial in [
        (coded.recipe, coded.good, "RLY-424242"),
        (product.recipe, cv2.imread(str(product.golden)), None),
    ]:
        with_stray_label = stamped(board, "reel 7", (400, 300))
        assert "reel 7" in [code.text for code in read_codes(with_stray_label)]
        (inspection,) = pcb_inspector.inspect(with_stray_label, recipe=recipe)
        assert (inspection.verdict, inspection.serial) == ("NG", serial)


def test_a_code_or_a_scan_selects_the_recipe_for_that_board_alone(coded, product, configure, produce, query):
    shutil.copytree(coded.recipe.folder, recipes_folder() / "relay")
    configure(codes={"enabled": True, "recipes": "RLY-* -> relay\nPSU-* -> supply"})
    plain = min(product.good.iterdir())
    boards = produce(load_recipe(product.recipe), [coded.good, plain, plain], scanned=["", "", "psu-1"])
    assert [each.verdict for each in boards] == ["OK", "OK", "ERROR"]
    assert query("SELECT recipe FROM inspections")[:2] == [("relay",), ("recipe",)]
    assert "supply" in boards[2].reason


def test_a_selected_recipes_new_revision_judges_its_next_board(product, configure, emulator):
    relay = shutil.copytree(product.recipe, recipes_folder() / "relay")
    configure(codes={"recipes": "RLY-* -> relay"})
    emulator.serve([product.golden])
    with Station(load_recipe(product.recipe)) as station, Production(station, CameraSource(emulator.id)) as line:
        run, thresholds = line.run(), []
        for threshold in (2, 3):
            line.trigger("RLY-1")
            thresholds.append(next(run)[1].threshold)
            revise(load_recipe(relay), threshold=threshold)
    assert thresholds == [1, 2]


def test_a_recipe_that_a_scan_selects_has_its_codes_read_though_they_are_off(coded, product, configure, produce):
    configure(codes={"recipes": f"RLY-* -> {coded.recipe.folder}"})
    agreed, mixed_up = produce(load_recipe(product.recipe), [coded.good] * 2, scanned=["RLY-424242", "RLY-1"])
    assert (agreed.verdict, mixed_up.reason) == ("OK", "RLY-1 was scanned, but the board bears RLY-424242")


def test_a_missing_or_contradicted_serial_is_an_error(coded, product, configure, produce):
    configure(codes={"enabled": True, "serial_required": True})
    boards = [coded.good, coded.good, min(product.good.iterdir())]
    agreed, mixed_up, nameless = produce(coded.recipe, boards, scanned=["rly-424242", "RLY-1", ""])
    assert (agreed.verdict, mixed_up.verdict, nameless.verdict) == ("OK", "ERROR", "ERROR")
    assert mixed_up.reason == "RLY-1 was scanned, but the board bears RLY-424242"
    assert "no serial number" in nameless.reason
