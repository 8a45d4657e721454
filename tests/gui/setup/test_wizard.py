import shutil
import subprocess

import cv2
import pytest

from pcb_inspector.inspection.values import Area
from pcb_inspector.store.recipes import list_recipes, load_recipe, recipes_folder, revise


@pytest.fixture
def children(monkeypatch):
    """Each process that is started."""
    started, start = [], subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda *args, **kw: (started.append(start(*args, **kw)), started[-1])[1])
    return started


def test_a_killed_teaching_is_explained_and_saves_nothing(engineer, user, product, children):
    engineer.give_boards("Relay", product.teach)
    engineer.go_to_teaching()
    user.click("Teach")
    user.wait(lambda: children)
    children[0].kill()
    user.wait(lambda: "ended unexpectedly" in engineer.notice())
    assert engineer.wizard.next.isEnabled() and not list(recipes_folder().glob("*"))


def test_bad_input_is_explained_and_cancel_saves_nothing(engineer, user, product, tmp_path, children):
    wizard = engineer.wizard
    boards = shutil.copytree(product.teach, tmp_path / "boards")
    (boards / "torn.png").write_bytes(b"")
    engineer.give_boards("A/B", boards)
    user.click("Next")
    assert "name" in engineer.notice() and wizard.boards.name.hasFocus()
    user.type("A&B", wizard.boards.name)
    engineer.go_to_teaching()
    user.click("Thorough: trains on these boards, for about a minute")  # so that it cannot finish first
    assert "Left out torn.png" in wizard.teach.plan.toPlainText()
    engineer.will_choose_file(boards / "torn.png")
    user.click("Choose a model file")
    user.wait(lambda: "Cannot use the model" in engineer.notice())
    assert user.clipped() == []

    user.click("Teach")
    user.wait(lambda: wizard.teach.progress.bar.value() > 0)  # the child is at work
    user.click("Cancel")
    user.wait(lambda: not wizard.teaching.busy)
    assert [child.returncode not in (None, 0) for child in children] == [True]
    assert wizard.teach.options.isVisible() and wizard.next.isEnabled()
    user.in_dialog(lambda: user.click("Leave the wizard"), lambda _: user.press("Esc"))
    assert wizard.isVisible()
    engineer.confirm("Leave the wizard", "Leave")
    assert engineer.setup.welcome.isVisible() and list_recipes() == []


def test_teaching_anew_from_the_camera_keeps_settings_areas_and_scale(engineer, user, recipe, product, emulator):
    wizard, boards = engineer.wizard, engineer.wizard.boards
    revise(load_recipe(recipe), areas=[Area(((100, 100), (160, 100), (160, 150)), name="Label")], mm_per_px=0.1)
    pictures = sorted(product.teach.iterdir())[:3]
    emulator.serve(pictures[:1])
    engineer.open(recipe)
    user.click("Teach anew")
    user.in_dialog(lambda: user.click("From the camera"), lambda d: engineer.enter(emulator.id, d.chooser.camera_id))
    source = boards.feed.source
    user.wait(boards.feed.live.view.isVisible)
    for count, picture in enumerate(pictures, 1):
        emulator.place(picture)
        user.click("Capture a board")
        user.wait(lambda count=count: len(boards.paths) == count)
    assert (cv2.imread(str(boards.paths[-1])) == cv2.imread(str(pictures[-1]))).all()
    assert user.clipped() == []

    engineer.go_to_teaching()
    user.wait(lambda: not source.state.connected)  # the station may have it again
    user.click("Teach")
    user.wait(lambda: wizard.recipe or engineer.notice())
    taught = load_recipe(recipe)
    assert taught.revision == 3, engineer.notice()
    assert taught.camera.gain_db == 0 and taught.camera.exposure_us is not None
    assert [area.name for area in taught.reference.areas] == ["Label"] and taught.mm_per_px == 0.1
    user.click("Finish")
    user.wait(lambda: engineer.draft.saved.revision == 3)


def test_the_camera_page_changes_the_recipes_settings(engineer, user, recipe, product, emulator):
    feed = engineer.pages.camera.feed
    emulator.serve([product.golden])
    engineer.open(recipe)
    engineer.tab("Camera")
    user.in_dialog(lambda: user.click("Choose a camera"), lambda d: engineer.enter(emulator.id, d.chooser.camera_id))
    user.wait(feed.live.view.isVisible)
    engineer.enter("12", feed.live.panel.gain)
    user.wait(lambda: feed.source.state.controls.settings.gain_db > 11)
    engineer.confirm("Discard", "Discard")
    user.wait(lambda: feed.source.state.controls.settings.gain_db == 0 == feed.live.panel.gain.value())
    engineer.enter("6", feed.live.panel.gain)
    assert user.clipped() == []
    engineer.save("")
    assert load_recipe(recipe).camera.gain_db == pytest.approx(6, abs=0.1)
    source = feed.source
    user.go("inspect")
    user.wait(lambda: not source.state.connected)


def test_drawings_stay_only_with_their_picture_and_a_taken_name_is_asked_about(engineer, user, product, pen_on):
    wizard, editor = engineer.wizard, engineer.wizard.editor
    shutil.copytree(product.recipe, recipes_folder() / "Relay")

    def go_on_without(source):
        user.press("Alt+Left", "Alt+Left")
        user.click_row(wizard.boards.table, list(map(str, wizard.boards.paths)).index(source))
        user.press("Del")
        user.click("Next")
        user.wait(lambda: wizard.steps.currentIndex() == 1)
        user.click("Next")

    engineer.give_boards("Relay", product.teach)
    engineer.go_to_teaching()
    user.in_dialog(lambda: user.click("Teach"), lambda _: user.press("Return"))
    assert not wizard.teaching.busy
    user.press("Alt+Left", "Alt+Left", "R")
    pen_on(editor.canvas.canvas, editor.canvas.plane).drag((100, 100), (200, 200))
    drawn_on = wizard.look.source
    go_on_without(next(source for source in wizard.look.boards if source != drawn_on))
    assert wizard.look.source == drawn_on and len(editor.marks.areas) == 1
    go_on_without(drawn_on)
    assert len(wizard.look.boards) == 2 and editor.marks.areas == ()
