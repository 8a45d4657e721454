"""The line as the tests stand in for it: a PLC, a broker and an MES, all on the loopback interface."""

import json
import sqlite3
import subprocess
from contextlib import closing

import pytest

from harness import PROGRAM
from harness.mosquitto import Mosquitto
from harness.plc import Plc
from harness.waiting import wait_for
from pcb_inspector.cli.main import main
from pcb_inspector.store.log import log_path
from pcb_inspector.store.settings import save_settings, settings_from


@pytest.fixture
def wait():
    return wait_for


@pytest.fixture
def configure():
    def configure(**sections):
        save_settings(settings := settings_from(sections))
        return settings

    return configure


@pytest.fixture
def query():
    def query(sql):
        with closing(sqlite3.connect(log_path())) as log:
            return log.execute(sql).fetchall()

    return query


@pytest.fixture
def command(capfd):
    """The command line in this process: its status, its JSON lines and its notes."""

    def command(*arguments):
        status = main(list(map(str, arguments)))
        out, err = capfd.readouterr()
        return status, [json.loads(line) for line in out.splitlines() if "--json" in arguments], err

    return command


@pytest.fixture
def station_process():
    """Starts `inspect` as a process of its own."""
    started = []

    def start(*arguments):
        line = [*PROGRAM, "inspect", "--json", *map(str, arguments)]
        started.append(subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()


@pytest.fixture
def plc():
    with closing(Plc()) as peer:
        yield peer


@pytest.fixture
def mosquitto(tmp_path_factory):
    broker = Mosquitto(tmp_path_factory.mktemp("mosquitto"))
    yield broker
    broker.stop()
