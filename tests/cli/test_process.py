"""What only a process of its own shows: imports, signals, pipes, terminals and encodings."""

import json
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path

import pytest

from pcb_inspector import __version__
from pcb_inspector.store.log import log_path

COMMAND = [sys.executable, "-m", "pcb_inspector"]
PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
posix_only = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals, pipes and terminals")


def imports(*arguments):
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], *arguments]
    report = subprocess.run(command, **PIPES, text=True, check=True).stderr
    return {line.rpartition("|")[2].strip() for line in report.splitlines()}


def test_help_imports_nothing_heavy():
    assert not imports("--help") & {"numpy", "cv2", "rich", "pydantic", "onnxruntime", "torch", "PySide6"}


def test_inspecting_and_quick_teaching_import_neither_torch_nor_qt(product):
    for arguments in (["teach", product.golden, "--quick"], ["inspect", product.golden]):
        modules = imports(*arguments, "--recipe", "board")
        assert "onnxruntime" in modules
        assert not modules & {"torch", "PySide6", "pyqtgraph"}


def test_the_installed_script_tells_its_version():
    script = shutil.which("pcb-inspector", path=Path(sys.executable).parent)
    assert subprocess.check_output([script, "--version"], text=True) == f"pcb-inspector {__version__}\n"


def test_an_ascii_console_gets_utf8_json_and_escaped_text(product, tmp_path):
    board = shutil.copy(product.golden, tmp_path / "板\u2028.png")
    command = [*COMMAND, "inspect", board, "--recipe", product.recipe]
    ascii_console = os.environ | {"PYTHONIOENCODING": "ascii"}
    (line,) = subprocess.check_output([*command, "--json"], env=ascii_console).decode().splitlines()
    assert json.loads(line)["image"] == str(board)
    assert rb"\u677f" in subprocess.check_output(command, env=ascii_console)


@posix_only
def test_ctrl_c_ends_cleanly_with_all_that_was_printed_in_the_log(product, tmp_path):
    for number in range(500):
        (tmp_path / f"{number}.png").symlink_to(product.golden)
    with subprocess.Popen([*COMMAND, "inspect", tmp_path, "--recipe", product.recipe, "--json"], **PIPES) as process:
        lines = [process.stdout.readline()]
        process.send_signal(signal.SIGINT)
        lines += process.stdout.readlines()
        assert (process.wait(), process.stderr.read()) == (130, b"pcb-inspector: interrupted\n")
    with closing(sqlite3.connect(log_path())) as log:
        recorded = {source for (source,) in log.execute("SELECT source FROM inspections")}
    assert {json.loads(line)["image"] for line in lines} <= recorded


@posix_only
def test_ctrl_c_while_teaching_leaves_nothing(product, tmp_path):
    (parent := tmp_path / "recipes").mkdir()
    with subprocess.Popen([*COMMAND, "teach", product.teach, "--recipe", parent / "board"], **PIPES) as process:
        process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert b"Traceback" not in process.stderr.read()
    assert (process.returncode, list(parent.iterdir())) == (130, [])


@posix_only
def test_a_closed_pipe_is_quiet_and_not_a_pass(product):
    with subprocess.Popen(
        [*COMMAND, "inspect", product.good, "--recipe", product.recipe, "--json"], **PIPES
    ) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@posix_only
def test_a_terminal_shows_the_bar_while_results_go_to_their_pipe(product):
    screen, terminal = os.openpty()
    command = [*COMMAND, "inspect", product.golden, "--recipe", product.recipe]
    shown = b""
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=terminal, env=os.environ | {"TERM": "xterm"}) as run:
        os.close(terminal)
        with suppress(OSError), os.fdopen(screen, "rb", 0) as display:  # Linux ends a terminal with EIO
            while chunk := display.read(4096):
                shown += chunk
        assert run.stdout.read().startswith(b"OK ")
    assert b"1 of 1" in shown
    assert b"score" not in shown


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_output_to_a_full_disk_fails_with_its_cause(product):
    command = [*COMMAND, "inspect", product.golden, "--recipe", product.recipe]
    with Path("/dev/full").open("wb") as full:
        run = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True, check=False)
    assert (run.returncode, run.stderr) == (2, "pcb-inspector: [Errno 28] No space left on device\n")
