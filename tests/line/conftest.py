"""The line as the tests stand in for it: a PLC, a broker and an MES, all on the loopback interface."""

import getpass
import json
import os
import shutil
import socket
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing, contextmanager
from types import SimpleNamespace

import pytest
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion
from pymodbus.client import ModbusTcpClient

from pcb_inspector.cli.main import main
from pcb_inspector.store.log import log_path
from pcb_inspector.store.settings import save_settings, settings_from

LOOPBACK = "127.0.0.1"
PATIENCE_S = 120  # only bounds a hang


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.01)
    return result


def free_port():
    with socket.create_server((LOOPBACK, 0)) as probe:
        return probe.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex((LOOPBACK, port)) == 0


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
        line = [sys.executable, "-m", "pcb_inspector", "inspect", "--json", *map(str, arguments)]
        started.append(subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()


class Plc:
    """Follows docs/line.md by its addresses, and knows nothing of the station's code."""

    NAMES = ("trigger", "ready", "busy", "ok", "ng", "error", "answered", "results", "heartbeat", "high", "low")

    def __init__(self):
        self.port = free_port()
        self.settings = {"enabled": True, "address": LOOPBACK, "port": self.port, "timeout_s": PATIENCE_S}
        self.client = ModbusTcpClient(LOOPBACK, port=self.port, timeout=PATIENCE_S, retries=0)

    def connect(self):
        self.client.close()
        wait_for(lambda: is_listening(self.port) and self.client.connect())

    def read(self):
        seen = SimpleNamespace(
            **dict(zip(self.NAMES, self.client.read_holding_registers(0, count=11).registers, strict=True))
        )
        assert seen.ready + seen.busy + seen.ok + seen.ng + seen.error <= 1
        seen.verdict = "OK" if seen.ok else "NG" if seen.ng else "ERROR" if seen.error else None
        seen.record_id = seen.high << 16 | seen.low
        return seen

    def write(self, trigger):
        assert not self.client.write_register(0, trigger).isError()

    def await_answer(self, number):
        return wait_for(lambda: (seen := self.read()).answered == number and seen)

    def cycle(self, number):
        wait_for(lambda: self.read().ready)
        self.write(number)
        answer = self.await_answer(number)
        self.write(0)
        return answer


@pytest.fixture
def plc():
    peer = Plc()
    yield peer
    peer.client.close()


class Mosquitto:
    """The real broker. It keeps the MES's session over a restart, as a factory's would."""

    def __init__(self, folder):
        self.folder, self.port, self._mes_port, self._process = folder, free_port(), free_port(), None
        self.settings = {"enabled": True, "host": LOOPBACK, "port": self.port}
        self.received = []

    def start(self, *stations_listener):
        lines = [
            f"user {getpass.getuser()}",
            "per_listener_settings true",
            "persistence true",
            f"persistence_location {self.folder}/",
            "set_tcp_nodelay true",
            f"listener {self.port} {LOOPBACK}",
            *(stations_listener or ["allow_anonymous true"]),
            f"listener {self._mes_port} {LOOPBACK}",
            "allow_anonymous true",
        ]
        (file := self.folder / "mosquitto.conf").write_text("\n".join(lines) + "\n")
        program = shutil.which("mosquitto", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
        assert program, "these tests need the package mosquitto"
        self._process = subprocess.Popen([program, "-c", file], stderr=subprocess.DEVNULL)
        wait_for(lambda: self._process.poll() is not None or is_listening(self._mes_port))
        assert self._process.poll() is None

    def stop(self):
        if self._process:
            self._process.terminate()
            self._process.wait()

    @contextmanager
    def mes_listening(self):
        subscribed = threading.Event()
        mes = Client(CallbackAPIVersion.VERSION2, "mes", clean_session=False)
        mes.on_subscribe = lambda *_: subscribed.set()
        mes.on_message = lambda _, __, got: self.received.append({"topic": got.topic, **json.loads(got.payload)})
        mes.reconnect_delay_set(1, 1)
        mes.connect(LOOPBACK, self._mes_port)
        mes.subscribe("#", qos=1)
        mes.loop_start()
        try:
            assert subscribed.wait(PATIENCE_S)
            yield
        finally:
            mes.disconnect()
            mes.loop_stop()

    def first_arrivals(self):
        return list(dict.fromkeys(message["record_id"] for message in self.received))


@pytest.fixture
def mosquitto(tmp_path_factory):
    broker = Mosquitto(tmp_path_factory.mktemp("mosquitto"))
    yield broker
    broker.stop()
