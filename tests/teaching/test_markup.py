"""Teaching with drawings and codes, with a given model, anew, and in a child process."""

import shutil
import threading
from dataclasses import replace

import cv2
import numpy as np
import pytest

from pcb_inspector.autoencoder.runtime import open_inspector, shipped_model
from pcb_inspector.errors import InspectorError, TeachError
from pcb_inspector.inspection.geometry import corners, grown, moved_box, polygon_of, window_of
from pcb_inspector.inspection.values import Area, CameraSettings, Frame, Verdict
from pcb_inspector.store.recipes import list_recipes, load_recipe, revise
from pcb_inspector.synthetic.samples import sample_boards
from pcb_inspector.teach_child import teach_in_child
from pcb_inspector.teaching.first_look import first_look
from pcb_inspector.teaching.markup import Markup
from pcb_inspector.teaching.order import Order, teach_recipe
from pcb_inspector.teaching.teach import teach

LABEL = (150, 110, 198, 158)  # in the frame, so it wanders a little on the board
CAMERA = CameraSettings(1500, 2.5, (1.2, 1, 1.4))


@pytest.fixture(scope="module")
def samples():
    return sample_boards(2, good=6, bad=1, size=(360, 280))


def labelled(pixels, seed, box=LABEL):
    pixels = pixels.copy()
    modules = np.random.default_rng(seed).integers(0, 2, (8, 8, 1), np.uint8) * 200 + 20
    pixels[window_of(box)] = modules.repeat(6, 0).repeat(6, 1)
    return pixels


def box_area(box):
    return Area(polygon_of(corners(box)), name="label")


def inspect(reference, pixels, masked=()):
    return open_inspector(reference).inspect(Frame("x", pixels, masked=masked), 1)


def in_frame(area, reference, pixels):
    box = (*area.points[0], *area.points[2])
    return moved_box(box, inspect(reference, pixels).pictures.to_frame)


@pytest.fixture(scope="module")
def marked(samples, frames, tmp_path_factory):
    """Two of the five good boards bear a label in the ignored area, which was drawn on the third board."""
    pictures = [labelled(s.pixels, n) if n < 2 else s.pixels for n, s in enumerate(samples[:5])]
    markup = Markup(areas=(box_area(grown(LABEL, 20)),), min_size_px=2, drawn_on="board 2")
    order = Order(tmp_path_factory.mktemp("marked"), quick=True, markup=markup, mm_per_px=0.05, camera=CAMERA)
    return teach_recipe(frames(pictures), order)


def test_what_differs_in_an_ignored_area_makes_no_board_odd(marked, samples):
    assert marked.report.left_out == ()
    assert inspect(marked.reference, labelled(samples[5].pixels, 9)).verdict is Verdict.OK
    assert inspect(marked.reference, samples[6].pixels).verdict is Verdict.NG


def test_an_area_stays_where_it_was_drawn(marked, samples):
    assert in_frame(marked.reference.areas[0], marked.reference, samples[2].pixels) == pytest.approx(
        grown(LABEL, 20), abs=2
    )


def test_teaching_anew_keeps_areas_size_and_camera_though_the_boards_lie_otherwise(marked, samples, frames, tmp_path):
    folder = shutil.copytree(marked.folder, tmp_path / "copy")
    revise(load_recipe(folder), threshold=2)
    turned = [np.ascontiguousarray(sample.pixels[::-1, ::-1]) for sample in samples[3:6]]
    anew = teach_recipe([Frame("broken", None, "unreadable"), *frames(turned)], Order(folder, quick=True))
    assert (anew.revision, anew.threshold, anew.mm_per_px, anew.camera) == (3, 1, None, CAMERA)
    assert "scale of 0.05 mm per pixel is not kept" in anew.report.warnings[0]
    assert (anew.reference.min_size_px, anew.reference.areas[0].name) == (2, "label")
    assert in_frame(anew.reference.areas[0], anew.reference, samples[2].pixels) == pytest.approx(
        grown(LABEL, 20), abs=3
    )


def test_teaching_another_layout_says_what_must_be_set_again(marked, frames, tmp_path):
    folder = shutil.copytree(marked.folder, tmp_path / "copy")
    anew = teach_recipe(frames(sample_boards(5, good=1, bad=0, size=(256, 192))), Order(folder, quick=True))
    assert (anew.reference.areas, anew.mm_per_px, anew.camera) == ((), None, CAMERA)
    assert "areas and minimum size again" in anew.report.warnings[0]


