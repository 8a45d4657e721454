"""The window on a live source: pylon's emulator, a watched folder, a PLC and an MES."""

import shutil
import threading

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication, QToolButton

from harness.loopback import is_listening
from pcb_inspector.gui.inspect import run
from pcb_inspector.gui.setup.forms import FormDialog
from pcb_inspector.gui.setup.pin import unlocked
from pcb_inspector.inspection.values import CameraSettings
from pcb_inspector.sources.camera import basler, source
from pcb_inspector.station import Station
from pcb_inspector.store.pin import set_pin
from pcb_inspector.store.recipes import load_recipe, recipes_folder, revise
from pcb_inspector.store.settings import save_settings, settings_from
from tests.line.conftest import mosquitto, plc  # noqa: F401 (fixtures)


def start_on(user, recipe, emulator):
    user.use_camera(recipe, emulator.id)
    user.scan("Shift A")
    user.scan("L-1")
    user.wait(lambda: user.desk.status.camera)


def test_the_emulator_runs_a_lot_through_the_window(user, recipe, lot, emulator):
    emulator.serve(sorted(lot("OK", "NG", "OK").iterdir()), "BayerRG8")
    revise(load_recipe(recipe), threshold=1.5)
    start_on(user, recipe, emulator)
    desk = user.desk
    assert (desk.controls.badge.text(), desk.lights.source.text.text()) == ("PRODUCTION", "Camera: ready")

    user.scan("SN-1")
    user.scan("SN-2")
    user.wait_for_boards(2)
    assert user.verdict() == "NG"
    user.press("Space")  # a pedal
    user.wait_for_boards(3)
    assert user.verdict() == "OK"

    emulator.unplug()
    user.wait(desk.fault.isVisible)
    assert "Camera fault" in desk.fault.text()
    assert desk.lights.source.text.text() == "Camera: not connected"
    assert user.lit() is None
    assert user.clipped() == []
    user.press("F7")
    user.wait_for_boards(4)
    emulator.plug_in()
    user.wait(lambda: not desk.fault.isVisible())

    user.type_threshold(1.6)
    user.click("Apply")
    user.wait(lambda: "revision 3" in user.window.status_line.text())
    user.scan("SN-3")
    user.wait_for_boards(5)
    assert desk.status.camera.state.triggers == 5
    user.press("F6")
    user.wait(lambda: not desk.status.running)
    assert [(each["serial"], each["verdict"], each["revision"]) for each in user.records()] == [
        ("SN-1", "OK", 2),
        ("SN-2", "NG", 2),
        (None, "OK", 2),
        (None, "ERROR", 2),
        ("SN-3", "OK", 3),
    ]
    assert {(each["mode"], each["lot"], each["operator"]) for each in user.records()} == {
        ("production", "L-1", "Shift A")
    }

    user.restart()
    user.wait(lambda: user.desk.status.ready and user.desk.run.to_verify == 1)
    assert (user.counts(), user.desk.status.running) == ({"OK": 3, "NG": 1, "ERROR": 1}, False)
    user.scan("L-1")
    user.wait(lambda: user.desk.status.camera)
    user.in_dialog(lambda: user.press("Ctrl+Q"), lambda _: user.press("Return"))
    assert user.window.isVisible()

    # The next morning, the same camera and recipe wait for a name and a lot.
    user.in_dialog(lambda: user.press("Ctrl+E"), lambda _: user.click("End the lot"))
    user.restart()
    user.wait(lambda: user.desk.status.ready and user.desk.card.operator.hasFocus())
    assert (user.desk.status.origin.place, user.desk.status.lot) == (emulator.id, None)


def test_a_scan_during_a_dialog_or_a_menu_reaches_the_line_or_is_shown_as_lost(user, recipe, lot, emulator):
    emulator.serve(sorted(lot("NG", "OK", "OK").iterdir()))
    start_on(user, recipe, emulator)
    desk = user.desk
    assert QApplication.testAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)

    def scan_twice_and_cancel(dialog):
        for count, serial in enumerate(("YQ 1", "YQ 2"), start=1):
            user.scan(serial)
            user.wait_for_boards(count)
        assert dialog.isVisible()
        assert [board.name for board in desk.run.unseen] == ["YQ 1"]  # the dialog may have covered it
        user.press("Space")

    user.in_dialog(lambda: user.press("Ctrl+Q"), scan_twice_and_cancel)
    menu = user.window.menuBar().actions()[0].menu()
    menu.popup(QPoint())
    user.scan("SN-3")
    user.wait_for_boards(3)
    menu.close()
    user.activate(user.window)
    assert [each["serial"] for each in user.records()] == ["YQ 1", "YQ 2", "SN-3"]

    form = FormDialog(user.window, "Rename", "", "Rename")
    form.add_field("Name")

    def scan_into_the_field(dialog):
        user.scan("SN-4")
        assert dialog.isVisible() and "SN-4 went into a field" in desk.card.hint.text()
        user.press("Return")

    user.in_dialog(lambda: form.ask(lambda: None), scan_into_the_field)
    set_pin("4711")
    user.in_dialog(lambda: unlocked(user.window), lambda _: user.scan("4711"))
    assert "A scan went into a field" in desk.card.hint.text()
    desk.threshold.number.setFocus()
    user.scan("SN-5")
    assert "SN-5 went into a field" in desk.card.hint.text()
    assert desk.status.camera.state.triggers == 3


