"""`pcb-inspector doctor`. Each check has a process of its own, since a broken library may crash or hang it."""

import json
import re
import subprocess
import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module

from pcb_inspector import __version__
from pcb_inspector.care.findings import CHECKS, REINSTALL, Finding, Level, fault
from pcb_inspector.cli.terminal import counted, say
from pcb_inspector.diagnostics import diagnostic_log, summary_of

PATIENCE_S = 600
_EXIT_STATUS = {Level.OK: 0, Level.WARNING: 1, Level.FAULT: 2}
_UNLOADED_LIBRARY = re.compile(r"\b(lib[\w.+-]+?)\.so\.(\d+): ")
_AFTER_A_CRASH = {
    "cameras": "Install the camera maker's software again, or take its producer out of the settings.",
    "window": "Check the display that DISPLAY or WAYLAND_DISPLAY names, and unset QT_QPA_PLATFORM and QT_PLUGIN_PATH.",
    "folder": "Check the disk that holds the data folder.",
    "log": "Check the disk that holds the data folder.",
}


def run_doctor(options: Namespace) -> int:
    levels: Counter[Level] = Counter()
    for name in dict.fromkeys(options.only or CHECKS):
        for finding in (_check if options.here else _check_apart)(name, options.device):
            levels[finding.level] += 1
            if options.json:
                say(json.dumps({"check": name, **finding._asdict()}))
            else:
                say(f"{finding.level:8}{name:10}{finding.text}")
                if finding.advice:
                    say(f"{'':18}To do: {finding.advice}")
    if not options.json:
        totals = f"{counted(levels[Level.FAULT], 'fault')}, {counted(levels[Level.WARNING], 'warning')}"
        say(f"PCB Inspector {__version__}: {totals}. The diagnostic log is {diagnostic_log()}")
    return max(_EXIT_STATUS[level] for level in levels)


def _check(name: str, device: str) -> Iterator[Finding]:
    module, function = CHECKS[name].split(":")
    try:
        yield from getattr(import_module(f"pcb_inspector.{module}"), function)(device)
    except Exception as error:  # whatever a damaged installation raises
        yield fault(f"the check failed: {summary_of(error)}", _advice_on(str(error)))


def _check_apart(name: str, device: str) -> Iterator[Finding]:
    options = ["--here", "--json", "--only", name, "--device", device]
    command = [sys.executable, "-P", "-m", "pcb_inspector", "doctor", *options]
    try:
        child = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=PATIENCE_S)
    except subprocess.TimeoutExpired:
        yield fault(f"the check did not end in {PATIENCE_S} s", _AFTER_A_CRASH.get(name, REINSTALL))
        return
    findings = []
    for line in child.stdout.splitlines():
        with suppress(ValueError, LookupError, TypeError):  # a library's own output
            fields = json.loads(line)
            findings.append(Finding(Level(fields["level"]), fields["text"], fields["advice"]))
    yield from findings
    if child.returncode != max((_EXIT_STATUS[finding.level] for finding in findings), default=None):
        first_words = child.stderr.decode(errors="replace").strip().partition("\n")[0]
        crash = f"the check crashed with status {child.returncode}: {first_words or 'it gave no cause'}"
        yield fault(crash, _AFTER_A_CRASH.get(name, REINSTALL))


def _advice_on(cause: str) -> str:
    if library := _UNLOADED_LIBRARY.search(cause):
        name, version = library.groups()
        # Debian names a library's package by this rule, with few exceptions.
        package = name.lower().replace("glib-", "glib") + "-" * name[-1].isdigit() + version
        return f"Install the system library {name}.so.{version}. On Debian or Ubuntu: sudo apt install {package}"
    return REINSTALL