def test_an_outline_drawn_on_the_first_look_limits_what_is_taught_and_inspected(samples, frames):
    boards = [Frame("dark", samples[5].pixels // 8), *frames(samples[:3])]
    look = first_look(boards)
    assert ([each.source for each in look.left_out], len(look.boards)) == (["dark"], 3)
    assert cv2.contourArea(np.float32(look.outline)) == pytest.approx(360 * 280, rel=0.05)

    markup = Markup(box_area((45, 45, 230, 285)).points, drawn_on=look.source)
    reference = teach(boards, quick=True, markup=markup).reference
    assert reference.golden.shape[1] < 220
    assert inspect(reference, labelled(samples[4].pixels, 1, (290, 110, 338, 158))).verdict is Verdict.OK
    assert inspect(reference, labelled(samples[4].pixels, 1)).verdict is Verdict.NG


@pytest.mark.parametrize(
    ("markup", "cause"),
    [
        (Markup(areas=(box_area((-9, -9, 999, 999)),)), "nothing to inspect"),
        (Markup(box_area((900, 900, 1200, 1200)).points), "outline takes in under"),
        (Markup(areas=(box_area(LABEL),), drawn_on="absent"), "absent, which was drawn on"),
        (Markup(((0, 0), (9, 9))), "corners"),
    ],
)
def test_senseless_drawings_are_refused(samples, frames, markup, cause):
    with pytest.raises(InspectorError, match=cause):
        teach(frames(samples[:1]), quick=True, markup=markup)


def test_codes_are_taught_where_most_boards_have_one(samples):
    code, stray = grown(LABEL, 6), (260, 200, 308, 248)
    boards = [Frame(str(n), labelled(sample.pixels, n), masked=(code,)) for n, sample in enumerate(samples[:5])]
    boards[1] = replace(boards[1], masked=())  # its code could not be read
    boards[4] = Frame("stray", labelled(boards[4].pixels, 7, stray), masked=(code, stray))
    taught = teach(boards, quick=True)
    assert ([each.source for each in taught.report.left_out], len(taught.reference.code_places)) == (["stray"], 1)
    board = labelled(samples[5].pixels, 9)
    assert inspect(taught.reference, board, (code,)).verdict is Verdict.OK
    assert inspect(taught.reference, labelled(board, 8, stray), (code, stray)).verdict is Verdict.NG


def test_a_given_model_is_calibrated_and_kept_and_nothing_is_trained(samples, frames):
    import onnx
    from onnx import numpy_helper

    graph = onnx.load_model_from_string(shipped_model("base"))
    weights = graph.graph.initializer[0]
    weights.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(weights) * 2, weights.name))
    model, stages = graph.SerializeToString(), set()
    taught = teach(frames(samples[:3]), model=model, progress=lambda stage, _: stages.add(stage))
    assert (taught.reference.model, taught.report.fine_tuned) == (model, False)
    assert not any("Training" in stage for stage in stages)
    assert not np.array_equal(taught.reference.tolerance, teach(frames(samples[:3]), quick=True).reference.tolerance)


@pytest.fixture
def files(samples, tmp_path):
    for number, sample in enumerate(samples[:3]):
        cv2.imwrite(str(tmp_path / f"{number}.png"), sample.pixels)
    return sorted(tmp_path.glob("*.png"))


def test_a_child_process_teaches_what_was_ordered(files):
    shares = []
    markup = Markup(areas=(box_area(LABEL),), drawn_on=str(files[1]))
    order = Order("기판", model=shipped_model("base"), markup=markup, camera=CAMERA, who="Shift A", why="new product")
    recipe = teach_in_child(files, order, lambda _, share: shares.append(share))
    assert (shares == sorted(shares), shares[-1], len(set(shares)) > 3) == (True, 1, True)
    assert (recipe.name, recipe.who, recipe.why, recipe.camera) == ("기판", "Shift A", "new product", CAMERA)
    assert (recipe.reference.areas[0].name, recipe.reference.model) == ("label", shipped_model("base"))


@pytest.mark.parametrize("at_share", [0, 1])
def test_a_cancelled_child_saves_nothing_and_leaves_no_thread(files, at_share):
    def cancel(_, share):
        if share >= at_share:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        teach_in_child(files[:1], Order("board", quick=True), cancel)
    assert list_recipes() == []
    assert "teaching" not in [thread.name for thread in threading.enumerate()]


def test_a_childs_refusal_reaches_the_caller(tmp_path):
    (tmp_path / "broken.png").touch()
    with pytest.raises(TeachError, match=r"broken\.png: the file is empty"):
        teach_in_child([tmp_path / "broken.png"], Order("board", quick=True))
