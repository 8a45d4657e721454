"""`pcb-inspector backup` and `pcb-inspector restore`."""

import signal
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pcb_inspector.care.backup import back_up
from pcb_inspector.care.manifest import Manifest
from pcb_inspector.care.restore import restore, verify
from pcb_inspector.cli.progress import shown_progress
from pcb_inspector.cli.terminal import counted, note, say
from pcb_inspector.paths import data_folder
from pcb_inspector.store.files import is_draft
from pcb_inspector.teaching.report import Progress


def run_backup(options: Namespace) -> int:
    with _copying_into(options.place) as progress:
        backup = back_up(options.place, evidence=not options.no_evidence, progress=progress)
    for recipe in backup.manifest.outside_recipes.values():
        say(f"Also copied the recipe {recipe}")
    for gone in backup.recipes_gone:
        say(f"Not copied, since it is no longer there: the recipe {gone}")
    if backup.evidence_gone:
        say(f"Not copied, since it was pruned or deleted: the evidence of {counted(backup.evidence_gone, 'record')}")
    say(f"Backed up {counted(backup.records, 'record')}, {_amount(backup.manifest)}, as {backup.folder}")
    if lost := backup.evidence_lost:
        which = f"{counted(len(lost), 'production record')}, such as number {lost[0]}"
        note(f"Warning: the evidence of {which}, is missing or damaged. Keep the older backups, and run the doctor.")
    return 1 if lost else 0


def run_restore(options: Namespace) -> int:
    if options.check:
        with shown_progress() as progress:
            manifest = verify(options.backup, progress)
        say(f"The backup of {_when(manifest)} is whole: {_amount(manifest)}.")
        return 0
    home = (options.to or data_folder()).resolve()
    with _copying_into(home.parent) as progress:
        restored = restore(options.backup, home, progress)
    manifest = restored.manifest
    say(f"Restored {counted(restored.records, 'record')} of {_when(manifest)}, {_amount(manifest)}, to {home}")
    say(f"The next record is number {restored.next_record_id}, so that none shares its number with a lost one.")
    if restored.waiting:
        say(f"Waiting for the MES: {counted(restored.waiting, 'record')}. It may get some a second time.")
    for name, origin in manifest.outside_recipes.items():
        say(f"The recipe {origin} lay outside the data folder. If it is lost, copy {home / name} there.")
    if home != data_folder().resolve():
        say(f"To use this folder, set PCB_INSPECTOR_HOME to {home}")
    return 0


@contextmanager
def _copying_into(folder: Path) -> Iterator[Progress]:
    for left in filter(is_draft, folder.glob(".*/")):
        note(f"Note: unless a backup or restore is still running, {left} is left over from a killed one: delete it.")
    usual = signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that a shutdown removes the half-made copy
    try:
        with shown_progress() as progress:
            yield progress
    finally:
        signal.signal(signal.SIGTERM, usual)


def _amount(manifest: Manifest) -> str:
    return f"{manifest.bytes / 1e6:,.1f} MB in {counted(len(manifest.files), 'file')}"


def _when(manifest: Manifest) -> str:
    return f"{manifest.created.astimezone():%Y-%m-%d %H:%M}"