def test_camera_settings_come_from_the_recipe_and_change_only_when_saved(user, recipe, product, emulator):
    emulator.serve([product.golden])
    revise(load_recipe(recipe), camera=CameraSettings(exposure_us=4000))
    start_on(user, recipe, emulator)
    camera, live = user.desk.status.camera, user.desk.camera.live

    def exposure_us():
        return camera.state.controls.settings.exposure_us

    user.press("L")
    user.wait(live.view.isVisible)
    assert (exposure_us(), live.panel.isVisible()) == (4000, False)
    for ending, kept_us in (("Discard", 4000), ("Save to the recipe", 6000)):
        user.click("Adjust the camera…")
        assert user.clipped() == []
        live.panel.exposure_edited.emit(6000)
        user.wait(lambda: exposure_us() == 6000)
        user.click(ending)
        user.wait(lambda kept_us=kept_us: exposure_us() == user.desk.status.recipe.camera.exposure_us == kept_us)
    assert (load_recipe(recipe).revision, load_recipe(recipe).who) == (3, "Shift A")


def test_a_missing_camera_is_named_and_replay_is_only_offered(user, recipe, emulator):
    emulator.plugged_in = False
    user.use_camera(recipe, emulator.id)
    user.press("F5")
    assert "Enter your name" in user.desk.card.hint.text()
    user.open_lot()
    user.wait(user.desk.fault.isVisible)
    assert "0815-0000" in user.desk.fault.text()
    assert (user.desk.status.running, user.desk.controls.badge.text()) == (False, "PRODUCTION")
    buttons = user.desk.viewer.message.findChildren(QToolButton)
    assert "Replay a folder" in [button.text() for button in buttons if button.isVisible()]


def test_stop_does_not_wait_for_a_camera_that_does_not_answer(user, recipe, emulator, monkeypatch):
    asked, answered = threading.Event(), threading.Event()
    monkeypatch.setattr(basler, "_devices", lambda _: (asked.set(), answered.wait(), [])[-1])
    monkeypatch.setattr(source, "CONNECT_S", 3600)
    monkeypatch.setattr(source, "CLOSE_S", 0.1)
    before = set(threading.enumerate())
    try:
        user.use_camera(recipe, emulator.id)
        user.open_lot()
        user.wait(lambda: asked.is_set() and user.desk.status.running)
        user.press("Esc")
        user.wait(lambda: not user.desk.status.running)
        assert not user.desk.fault.isVisible()
    finally:
        answered.set()
    user.wait(lambda: not [each for each in set(threading.enumerate()) - before if "camera" in each.name])


def test_a_camera_that_cannot_take_a_setting_says_so(user, recipe, product, emulator):
    emulator.serve([product.golden])
    revise(load_recipe(recipe), camera=CameraSettings(white_balance=(1.2, 1, 1.4)))
    start_on(user, recipe, emulator)
    user.wait(user.desk.fault.isVisible)
    assert user.desk.fault.text() == f"Camera: {user.desk.status.camera.state.warning}"


def test_a_watched_folder_takes_each_file_once_and_a_new_revision_reaches_it(user, recipe, lot):
    boards, watched = sorted(lot("OK", "NG").iterdir()), lot(name="watched")
    user.choose("Ctrl+Shift+O", recipe)
    user.choose("Ctrl+Shift+W", watched)
    user.wait(lambda: user.desk.status.ready)
    user.open_lot()
    user.wait(lambda: user.desk.status.production)
    user.scan("SN-1")
    assert "SN-1" in user.desk.card.serial.placeholderText()
    shutil.copy(boards[0], watched)
    user.wait_for_boards(1)

    user.restart()
    user.wait(lambda: user.desk.status.ready)
    user.press("F5")
    user.wait(lambda: user.desk.status.production)
    revise(load_recipe(recipe), threshold=1.1)
    user.go("setup").recipe_changed.emit(recipe)
    user.wait(lambda: user.desk.status.recipe.revision == 2)
    shutil.copy(boards[1], watched)
    user.wait_for_boards(2)
    assert [(each["serial"], each["verdict"], each["threshold"]) for each in user.records()] == [
        ("SN-1", "OK", 1),
        (None, "NG", 1.1),
    ]


