"""Neither emulator has white balance or the older feature names, so here a table of features stands for a camera."""

import pytest

from pcb_inspector.inspection.values import CameraSettings
from pcb_inspector.sources.camera.features import apply_settings, choose_pixel_format, read_controls, set_trigger
from pcb_inspector.sources.camera.values import CameraError

SELECTORS = {"BalanceRatioAbs": "BalanceRatioSelector", "TriggerMode": "TriggerSelector"}


class OlderCamera:
    def __init__(self, **choices):
        self._choices = {
            "BalanceRatioSelector": ("Red", "Blue"),
            "TriggerSelector": ("AcquisitionStart", "FrameStart"),
            "TriggerSource": ("Software", "Line1"),
        } | choices
        self.values = {name: options[0] for name, options in self._choices.items()}
        self.values |= {"ExposureTimeAbs": 5000.0, "ExposureAuto": "Continuous", "BalanceWhiteAuto": "Continuous"}
        self.values |= {("BalanceRatioAbs", colour): 1.0 for colour in ("Red", "Blue")}
        self.values |= {("TriggerMode", "AcquisitionStart"): "On", ("TriggerMode", "FrameStart"): "Off"}

    def _key(self, name):
        return (name, self.values[SELECTORS[name]]) if name in SELECTORS else name

    def read(self, name):
        return self.values.get(self._key(name))

    def write(self, name, value):
        if writable := self._key(name) in self.values:
            self.values[self._key(name)] = value
        return writable

    def limits(self, name):
        return (35.0, 1e6) if name == "ExposureTimeAbs" else (0.0, 4.0)

    def choices(self, name):
        return self._choices.get(name, ())


def test_settings_are_written_and_read_back_with_the_automatics_off():
    camera, settings = OlderCamera(), CameraSettings(exposure_us=800, white_balance=(1.4, 1.0, 2.2))
    assert apply_settings(camera, settings) is None
    assert read_controls(camera).settings == settings
    assert camera.read("ExposureAuto") == camera.read("BalanceWhiteAuto") == "Off"


def test_no_setting_changes_nothing():
    camera = OlderCamera()
    assert apply_settings(camera, CameraSettings()) is None
    assert camera.values == OlderCamera().values


def test_a_trigger_left_on_by_another_program_is_switched_off():
    camera = OlderCamera()
    assert set_trigger(camera, "Line1")
    assert (camera.values["TriggerMode", "AcquisitionStart"], camera.values["TriggerMode", "FrameStart"]) == (
        "Off",
        "On",
    )


def test_an_unreadable_pixel_format_gives_way_to_one_in_colour_or_is_refused():
    camera = OlderCamera(PixelFormat=("YUV422Packed", "Mono8", "BayerBG8"))
    choose_pixel_format(camera)
    assert camera.read("PixelFormat") == "BayerBG8"
    with pytest.raises(CameraError, match="the camera sends Coord3D_C16"):
        choose_pixel_format(OlderCamera(PixelFormat=("Coord3D_C16",)))
