"""A large board is screened. It must be judged as if it were not."""

import copy
from dataclasses import replace

import cv2
import numpy as np
import onnx
import pytest

from pcb_inspector.autoencoder.runtime import open_inspector, shipped_model
from pcb_inspector.autoencoder.screen import Screen
from pcb_inspector.errors import InspectorError
from pcb_inspector.inspection.geometry import moved, window_of
from pcb_inspector.inspection.late_pictures import LatePictures
from pcb_inspector.inspection.prepare import Preparer
from pcb_inspector.inspection.values import Area, Frame, Reference, Verdict
from pcb_inspector.store.evidence import read_pictures
from pcb_inspector.store.log import Log, Mode
from pcb_inspector.store.recipes import load_recipe, save_taught
from pcb_inspector.store.search import read_record
from pcb_inspector.synthetic.samples import sample_boards
from pcb_inspector.teaching import finetune, own_screen
from pcb_inspector.teaching.teach import teach


@pytest.fixture(scope="module")
def large_samples():
    return sample_boards(11, good=3, bad=2, size=(1500, 1010), defects=4)


@pytest.fixture(scope="module")
def large(bench_for, large_samples):
    return bench_for(large_samples, 2)


def both_ways(reference, pixels, codes=()):
    """The screened inspection, once it has been found equal to the whole one."""
    frame = Frame("x", pixels, masked=codes)
    screened, whole = (open_inspector(reference, screened=on).inspect(frame, 1) for on in (True, False))
    assert screened.verdict is whole.verdict
    assert [(call.box, call.kind) for call in screened.calls] == [(call.box, call.kind) for call in whole.calls]
    assert [call.score for call in screened.calls] == pytest.approx([call.score for call in whole.calls], rel=0.01)
    return screened, whole


def test_boards_are_judged_and_shown_as_without_the_screen(large):
    for pixels in (large.good[0], *(sample.pixels for sample in large.bad)):
        screened, whole = both_ways(large.reference, pixels)
        assert isinstance(screened.pictures, LatePictures)
        assert (screened.verdict is Verdict.OK) == (pixels is large.good[0])
        pictures = copy.deepcopy(screened.pictures)
        assert replace(screened.pictures, golden=None).board is screened.pictures.board
        assert np.array_equal(pictures.board, whole.pictures.board)
        called = whole.pictures.defect_map.repeat(4, 0).repeat(4, 1) >= 1
        assert np.abs(pictures.restored[called].astype(int) - whole.pictures.restored[called]).max(initial=0) <= 2


def test_tiny_and_faint_specks_are_found_as_without_the_screen(large):
    rng, found = np.random.default_rng(0), 0
    for _ in range(4):
        board = large.good[0].copy()
        for x, y in rng.integers((150, 150), (1400, 900), (8, 2)):
            side = rng.integers(3, 6)
            speck = board[y : y + side, x : x + side]
            speck[:] = cv2.add(speck, (int(rng.choice([-1, 1]) * rng.integers(14, 40)),) * 3)
        screened, _ = both_ways(large.reference, board)
        assert isinstance(screened.pictures, LatePictures)
        found += len(screened.calls)
    assert found >= 8