def test_the_plc_and_the_mes_get_what_the_window_shows(user, recipe, lot, emulator, plc, mosquitto):  # noqa: F811
    save_settings(settings_from({"plc": plc.settings, "mes": mosquitto.settings}))
    emulator.serve(sorted(lot("OK", "NG", "OK").iterdir()))
    start_on(user, recipe, emulator)
    lights = user.desk.lights
    assert lights.plc.isVisible() and lights.plc.text.text() == "PLC: not connected"
    mosquitto.start()
    with mosquitto.mes_listening():
        plc.connect()
        answers = []
        for number in (1, 2):
            user.scan(f"SN-{number}")
            assert user.desk.status.camera.state.triggers == number - 1  # with a PLC, a scan only names the board
            answers.append(plc.cycle(number))
            user.wait_for_boards(number)
            assert user.lit() == answers[-1].verdict
        user.answer(*"X" * len(user.desk.run.shown.inspection.calls))
        user.wait(lambda: (lights.plc.text.text(), lights.mes.text.text()) == ("PLC: ready", "MES: ready"))
        user.wait(lambda: mosquitto.first_arrivals() == [1, 2])
    sent = {(each["serial"], each["verdict"], each["lot"], each["operator"]) for each in mosquitto.received}
    assert sent == {("SN-1", "OK", "L-1", "Shift A"), ("SN-2", "NG", "L-1", "Shift A")}

    mosquitto.stop()
    answers.append(plc.cycle(3))
    user.wait(lambda: lights.mes.text.text() == "MES: not connected, 1 waiting")
    emulator.unplug()
    user.wait(user.desk.fault.isVisible)
    plc.write(4)
    answers.append(plc.await_answer(4))
    plc.write(0)
    user.wait_for_boards(4)
    assert [(each.record_id, each.verdict) for each in answers] == [(1, "OK"), (2, "NG"), (3, "OK"), (4, "ERROR")]
    assert user.counts() == {"OK": 2, "NG": 1, "ERROR": 1}

    user.window.close()  # in production, with the PLC connected and records waiting
    assert not is_listening(plc.port)


@pytest.mark.parametrize("event", ["stop", "fault", "scan cut short", "number field", "other workspace"])
def test_an_ok_goes_dark_when_a_board_could_pass_uninspected(user, recipe, product, emulator, event):
    emulator.serve([product.golden])
    start_on(user, recipe, emulator)
    desk = user.desk
    user.press("Space")
    user.wait(lambda: user.lit() == "OK")
    if event == "stop":
        user.press("F6")
        user.wait(lambda: not desk.status.running)
    elif event == "fault":
        emulator.unplug()
        user.wait(desk.fault.isVisible)
        emulator.plug_in()
        user.wait(lambda: not desk.fault.isVisible())
    elif event == "scan cut short":
        user.type("SN-2")
        user.wait(desk.card.hint.isVisible)
    elif event == "number field":
        desk.threshold.number.setFocus()
    else:
        user.press("Ctrl+4", "Ctrl+1")
    assert (user.verdict(), user.lit()) == ("OK", None)


def test_a_scan_in_another_workspace_reaches_the_line_or_is_shown_as_lost(user, recipe, lot, emulator):
    emulator.serve(sorted(lot("NG", "OK").iterdir()))
    start_on(user, recipe, emulator)
    review = user.go("review")
    review.open([lot("OK", name="returns")], recipe)
    user.wait(lambda: review.review.boards and not review.review.waiting)
    user.scan("GBU-1")
    user.wait_for_boards(1)
    assert review.gallery.hasFocus() and not review.labeller.can_undo
    user.press("G")  # a person's key still acts
    user.wait(lambda: review.tally.labelled.text() == "1 of 1")
    user.type("BU")
    user.wait(lambda: user.window.lost_scan.isVisible() and "BU was ignored" in user.window.lost_scan.text())

    user.go("setup")
    user.scan("SN-2")
    user.wait_for_boards(2)
    assert [board.name for board in user.desk.run.unseen] == ["GBU-1"]  # the scan is no sign that it was seen

    records = user.go("records")
    user.scan("GBU-1")  # in the search field
    assert user.window.lost_scan.isVisible() and "GBU-1 went into a field" in user.window.lost_scan.text()
    user.wait(lambda: records.page.facts.name.text() == "GBU-1")
    user.press("F2")
    user.type("Shift B")
    user.press("Esc")
    assert records.page.verifier.real.isEnabled()
    user.scan("RX-3")
    user.wait_for_boards(3)
    production = [(each["serial"], each["verified_by"]) for each in user.records() if each["lot"]]
    assert production == [("GBU-1", None), ("SN-2", None), ("RX-3", None)]
    next(each for each in records.findChildren(QToolButton) if each.text() == "Charts").setFocus()
    user.press("Space")
    assert records.charts.isVisible()


