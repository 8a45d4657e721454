"""Tries an installed or built PCB Inspector from outside. On Linux, run this under `xvfb-run -a`."""

import argparse
import json
import shutil
import sys
import tempfile
from pathlib import Path

from installer import ROOT
from installer.program import Program, expect

BOARDS = "Prüflinge 基板"  # a name that no single Windows code page holds
GOOD = "good"
PRODUCT = "Smoke"
NG = 1  # the exit status


def try_demo(program: Program) -> dict[str, str]:
    """Returns the demo recipe's verdict on each board, and leaves the good ones in a folder of their own."""
    boards = shutil.copytree(ROOT / "resources" / "demo" / "boards", program.home / BOARDS)
    with program.window("demo") as window:
        window.wait_until(program.records, "a demo board in the log")
    _passed("the window opens on the demo and inspects")
    verdicts = _verdicts(program, "Demo board")
    (program.home / GOOD).mkdir()
    for name in (name for name, verdict in verdicts.items() if verdict == "OK"):
        shutil.copy(boards / name, program.home / GOOD)
    return verdicts


def try_teaching(program: Program, *options: str) -> None:
    program.run("teach", GOOD, "--recipe", PRODUCT, *options)
    _passed(f"the command line teaches {' '.join(options)}")


def try_wizard(program: Program) -> None:
    """By its keys, as a user would. The window teaches in a child process."""
    with program.window("window") as window:
        window.focus("PCB Inspector")
        window.press("ctrl+3", "ctrl+4", "ctrl+2", "ctrl+n")  # by way of the other workspaces, which load on demand
        window.type(PRODUCT)
        window.press("ctrl+o")
        window.focus("folder of good boards")
        window.type(f"{program.home / GOOD}\n")
        window.focus("PCB Inspector")

        def go_on() -> bool:
            window.press("ctrl+Return")  # does nothing while a step is busy
            return any(program.data.glob(f"recipes/{PRODUCT}/revision-*"))

        window.wait_until(go_on, "the wizard's recipe")
    _passed("every workspace opens, and the wizard teaches")


def try_inspecting(program: Program, wanted: dict[str, str]) -> None:
    verdicts = _verdicts(program, PRODUCT)
    expect(verdicts == wanted, f"the new recipe says {verdicts}, and the demo's {wanted}")
    _passed(f"the new recipe passes the {len(list((program.home / GOOD).iterdir()))} good boards and no bad one")


def try_reports(program: Program) -> None:
    for name, mark in (("report.pdf", b"%PDF"), ("report.html", b"data:image/")):
        program.run("report", "--out", name)
        expect(mark in (program.home / name).read_bytes(), f"{name} lacks {mark!r}")
    _passed("it writes reports as PDF and HTML")


def try_camera(program: Program) -> None:
    program.run("capture", "--camera", "emulator:0815-0000", "--out", "frames")  # this ID searches no network
    expect(any(program.home.glob("frames/*.png")), "no frame was saved")
    _passed("the pylon emulator gives a frame")


def try_everything(program: Program) -> None:
    program.run("doctor")
    _passed("the doctor finds no fault")
    verdicts = try_demo(program)
    try_camera(program)
    try_reports(program)
    if sys.platform == "linux":
        try_wizard(program)
    else:
        try_teaching(program)
    revision = json.loads((program.data / "recipes" / PRODUCT / "revision-0001.json").read_bytes())
    expect(revision["report"]["fine_tuned"], "the recipe was taught without training")
    try_inspecting(program, verdicts)


def _verdicts(program: Program, recipe: str) -> dict[str, str]:
    lines = program.run("inspect", BOARDS, "--recipe", recipe, "--json", status=NG).splitlines()
    return {Path(result["image"]).name: result["verdict"] for result in map(json.loads, lines)}


def _passed(what: str) -> None:
    print(f"ok: {what}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", nargs="?", type=Path, default=ROOT / "dist" / "pcb-inspector" / "pcb-inspector")
    file = parser.parse_args().program
    with tempfile.TemporaryDirectory() as home:
        try_everything(Program(file, Path(home)))


if __name__ == "__main__":
    main()
