"""Setting a camera up, by GenICam's standard feature names. Older network cameras end some of them in "Abs"."""

from pcb_inspector.inspection.values import CameraSettings
from pcb_inspector.sources.camera.driver import Features
from pcb_inspector.sources.camera.pixels import is_supported
from pcb_inspector.sources.camera.values import CameraError, Controls

_COLOURS = ("Red", "Green", "Blue")
_PICTURE_TRIGGERS = ("FrameStart", "ExposureStart")
_OUTER_TRIGGERS = ("AcquisitionStart", "FrameBurstStart")  # left on by another program, they would block every picture


def choose_pixel_format(camera: Features) -> None:
    """Keeps the camera's own format if it can be read, or else takes another, in colour if there is one."""
    if is_supported(own := camera.read("PixelFormat")):
        return
    readable = sorted(filter(is_supported, camera.choices("PixelFormat")), key=lambda name: name.startswith("Mono"))
    if not readable or not camera.write("PixelFormat", readable[0]):
        raise CameraError(f"the camera sends {own}; it must be set to a mono, Bayer, RGB or BGR format")


def set_trigger(camera: Features, source: str) -> bool:
    """Has the camera take one picture for each pulse from `source`. False when it cannot: it then runs freely."""
    camera.write("AcquisitionMode", "Continuous")
    selectors = camera.choices("TriggerSelector")
    ours = [selector for selector in _PICTURE_TRIGGERS if selector in selectors]
    for selector in (*(outer for outer in _OUTER_TRIGGERS if outer in selectors), *reversed(ours)):
        camera.write("TriggerSelector", selector)  # ends on the best of ours
        camera.write("TriggerMode", "Off")
    if not ours or source not in camera.choices("TriggerSource"):
        return False
    camera.write("TriggerSource", source)
    return camera.read("TriggerSource") == source and camera.write("TriggerMode", "On")


def apply_settings(camera: Features, settings: CameraSettings) -> str | None:
    """Says what the camera could not take as it was asked."""
    refusals = []
    if settings.exposure_us is not None:
        camera.write("ExposureAuto", "Off")
        refusals.append(_set_number(camera, "ExposureTime", settings.exposure_us, "exposure"))
    if settings.gain_db is not None:
        camera.write("GainAuto", "Off")
        refusals.append(_set_number(camera, "Gain", settings.gain_db, "gain"))
    if settings.white_balance is not None:
        camera.write("BalanceWhiteAuto", "Off")
        if not (colours := _adjustable_colours(camera)):
            refusals.append("the camera's white balance cannot be set")
        for colour in colours:
            camera.write("BalanceRatioSelector", colour)
            ratio = settings.white_balance[_COLOURS.index(colour)]
            refusals.append(_set_number(camera, "BalanceRatio", ratio, f"white balance for {colour.lower()}"))
    return "; ".join(filter(None, refusals)) or None


def read_controls(camera: Features) -> Controls:
    exposure_us, exposure_limits = _read_number(camera, "ExposureTime")
    gain_db, gain_limits = _read_number(camera, "Gain")
    ratios, ratio_limits = dict.fromkeys(_COLOURS, 1.0), None  # many cameras hold green at 1
    for colour in _adjustable_colours(camera):
        camera.write("BalanceRatioSelector", colour)
        ratio, ratio_limits = _read_number(camera, "BalanceRatio")
        ratios[colour] = 1.0 if ratio is None else ratio
    white_balance = (ratios["Red"], ratios["Green"], ratios["Blue"]) if ratio_limits else None
    return Controls(CameraSettings(exposure_us, gain_db, white_balance), exposure_limits, gain_limits, ratio_limits)


def _adjustable_colours(camera: Features) -> list[str]:
    return [colour for colour in _COLOURS if colour in camera.choices("BalanceRatioSelector")]


def _own_name(camera: Features, name: str) -> str | None:
    return next((own for own in (name, f"{name}Abs") if camera.read(own) is not None), None)


def _read_number(camera: Features, name: str) -> tuple[float | None, tuple[float, float] | None]:
    own = _own_name(camera, name)
    return (float(camera.read(own)), camera.limits(own)) if own else (None, None)


def _set_number(camera: Features, name: str, wanted: float, words: str) -> str | None:
    if own := _own_name(camera, name):
        least, most = camera.limits(own)
        nearest = min(max(wanted, least), most)
        if camera.write(own, type(least)(nearest)):  # on some cameras it is a whole number
            return None if nearest == wanted else f"the camera's {words} is {nearest:g}, as it cannot be {wanted:g}"
    return f"the camera's {words} cannot be set"
