"""Whether the data folder can be used: rights, room, settings, PIN and recipes."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from pcb_inspector.autoencoder.runtime import check_networks
from pcb_inspector.care.findings import Finding, fault, sound, warning
from pcb_inspector.care.onlooker import Onlooker
from pcb_inspector.diagnostics import crash_file, diagnostic_log, diagnostics_folder
from pcb_inspector.errors import InspectorError
from pcb_inspector.paths import data_folder
from pcb_inspector.store.files import nearest
from pcb_inspector.store.log import log_path
from pcb_inspector.store.pin import pin_matches
from pcb_inspector.store.recipes import list_recipes, load_recipe, recipes_folder, resolve_recipe
from pcb_inspector.store.setting_values import Settings
from pcb_inspector.store.settings import load_settings, settings_path

LEAST_FREE_GB = 0.5
_MEND_RIGHTS = "Give this account the right to write there, or choose another data folder with PCB_INSPECTOR_HOME."
_MAKE_ROOM = "Free some space on that disk, or lower the evidence budget in the settings."


def check_folder(_: str) -> Iterator[Finding]:
    folder, settings = data_folder(), Settings()
    yield from _rights(folder)
    try:
        settings = load_settings(mend=False)
        yield from _files_named_in(settings)
    except InspectorError as error:
        yield fault(error, "Correct the file, or save the settings again in the window.")
    yield from _room(folder, settings.evidence.budget_gb)
    try:
        pin_matches("")
    except InspectorError as error:
        yield fault(error, "Delete the file, then set a new PIN.")
    yield from _recipes(settings)
    with suppress(OSError):
        if (crash := crash_file().stat()).st_size:
            when = f"{datetime.fromtimestamp(crash.st_mtime):%Y-%m-%d %H:%M}"
            yield warning(f"the program crashed at {when}", f"Send {diagnostics_folder()} with a fault report.")


def _rights(folder: Path) -> Iterator[Finding]:
    if refusal := _refusal(folder):
        yield fault(refusal, _MEND_RIGHTS)
        return
    yield sound(f"{folder} can be written" if folder.exists() else f"{folder} can be made at the first start")
    evidence = folder / "evidence"
    for inner in (recipes_folder(), evidence, *evidence.glob("*/"), *evidence.glob("*/*/"), *evidence.glob("*/*/*/")):
        if refusal := _refusal(inner):
            yield fault(refusal, "Give this account the right to write there. If it is a link, connect its disk.")
            break
    if _refusal(diagnostics_folder()) or (diagnostic_log().exists() and not os.access(diagnostic_log(), os.W_OK)):
        yield warning(f"the diagnostic log {diagnostic_log()} cannot be written", f"Delete {diagnostics_folder()}.")


def _refusal(folder: Path) -> str | None:
    try:
        tempfile.TemporaryFile(dir=nearest(folder)).close()
    except OSError as error:
        return f"cannot write in {folder}: {error.strerror}"
    return None


def _room(folder: Path, budget_gb: float) -> Iterator[Finding]:
    used_gb = 0.0
    with suppress(InspectorError), Onlooker(log_path(), "log") as log:  # the log's check reports it
        used_gb = log.read("SELECT evidence_bytes FROM about")[0][0] / 1e9
    places = {folder: 0.0, folder / "evidence": max(0.0, budget_gb - used_gb)}  # and what each may yet need
    by_disk = {}
    for place, needed_gb in places.items():
        with suppress(OSError):  # `_rights` reports it
            by_disk[nearest(place).stat().st_dev] = (place, needed_gb, shutil.disk_usage(nearest(place)).free / 1e9)
    for place, needed_gb, free_gb in by_disk.values():
        room = f"{free_gb:.1f} GB are free for {place}"
        if free_gb < LEAST_FREE_GB:
            yield fault(f"the disk is all but full: {room}", _MAKE_ROOM)
        elif free_gb < LEAST_FREE_GB + needed_gb:
            yield warning(f"{room}, which may grow by {needed_gb:.1f} GB", _MAKE_ROOM)
        else:
            yield sound(room)


def _files_named_in(settings: Settings) -> Iterator[Finding]:
    yield sound(f"{settings_path()} is valid" if settings_path().exists() else "the settings are the defaults")
    mes = settings.mes
    for file in filter(None, (mes.ca_file, mes.certificate_file, mes.key_file) if mes.enabled else ()):
        if not os.access(file, os.R_OK):
            yield fault(f"the MES's file {file} cannot be read", "Put it back, or correct its path in the settings.")


def _recipes(settings: Settings) -> Iterator[Finding]:
    try:
        wanted = dict.fromkeys(folder.resolve() for folder in list_recipes())
        wanted |= dict.fromkeys(resolve_recipe(rule.recipe) for rule in settings.codes.recipes)
    except InspectorError as error:
        yield fault(error, "Mend the folder's rights, or the recipe's name in the settings.")
        return
    whole = 0
    for folder in wanted:
        try:
            check_networks(load_recipe(folder).reference)
            whole += 1
        except InspectorError as error:
            advice = "Roll it back with `pcb-inspector recipe rollback`, copy it from a backup, or teach it anew."
            yield fault(f"{folder.name}: {error}", advice)
    yield sound(f"recipes that open: {whole} of {len(wanted)}")
