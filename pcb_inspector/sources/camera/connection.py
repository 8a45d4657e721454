"""One camera, from being opened until it is closed or lost: the rules that keep a picture with its trigger."""

import time
from collections.abc import Callable
from dataclasses import replace

from pcb_inspector.inspection.values import CameraSettings
from pcb_inspector.sources.camera.driver import Driver, Grab
from pcb_inspector.sources.camera.features import apply_settings, choose_pixel_format, read_controls, set_trigger
from pcb_inspector.sources.camera.values import CameraError

TRANSFER_S = 3.0  # the longest that a picture may take to arrive, on top of its exposure
SLICE_S = 0.05  # no wait is longer, so that a stop or an unplug is noticed
_NUMBERS = 65535  # GigE counts its pictures from 1 to this, and then starts again
_MOST_LOST = 1000  # a longer jump means that the camera has begun to count afresh


class Connection:
    """With a `line`, the camera is triggered by that input and is listened to. Without, pictures are taken."""

    def __init__(self, driver: Driver, line: str | None, settings: CameraSettings) -> None:
        self._driver = driver
        self._last_number: int | None = None
        choose_pixel_format(driver)
        self._triggered = set_trigger(driver, line or "Software")
        if line and not self._triggered:
            inputs = ", ".join(name for name in driver.choices("TriggerSource") if name.startswith("Line"))
            raise CameraError(f"the camera {driver.info.id} has no trigger input {line}; it has {inputs or 'none'}")
        self.settings, self._own = CameraSettings(), read_controls(driver).settings
        self.apply(settings)
        if self._triggered:
            driver.start()

    def apply(self, settings: CameraSettings) -> None:
        """What was asked for before, and is no longer, goes back to the value that the camera came with."""
        dropped = (
            name for name, was in vars(self.settings).items() if was is not None and vars(settings)[name] is None
        )
        own = {name: vars(self._own)[name] for name in dropped}
        self.warning = apply_settings(self._driver, replace(settings, **own))
        self.settings = settings
        self.controls = read_controls(self._driver)

    @property
    def patience_s(self) -> float:
        return TRANSFER_S + (self.controls.settings.exposure_us or 0) / 1e6

    def check(self) -> None:
        if not self._driver.is_present():
            raise CameraError("it was unplugged or lost power")

    def take(self, still_wanted: Callable[[], bool]) -> Grab:
        """A picture whose exposure began after this call. Only one is ever under way."""
        self.check()
        if not self._triggered:  # whatever a free-running camera holds is old, so it runs for this picture alone
            self._driver.start()
        else:
            if self._driver.fetch(0) is not None:
                self._restart()
            self._driver.fire()
        deadline, grab = time.monotonic() + self.patience_s, None
        while grab is None and still_wanted() and time.monotonic() < deadline:
            grab = self._fetch()
        if not self._triggered:
            self._driver.stop()
        elif grab is None:  # should it come late, it would pass for the next trigger's
            self._restart()
        return grab or Grab(None, "it did not arrive in time")

    def listen(self) -> tuple[int, Grab | None]:
        """How many pictures were lost since the last one, and the next, if the line has triggered one."""
        grab = self._fetch()
        if grab is None:
            return 0, None
        last, self._last_number = self._last_number, grab.number
        if last is None:
            return 0, grab
        if grab.number is None:
            self._last_number = last + 1
            return 0, grab
        lost = (grab.number - last - 1) % _NUMBERS
        return (lost if lost <= _MOST_LOST else 0), grab

    def _fetch(self) -> Grab | None:
        grab = self._driver.fetch(SLICE_S)
        self.check()  # what came from a camera as it vanished is not to be trusted
        return grab

    def _restart(self) -> None:
        self._driver.stop()
        self._driver.start()
