"""The chooser and the live view by themselves, on pylon's emulator."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QFileDialog

from pcb_inspector.gui.camera.chooser import CameraChoice, CameraDialog
from pcb_inspector.gui.camera.live_view import LiveView
from pcb_inspector.inspection.values import CameraSettings
from pcb_inspector.sources.camera import basler, connection
from pcb_inspector.sources.camera.source import CameraSource
from pcb_inspector.sources.camera.values import Trigger
from tests.emulator import PATIENCE_S

STRIPES = np.tile(np.uint8([60, 60, 180, 180]), (96, 32))


@pytest.fixture
def wait(qtbot):
    return lambda condition: qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_S * 1000)


def click(widget, text):
    (button,) = (each for each in widget.findChildren(QAbstractButton) if each.isVisible() and each.text() == text)
    place = button.rect().center()
    place.setX(10)
    QTest.mouseClick(button, Qt.MouseButton.LeftButton, pos=place)


def enter(field, text):
    field.setFocus()
    field.selectAll()
    QTest.keyClicks(field, text)
    QTest.keyClick(field, Qt.Key.Key_Return)


def test_the_chooser_searches_only_when_asked_and_takes_an_added_driver(show, wait, emulator, viky, monkeypatch):
    monkeypatch.delenv("GENICAM_GENTL64_PATH")
    searched, devices = [], basler._devices
    monkeypatch.setattr(basler, "_devices", lambda transport: searched.append(transport) or devices(transport))
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(viky), ""))
    dialog = show(CameraDialog(None, None, []))
    chooser = dialog.chooser
    click(dialog, "Use this camera")
    click(dialog, "Add a driver")
    assert dialog.isVisible() and not searched
    click(dialog, "Search")
    wait(lambda: chooser.cameras)
    assert chooser.camera_id.text() == emulator.id
    QTest.keyClick(chooser.table, Qt.Key.Key_Down)
    assert not chooser.line.isEnabled()
    QTest.keyClick(chooser.trigger, Qt.Key.Key_End)
    enter(chooser.line, "Line3")
    assert dialog.choice == CameraChoice("genicam:viky:0", Trigger.HARDWARE, "Line3", (viky,))


def test_the_last_choice_needs_no_search(show):
    choice = CameraChoice("usb:40012345", Trigger.AUTO)
    dialog = show(CameraDialog(None, choice, []))
    click(dialog, "Use this camera")
    assert dialog.choice == choice


def test_with_no_camera_the_chooser_says_why_and_offers_a_folder(show, wait, emulator, tmp_path):
    emulator.plugged_in = False
    dialog = show(CameraDialog(None, None, [tmp_path / "<b>gone.cti"]))
    click(dialog, "Search")
    wait(lambda: dialog.chooser.message.title.text() == "No camera found")
    assert "<b>gone.cti" in dialog.chooser.problems.text()
    click(dialog, "Replay a folder instead")
    assert dialog.choice.camera_id is None


@pytest.fixture
def live(show, wait, emulator):
    emulator.serve([STRIPES])
    view = show(LiveView())
    assert view.message.title.text() == "No camera"
    with CameraSource(emulator.id, settings=CameraSettings(exposure_us=4000)) as view.camera:
        view.set_source(view.camera)
        wait(view.view.isVisible)
        yield view
        view.finish()


def first_pixel(live):
    return live._look and live._look.shown[0, 0].tolist()


def test_the_meters_and_the_ghost_follow_the_picture(live, emulator, wait):
    assert (live.meters.focus_figure.text(), live.meters.clipping.text()) == ("100 % of best", "No clipping")
    live.set_golden(np.full((96, 128, 3), 160, np.uint8))
    wait(lambda: first_pixel(live) == [100] * 3)
    click(live, "Ghost")
    wait(lambda: first_pixel(live) == [60] * 3)
    emulator.place(STRIPES // 2 + 60)
    wait(lambda: live.meters.focus_figure.text() == "50 % of best")
    emulator.place(np.vstack([np.full((24, 128), 255, np.uint8), STRIPES[24:]]))
    wait(lambda: live.meters.clipping.text() == "25 % overexposed")
    assert first_pixel(live) == [255, 0, 255]
    assert live.camera.state.triggers == 0


def test_exposure_and_gain_reach_the_camera_and_whoever_keeps_the_recipe(live, emulator, wait):
    kept = []
    live.settings_changed.connect(kept.append)
    assert live.panel.exposure.value() == 4 and not live.panel.ratios[0].isEnabled()
    enter(live.panel.exposure, "25")
    enter(live.panel.gain, "6")
    assert kept == [CameraSettings(25_000), CameraSettings(25_000, 6)] and live.settings() == kept[-1]
    wait(lambda: live.camera.state.controls.settings.gain_db > 5.9)
    assert emulator.driver.read("ExposureTime") == 25_000


def test_white_balance_is_typed_or_taken_from_a_grey_card(live, emulator, wait, monkeypatch):
    read = connection.read_controls  # the emulator has no white balance, so it is said to have one

    def with_balance(driver):
        controls = read(driver)
        return replace(controls, settings=replace(controls.settings, white_balance=(2, 1, 1)), white_balance=(0, 8))

    monkeypatch.setattr(connection, "read_controls", with_balance)
    live.camera.apply(CameraSettings())
    emulator.place(np.full((96, 128, 3), (50, 100, 200), np.uint8))
    wait(lambda: live.panel.balance.isEnabled() and first_pixel(live) == [50, 100, 200])
    enter(live.panel.ratios[2], "3")
    assert live.camera.settings.white_balance == (2, 1, 3)
    click(live, "Balance on a grey card")
    assert live.camera.settings.white_balance == pytest.approx((1, 1, 2))


def test_an_unplug_replaces_the_picture_with_words_until_the_camera_is_back(live, emulator, wait):
    emulator.unplug()
    wait(lambda: live.message.isVisible() and live.message.title.text() == "Camera fault")
    assert not live.panel.exposure.isEnabled()
    emulator.plug_in()
    wait(live.view.isVisible)
    assert live.panel.exposure.value() == 4