def test_what_was_tried_on_another_products_board_changes_no_recipe(user, recipe, product, emulator):
    other = shutil.copytree(product.recipe, recipes_folder() / "relay")
    save_settings(settings_from({"codes": {"recipes": "RL-* -> relay"}}))
    emulator.serve([product.golden])
    start_on(user, recipe, emulator)
    desk = user.desk

    def refused():
        return desk.card.hint.isVisible() and "a board of relay" in desk.card.hint.text()

    user.scan("RL-1")
    user.wait_for_boards(1)
    user.type_threshold(3)
    user.click("Apply")
    assert refused()
    user.press("L")
    user.click("Adjust the camera…")
    desk.camera.live.panel.exposure_edited.emit(6000)
    user.click("Save to the recipe")
    assert refused() and desk.status.camera.settings.exposure_us != 6000
    user.press("L")
    user.scan("SN-2")
    user.wait_for_boards(2)
    user.click("Apply")  # the trial is still the other product's
    assert refused()
    user.type_threshold(1.25)
    user.click("Apply")
    user.wait(lambda: desk.status.recipe.threshold == 1.25)
    assert (load_recipe(recipe).revision, load_recipe(other).revision) == (2, 1)


def test_a_small_screen_keeps_verdict_counts_and_answers_in_view(user, recipe, lot, emulator):
    small = (960, 490)  # 1920 x 1080 at 200 %, less the title bar and the task bar
    emulator.serve(sorted(lot("NG").iterdir()))
    user.choose("Ctrl+Shift+O", recipe)
    user.wait(lambda: user.desk.status.recipe and not user.clipped(small))
    start_on(user, recipe, emulator)
    desk = user.desk
    user.press("Space")
    user.wait_for_boards(1)
    user.wait(lambda: not user.clipped(small))
    user.press("Space", "Space")
    user.wait(desk.alarm.isVisible)
    answers = [each for each in desk.verifier.findChildren(QToolButton) if each.property("role") == "large"]
    parts = (desk.verdict.banner, *desk.counts.figures.values(), *answers)
    user.clipped(small)
    assert [part for part in parts if part.visibleRegion().boundingRect() != part.rect()] == []


def test_an_ok_is_dark_while_a_later_trigger_awaits_its_verdict(user, recipe, product, emulator, monkeypatch):
    turns, inspect = threading.Semaphore(0), Station.inspect
    monkeypatch.setattr(Station, "inspect", lambda *arguments: turns.acquire() and inspect(*arguments))
    emulator.serve([product.golden])
    start_on(user, recipe, emulator)
    try:
        for _ in range(2):
            user.desk.status.production.trigger()  # as the line does, unknown to the window
        for count, lit in ((1, None), (2, "OK")):
            turns.release()
            user.wait_for_boards(count)
            assert user.lit() == lit
        user.desk.status.production.trigger()
        user.wait(lambda: user.lit() is None)
    finally:
        turns.release(3)


def test_keys_that_come_as_an_ng_appears_neither_answer_nor_dismiss_it(user, recipe, lot, emulator, monkeypatch):
    monkeypatch.setattr(run, "REACTION_S", 3600)
    emulator.serve(sorted(lot("NG", "OK").iterdir()))
    start_on(user, recipe, emulator)
    user.scan("SN-1")
    user.wait_for_boards(1)
    user.answer("X", "K", "1")
    user.scan("SN-2")
    user.wait_for_boards(2)
    assert (user.desk.run.shown.name, user.lit(), user.records()[0]["verified_by"]) == ("SN-1", "NG", None)


def test_the_live_view_answers_no_call_and_the_pin_opens_it_for_one_visit(user, recipe, product, emulator):
    emulator.serve([min(product.bad.iterdir())])
    revise(load_recipe(recipe), camera=CameraSettings(exposure_us=4000))
    start_on(user, recipe, emulator)
    desk = user.desk
    user.press("Space")
    user.wait_for_boards(1)
    user.press("M", "Esc")  # which cancels the marking, and must not stop the line
    user.answer("L", "X", "]")
    assert (user.records()[0]["verified_by"], desk.threshold.trial, desk.status.running) == (None, None, True)

    set_pin("4711")
    user.in_dialog(lambda: user.click("Adjust the camera…"), lambda _: user.click("Cancel"))
    assert not desk.camera.live.panel.isVisible()
    user.in_dialog(lambda: user.click("Adjust the camera…"), lambda _: user.scan("4711"))
    desk.camera.live.panel.exposure_edited.emit(6000)
    assert desk.status.camera.settings.exposure_us == 6000
    user.go("records")
    user.go("inspect")
    assert (desk.camera.live.panel.isVisible(), desk.status.camera.settings.exposure_us) == (False, 4000)