def test_a_long_scratch_a_large_blot_and_a_defect_in_the_corner_keep_their_whole_extent(large):
    height, width = large.reference.mask.shape
    inside = np.argwhere(cv2.erode(large.reference.mask, np.ones((15, 15), np.uint8)))
    corner = moved(inside[inside.sum(1).argmax()][::-1], large.inspect(large.good[0]).pictures.to_frame)[0]
    paint = [
        lambda board: cv2.line(board, (300, 300), (900, 380), (90, 150, 90), 2),
        lambda board: cv2.circle(board, (700, 500), 170, (20, 20, 20), -1),
        lambda board: cv2.circle(board, corner.astype(int), 5, (255, 255, 255), -1),
        lambda board: cv2.rectangle(board, (0, 0), (width // 2, height // 2), (20, 60, 20), -1),
    ]
    for spoil in paint:
        assert both_ways(large.reference, spoil(large.good[0].copy()))[0].verdict is not Verdict.OK


def test_a_board_with_defects_all_over_is_scored_whole(large):
    board = large.good[0].copy()
    for x, y in np.random.default_rng(0).integers((100, 100), (1450, 950), (150, 2)):
        cv2.circle(board, (x, y), 4, (230, 230, 230), -1)
    screened, _ = both_ways(large.reference, board)
    assert not isinstance(screened.pictures, LatePictures)
    assert len(screened.calls) > 100


def square(x, y, side=200):
    return (x, y), (x + side, y), (x + side, y + side), (x, y + side)


def test_a_sensitive_area_is_always_scored_and_an_ignored_one_never(large):
    reference = replace(
        large.reference, areas=(Area(square(200, 200), 4), Area(square(900, 500), 0), Area(square(2000, 9), 2))
    )
    to_frame = large.inspect(large.good[0]).pictures.to_frame
    board = cv2.circle(large.good[0].copy(), moved(np.array([1000, 600]), to_frame)[0].astype(int), 20, (0, 0, 255), -1)
    screened, whole = both_ways(reference, board)
    assert isinstance(screened.pictures, LatePictures)
    assert not screened.pictures.defect_map[126:174, 226:274].any()
    assert whole.pictures.defect_map[50:100, 50:100].any()
    assert np.allclose(*(each.pictures.defect_map[50:100, 50:100] for each in (screened, whole)), rtol=0.02)


@pytest.mark.parametrize("blind", ["ignored", "codes"])
def test_specks_that_touch_what_is_not_inspected_are_found_as_without_the_screen(large, blind):
    golden, corners = large.reference.golden, [(151 + 170 * (n % 8), 140 + 190 * (n // 8)) for n in range(32)]
    codes = tuple((x, y, x + 60, y + 60) for x, y in corners[:12] if blind == "codes")
    areas = tuple(Area(square(x, y, 60)) for x, y in corners if blind == "ignored")
    reference, found = replace(large.reference, areas=areas, code_places=codes), 0
    for seed in range(3):
        rng, board = np.random.default_rng(seed), golden.copy()
        for x, y in corners[: len(codes or areas)]:
            board[y : y + 60, x : x + 60] = golden[y : y + 60, x + 3 : x + 63]
            speck = board[y + rng.integers(57) :, x + 60 :][:3, :3]
            speck[:] = cv2.add(speck, (int(rng.choice([-1, 1]) * rng.integers(18, 36)),) * 3)
        screened, whole = both_ways(reference, board, codes)
        assert isinstance(screened.pictures, LatePictures)
        assert len(screened.at_threshold(0.7).calls) == len(whole.at_threshold(0.7).calls)
        found += len(screened.calls)
    assert found >= 10


def test_nothing_is_read_of_the_restoration_where_it_is_unset(large, monkeypatch):
    expected, restore = large.inspect(large.bad[0].pixels), Screen.restore

    def with_rubbish(screen, board, golden, within):
        restoration = restore(screen, board, golden, within)
        unset = (restoration.confidence == 0).repeat(4, 0).repeat(4, 1)
        for box in within:
            unset[window_of(box)] = False
        restoration.image[unset] = (255, 0, 255)
        return restoration

    monkeypatch.setattr(Screen, "restore", with_rubbish)
    seen = large.inspect(large.bad[0].pixels)
    assert seen.candidates == expected.candidates != ()
    assert np.array_equal(seen.pictures.restored, expected.pictures.restored)


def shifted(network, log_odds):
    model = onnx.load_model_from_string(network)
    bias = next(tensor for tensor in model.graph.initializer if tensor.name == "head.bias")
    bias.raw_data = (onnx.numpy_helper.to_array(bias) + np.float32(log_odds)).tobytes()
    return model.SerializeToString()


def test_another_model_with_no_screen_of_its_own_is_not_screened(large):
    """It may find what the shipped screen has never learned to suspect."""
    screened, _ = both_ways(replace(large.reference, model=shifted(large.reference.model, 1)), large.good[0])
    assert not isinstance(screened.pictures, LatePictures)


@pytest.mark.parametrize(("screen", "cause"), [("blind", "the screen is blind"), ("base", "the screen is not")])
def test_a_screen_that_could_pass_every_board_is_refused(large, screen, cause):
    network = shifted(shipped_model("screen"), -1000) if screen == "blind" else shipped_model(screen)
    with pytest.raises(InspectorError, match=cause):
        open_inspector(replace(large.reference, screen=network))


def test_fine_tuning_fits_a_screen_that_is_saved_and_changes_no_call(
    large_samples, large, frames, monkeypatch, tmp_path
):
    for module, name in ((finetune, "STEPS"), (own_screen, "STEPS"), (own_screen, "TRIALS")):
        monkeypatch.setattr(module, name, 30)
    shares = []
    taught = teach(frames(large_samples[:2]), progress=lambda _, share: shares.append(share))
    assert shares == sorted(shares)
    reference = load_recipe(save_taught(tmp_path / "recipe", taught).folder).reference
    assert reference.screen == taught.reference.screen not in (None, shipped_model("screen"))
    for sample in large.bad:
        screened, _ = both_ways(reference, sample.pixels)
        assert isinstance(screened.pictures, LatePictures)
        assert screened.calls


def test_glances_see_what_the_whole_picture_shows(large):
    frame = np.ascontiguousarray(np.rot90(large.bad[0].pixels))
    placed, _ = Preparer(large.reference.golden, large.reference.mask).place(frame)
    corners = np.random.default_rng(0).integers(0, (np.array(placed.size) - 48) // 16 + 1, (30, 2)) * 16
    for shown, whole in zip(placed.squares(corners, 48), (placed.whole(), large.reference.golden), strict=True):
        assert cv2.absdiff(shown, np.hstack([whole[y : y + 48, x : x + 48] for x, y in corners])).max() <= 3


@pytest.mark.parametrize(("width", "height"), [(1408, 896), (1404, 892)], ids=["whole nodes", "pixels left over"])
def test_specks_at_the_edges_of_a_board_that_fills_the_picture_are_found_as_without_the_screen(large, width, height):
    golden = np.ascontiguousarray(large.reference.golden[60 : 60 + height, 60 : 60 + width])
    reference = Reference(
        golden, np.full((height, width), 255, np.uint8), np.full((height // 4, width // 4), 4.5, "f4")
    )
    board = golden.copy()
    for step in range(1, 5):
        for x, y in ((2 * step, 180 * step), (width - 3 * step, 180 * step), (250 * step, height - 3 * step)):
            cv2.circle(board, (x, y), 3, (40, 40, 160), -1)
    reference = replace(reference, model=large.reference.model)
    screened, _ = both_ways(reference, board)
    assert isinstance(screened.pictures, LatePictures)
    assert len(screened.calls) >= 10


@pytest.mark.parametrize("turn", [lambda pixels: pixels[:-1, 1:], np.rot90], ids=["odd sides", "turned"])
def test_any_frame_of_the_board_is_screened(large, turn):
    screened, _ = both_ways(large.reference, np.ascontiguousarray(turn(large.bad[0].pixels)))
    assert isinstance(screened.pictures, LatePictures)
    assert screened.calls


def test_evidence_shows_a_screened_board_without_having_aligned_it(large):
    pixels = large.bad[0].pixels
    seen = large.inspect(pixels)
    with Log() as log:
        record = read_record(log, log.record(seen, Mode.PRODUCTION, frame=Frame("camera", pixels)))
        assert "board" not in vars(seen.pictures)
        shown = read_pictures(log, record)
    on_board = large.reference.mask > 0
    assert cv2.PSNR(shown.board[on_board], seen.pictures.board[on_board]) > 50
    called = seen.pictures.defect_map.repeat(4, 0).repeat(4, 1) >= 1
    assert called.any()
    assert np.array_equal(shown.restored[called], seen.pictures.restored[called])
