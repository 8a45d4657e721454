"""Whether the camera libraries load. It asks none for its cameras, which would be a broadcast."""

from collections.abc import Iterator
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from pcb_inspector.care.findings import REINSTALL, Finding, fault, sound
from pcb_inspector.diagnostics import summary_of
from pcb_inspector.errors import InspectorError
from pcb_inspector.sources.camera.finding import find_producers
from pcb_inspector.store.settings import load_settings

_TRANSPORT_LAYERS = {"BaslerUsb", "BaslerGigE"}


def check_cameras(_: str) -> Iterator[Finding]:
    chosen: tuple[Path, ...] = ()
    with suppress(InspectorError):  # the folder's check reports it
        chosen = load_settings(mend=False).station.producers
    for library, check in (("pypylon", _basler()), ("harvesters", _genicam(find_producers(chosen)))):
        try:
            yield from check
        except Exception as error:  # each library has several roots to its errors
            yield fault(f"{library} cannot be loaded: {summary_of(error)}", REINSTALL)


def _basler() -> Iterator[Finding]:
    if not find_spec("pypylon"):
        yield sound("pypylon is not installed; only Basler cameras need it")
        return
    from pypylon import pylon

    layers = {layer.GetDeviceClass() for layer in pylon.TlFactory.GetInstance().EnumerateTls()}
    if missing := _TRANSPORT_LAYERS - layers:
        yield fault(f"pylon lacks its transport layer {' and '.join(sorted(missing))}", REINSTALL)
    else:
        yield sound(f"pylon {pylon.GetPylonVersionString()} loads, for USB and GigE cameras")


def _genicam(producers: list[Path]) -> Iterator[Finding]:
    if not find_spec("harvesters"):
        absent = "harvesters is not installed; only GenICam cameras need it"
        yield fault(absent, "pip install harvesters genicam") if producers else sound(absent)
        return
    from pcb_inspector.sources.camera.gentl import try_producer

    yield sound("harvesters loads" if producers else "harvesters loads; no GenTL producer is set")
    for producer in producers:
        try:
            try_producer(producer)
            yield sound(f"the producer {producer} loads")
        except InspectorError as error:
            advice = "Install the maker's 64-bit driver, or correct the producers in the settings."
            yield fault(error, advice)
