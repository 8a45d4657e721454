"""A model made by `train`, in the real window."""

import cv2
import numpy as np

import pcb_inspector
from tests.gui.conftest import themed, user, whole  # noqa: F401 (fixtures)


def test_the_window_judges_by_a_trained_model_and_shows_its_restoration(drawn_product, user, tmp_path):  # noqa: F811
    good, spotted, model = drawn_product
    recipe = pcb_inspector.teach(good, "with model", model=model, quick=True)
    assert recipe.reference.model == model.read_bytes()
    cv2.imwrite(str(tmp_path / "spotted.png"), spotted)
    (expected,) = pcb_inspector.inspect(spotted, recipe="with model")
    on_the_spot = [call for call in expected.calls if max(call.box[:2]) < 300 < min(call.box[2:])]
    assert on_the_spot, expected

    user.set_up(recipe.folder, tmp_path)
    user.step()
    assert (user.verdict(), user.desk.run.shown.inspection.calls) == ("NG", expected.calls)
    assert np.array_equal(whole(user.desk.viewer.pictures.restored), expected.pictures.restored)

    def red_on_the_screen():
        drawn = user.picture()
        return int(drawn[len(drawn) // 2, drawn.shape[1] // 2, 0])

    user.click_row(user.desk.verdict.calls, expected.calls.index(on_the_spot[0]))
    user.press("H")
    as_taken = red_on_the_screen()
    user.press("3")
    assert red_on_the_screen() < as_taken - 50
