"""Which board a frame shows, and of which product, by the codes on it and what was scanned."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from pcb_inspector.inspection.values import Frame, Image, Reference
from pcb_inspector.line.codes import Code, read_codes
from pcb_inspector.store.setting_values import CodeSettings


def codes_in(pixels: Image | None, settings: CodeSettings) -> list[Code]:
    return read_codes(pixels) if settings.enabled and pixels is not None else []


def identified(frames: Iterable[Frame], settings: CodeSettings) -> Iterator[Frame]:
    return (with_codes(frame, codes_in(frame.pixels, settings), settings) for frame in frames)


def code_settings_for(reference: Reference, settings: CodeSettings) -> CodeSettings:
    """A recipe that was taught with codes has them read on any station, or each would be called a defect."""
    return settings.model_copy(update={"enabled": True}) if reference.code_places else settings


def with_taught_codes(frame: Frame, reference: Reference) -> Frame:
    """For judging away from a station, where only the codes' masks matter."""
    return next(identified([frame], code_settings_for(reference, CodeSettings())))


def with_codes(frame: Frame, codes: Sequence[Code], settings: CodeSettings) -> Frame:
    """Gives the frame its serial number, and the codes' areas as masks.

    A mask is only an offer: the inspection takes it up where the product was taught to have a code.
    """
    borne = sorted({code.text.strip() for code in codes if _fits(code.text, settings.serial_pattern)})
    fault = frame.fault
    if frame.serial and borne and frame.serial.casefold() not in map(str.casefold, borne):
        # Under the wrong serial number, this board's OK could release another.
        fault = fault or f"{frame.serial} was scanned, but the board bears {', '.join(borne)}"
    masked = (*frame.masked, *(code.box for code in codes))
    return replace(frame, serial=frame.serial or ", ".join(borne) or None, masked=masked, fault=fault)


def recipe_for(texts: Sequence[str], settings: CodeSettings) -> str | None:
    """The recipe of the first rule that any of these codes fits."""
    return next((rule.recipe for rule in settings.recipes for text in texts if _fits(text, rule.pattern)), None)


def _fits(text: str, pattern: str) -> bool:
    # Any letter case, since Caps Lock changes what a keyboard-wedge scanner types.
    return fnmatchcase(text.strip().casefold(), pattern.casefold())
