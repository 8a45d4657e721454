"""The slider previews; only Apply changes anything."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit

from pcb_inspector.inspection.chain import Inspector
from pcb_inspector.inspection.values import HIGHEST_THRESHOLD, LOWEST_THRESHOLD
from pcb_inspector.store.pin import set_pin
from pcb_inspector.store.recipes import load_recipe, revise


def test_the_slider_previews_without_the_network_and_changes_no_record(on_ng, recipe, monkeypatch):
    desk, inspected = on_ng.desk, []
    recorded, records, picture = desk.run.shown.inspection, on_ng.records(), on_ng.picture()
    monkeypatch.setattr(Inspector, "inspect", lambda *arguments: inspected.append(arguments))
    desk.threshold.slider.setFocus()
    for key, threshold in (("Home", LOWEST_THRESHOLD), ("End", HIGHEST_THRESHOLD)):
        on_ng.press(key)
        expected = recorded.at_threshold(threshold)
        assert f"PREVIEW at {threshold:.2f}: {expected.verdict}" in desk.verdict.preview.text()
        assert len(on_ng.rows(desk.verdict.calls)) == len(expected.calls)
        assert (on_ng.picture() != picture).any()
        assert on_ng.verdict() == "NG"
    on_ng.click("Revert")
    assert not desk.verdict.preview.isVisible()
    assert (on_ng.picture() == picture).all()
    on_ng.window.close()  # so that any order left with the worker has been obeyed
    assert (inspected, on_ng.records(), load_recipe(recipe).revision) == ([], records, 1)


def test_the_preview_follows_a_drag_before_the_button_is_released(on_ng):
    slider = on_ng.desk.threshold.slider
    handle = QPoint(round(8 + (slider.width() - 16) * slider.value() / slider.maximum()), slider.height() // 2)
    QTest.mousePress(slider, Qt.MouseButton.LeftButton, pos=handle)
    QTest.mouseMove(slider, handle + QPoint(60, 0))
    assert on_ng.desk.verdict.preview.isVisible()
    assert on_ng.desk.threshold.number.value() > 1.2
    QTest.mouseRelease(slider, Qt.MouseButton.LeftButton)


def test_the_slider_has_every_hundredth_near_one(on_ng):
    on_ng.desk.threshold.slider.setFocus()
    on_ng.press("Right")
    assert on_ng.desk.threshold.number.value() == 1.01
    on_ng.press("Left")
    assert not on_ng.desk.threshold.apply.isEnabled()


def test_boards_are_judged_at_the_running_threshold_during_a_preview(on_ng):
    on_ng.type_threshold(HIGHEST_THRESHOLD)
    on_ng.run_to_the_end()
    assert [(record["threshold"], record["verdict"]) for record in on_ng.records()] == [(1, "NG"), (1, "OK"), (1, "NG")]
    assert on_ng.desk.verdict.preview.isVisible()


def test_apply_makes_a_revision_that_later_boards_use(on_ng, recipe):
    on_ng.type_threshold(1.25)
    on_ng.click("Apply")
    on_ng.wait(lambda: "revision 2" in on_ng.window.status_line.text())
    assert load_recipe(recipe).threshold == 1.25
    assert "threshold 1.00" in on_ng.desk.verdict.banner.detail.text()
    assert not on_ng.desk.threshold.apply.isEnabled()
    on_ng.step()
    assert [(record["revision"], record["threshold"]) for record in on_ng.records()] == [(1, 1), (2, 1.25)]
    assert not on_ng.desk.verdict.preview.isVisible()


def test_apply_needs_the_pin(on_ng, recipe):
    def unlock(dialog):
        on_ng.type("2468", dialog.findChild(QLineEdit))
        on_ng.click("Unlock")

    set_pin("2468")
    on_ng.type_threshold(1.25)
    on_ng.in_dialog(lambda: on_ng.click("Apply"), lambda dialog: dialog.reject())
    on_ng.step()
    assert (on_ng.records()[-1]["threshold"], load_recipe(recipe).revision) == (1, 1)
    on_ng.in_dialog(lambda: on_ng.click("Apply"), unlock)
    on_ng.wait(lambda: "revision 2" in on_ng.window.status_line.text())


def test_a_refused_apply_gives_way_to_the_revision_that_was_saved_meanwhile(on_ng, recipe):
    revise(load_recipe(recipe), threshold=0.5)
    on_ng.press("]", "Ctrl+S")
    on_ng.wait(on_ng.desk.fault.isVisible)
    assert "has changed" in on_ng.desk.fault.text()
    on_ng.step()
    assert on_ng.records()[-1]["threshold"] == 0.5


def test_a_preview_does_not_carry_over_to_another_recipe(on_ng, product, lot):
    on_ng.press("]")
    on_ng.set_up(product.recipe, lot("NG", name="other"))
    on_ng.step()
    assert on_ng.desk.threshold.number.value() == 1
    assert not on_ng.desk.verdict.preview.isVisible()
