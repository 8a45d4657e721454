"""The commands under strace, with default settings. First comes one that is told to connect, which must be seen."""

import os
import re
import socket
import subprocess
import sys
from pathlib import Path

from harness import PROGRAM
from harness.blots import write_pairs
from harness.camera import CAMERA
from harness.loopback import LOOPBACK
from pcb_inspector.synthetic.samples import sample_boards
from stress.checks import require
from stress.rig import RECIPE, Rig

_LONGEST_COMMAND_S = 1800  # only bounds a hang
_STRACE = ("strace", "--follow-forks", "--seccomp-bpf", "-qq", "--signal=none", "--trace=%network")
# Nothing else is passed on: with CI set, or a switch of the user's, some libraries would send nothing anyway.
_PASSED_ON = ("PATH", "LANG", "TMPDIR", "PYLON_CAMEMU", "PCB_INSPECTOR_HOME", "QT_QPA_PLATFORM")
_NOT_LOCAL = re.compile(r"\b[AP]F_(?!UNIX|LOCAL|NETLINK|UNSPEC)[A-Z]")


def run(folder: Path, most: int, seed: int) -> None:
    # Sockets that are files reach past a network namespace. So no resolver or bus of this computer is within reach.
    subprocess.run(["mount", "-t", "tmpfs", "stress", "/run"], check=True)
    rig = Rig(folder, seed)
    _check_the_check(rig)
    rig.new_home(folder / "station")
    for title, line in list(_commands(rig, seed).items())[:most]:
        calls = _traced(rig, line, status=(0, 1) if title in ("doctor", "inspect --golden") else (0,))
        require(not (found := _on_the_network(calls)), f"{title} uses the network: {found[:3]}")
        print(f"{title}: none", flush=True)


def _check_the_check(rig: Rig) -> None:
    with socket.create_server((LOOPBACK, 0)) as closed:  # bound so that the port is ours, and it refuses
        port = closed.getsockname()[1]
        closed.shutdown(socket.SHUT_RDWR)
        rig.new_home(rig.folder / "with an MES", mes={"enabled": True, "host": LOOPBACK, "port": port})
        seen = [call for call in _on_the_network(_traced(rig, (*PROGRAM, "send"), (2,))) if f"({port})" in call]
    require(seen, "a connection that the settings ask for was not seen, so this check proves nothing")
    print(f"send, with an MES in the settings: {seen[0].split(maxsplit=1)[1]}")


def _commands(rig: Rig, seed: int) -> dict[str, tuple[object, ...]]:
    good, out, pairs = rig.taught_from, rig.folder / "out", rig.folder / "pairs"
    write_pairs((sample.pixels for sample in sample_boards(seed, good=6, bad=0, size=(400, 400))), pairs)
    inspect, board = ("inspect", "--recipe", RECIPE), min(good.iterdir())
    commands = {
        "inspect": (*inspect, good, "--overlays", out),
        "inspect --golden": ("inspect", good, "--golden", board),
        "inspect --watch": (*inspect, "--watch", good, "--count", 2),
        "inspect --camera": (*inspect, "--camera", CAMERA, "--count", 2),
        "capture": ("capture", "--camera", CAMERA, "--out", out),
        "teach --quick": ("teach", good, "--quick", "--recipe", "taught"),
        "recipe learn": ("recipe", "learn", RECIPE),
        "recipe export": ("recipe", "export", RECIPE, "--out", out / "board.pcbrecipe"),
        "recipe import": ("recipe", "import", out / "board.pcbrecipe", "--recipe", "imported"),
        "export": ("export", "--out", out / "records.csv"),
        "report (HTML)": ("report", "--out", out / "report.html"),
        "report (PDF)": ("report", "--out", out / "report.pdf"),
        "train": ("train", pairs, "--out", out / "model.onnx", "--epochs", 2, "--crop", 48),
        "evaluate": ("evaluate", pairs, "--model", out / "model.onnx", "--report", out / "evaluation"),
        "doctor": ("doctor",),
        "backup": ("backup", out / "backups"),
    }
    on_a_screen = ("xvfb-run", "--auto-servernum", "env", "QT_QPA_PLATFORM=xcb")
    return {title: (*PROGRAM, *arguments) for title, arguments in commands.items()} | {
        "demo, and each workspace of the window": (*on_a_screen, sys.executable, "-m", "stress.tour", good),
        "teach": (*PROGRAM, "teach", good, "--recipe", "taught"),  # last, as it takes minutes
    }


def _traced(rig: Rig, line: tuple[object, ...], status: tuple[int, ...]) -> list[str]:
    """The network calls of the command and of all that it starts."""
    trace = rig.folder / "trace"
    environment = {name: os.environ[name] for name in _PASSED_ON if name in os.environ} | {"HOME": str(rig.folder)}
    words = [*_STRACE, f"--output={trace}", *map(str, line)]
    ended = subprocess.run(words, env=environment, capture_output=True, text=True, timeout=_LONGEST_COMMAND_S)
    require(ended.returncode in status, f"{line} ended with status {ended.returncode}: {ended.stdout}{ended.stderr}")
    return trace.read_text().splitlines()


def _on_the_network(calls: list[str]) -> list[str]:
    """Even a socket that is only made counts."""
    return [call for call in calls if _NOT_LOCAL.search(call)]
