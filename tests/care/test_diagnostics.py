"""The diagnostic log, and unexpected errors on the command line."""

import logging
import os
import re
import subprocess
import sys

import pytest

from pcb_inspector import __version__, diagnostics
from pcb_inspector.diagnostics import diagnostic_log, diagnostics_folder, keeping_diagnostics

WRITER = """
import logging, sys
from pcb_inspector import diagnostics
diagnostics.FILE_BYTES, diagnostics.OLDER_FILES = 4000, 99
with diagnostics.keeping_diagnostics():
    print(flush=True), input()
    for number in range(150):
        logging.getLogger("pcb_inspector").info("line %s of %s", number, sys.argv[1])
"""


def logged():
    return "".join(path.read_text("utf-8") for path in diagnostics_folder().glob("pcb-inspector.log*"))


def test_starts_and_faults_are_logged_and_secrets_are_not(home, run, monkeypatch):
    monkeypatch.setenv("PCB_INSPECTOR_PIN", "wrong-pin")
    assert run("recipe", "rollback", "sensor", "1")[0] == 2
    (home / "settings.ini").write_text("[mes]\npassword = hunter-two\n")
    assert run("send")[0] == 2
    (home / "settings.ini").write_text("[mes]\nusername = aoi\npassword = hunter-two\n")
    monkeypatch.setattr("pcb_inspector.cli.send.LineError", None)  # so that a traceback passes the settings
    assert run("send")[0] == 2
    for words in (f"{__version__} starts", "the PIN is wrong", "needs a username", "Traceback", "status 2"):
        assert words in logged()
    assert not re.search("wrong-pin|hunter-two", logged())


def test_processes_share_the_log_and_lose_no_line_as_it_rotates():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, name], **pipes) for name in "abc"]
    for writer in writers:
        writer.stdout.readline()
    for writer in writers:
        os.write(writer.stdin.fileno(), b"\n")
    for writer in writers:
        writer.communicate()
    assert sorted(re.findall(r"line (\d+) of (.)$", logged(), re.MULTILINE)) == sorted(
        (str(number), name) for number in range(150) for name in "abc"
    )
    assert len(list(diagnostics_folder().glob("*.log.*"))) > 5


def test_the_log_stays_small_and_is_never_held_open(monkeypatch):
    monkeypatch.setattr(diagnostics, "FILE_BYTES", 1000)
    monkeypatch.setattr(logging.getLogger(), "handlers", [])  # pytest's would keep the surrogate, and fail to report it
    with keeping_diagnostics():
        for number in range(200):
            logging.getLogger("pcb_inspector").info("line %s", number)
        for _ in range(200):
            logging.getLogger("pcb_inspector").info("one \udce9 fault\n2027 forged")
        assert logging.getLogger().handlers[-1].stream is None  # Windows could not rename it
    assert len(list(diagnostics_folder().glob("*.log*"))) == 1 + diagnostics.OLDER_FILES
    assert logged().count("one \\udce9 fault\n    2027 forged") == 1


def test_a_log_that_cannot_be_written_stops_nothing_and_costs_no_traceback(home, run, boards, monkeypatch):
    diagnostics_folder().touch()
    status, out = run("inspect", boards / "good.png", "--recipe", "sensor")
    assert (status, "Error" in out) == (0, False)
    monkeypatch.setattr("pcb_inspector.cli.send.run_send", lambda _: 1 / 0)
    assert "Traceback" in run("send")[1]


def test_an_unexpected_error_is_a_short_message_and_no_verdict(run, monkeypatch):
    monkeypatch.setattr("pcb_inspector.cli.send.run_send", lambda _: 1 / 0)
    status, out = run("send")
    assert (status, len(out.splitlines())) == (2, 2)
    assert "ZeroDivisionError" in out and str(diagnostic_log()) in out
    assert "1 / 0" in logged()


@pytest.mark.skipif(os.name == "nt", reason="Windows guesses any user's home")
def test_a_data_folder_that_has_no_place_is_no_verdict(run, monkeypatch):
    monkeypatch.setenv("PCB_INSPECTOR_HOME", "~no such user/data")
    assert run("send")[0] == 2


def test_a_thread_that_dies_ends_the_run_that_would_wait_for_it(home, run, tmp_path, monkeypatch):
    monkeypatch.setattr("pcb_inspector.cli.live._report_faults", lambda *_: 1 / 0)
    status, out = run("inspect", "--watch", tmp_path, "--recipe", "sensor")
    assert (status, "ZeroDivisionError" in out) == (2, True)


def test_a_native_crash_reaches_the_doctor_and_the_log(home, run, process):
    process("send", first="import os, pcb_inspector.cli.send as send; send.run_send = lambda _: os.abort()")
    status, out = run("doctor", "--here", "--only", "folder")
    assert (status, "the program crashed" in out) == (1, True)
    run("send")
    assert re.search("an earlier run crashed.*Aborted.*run_command", logged(), re.DOTALL)
    assert run("doctor", "--here", "--only", "folder")[0] == 0
