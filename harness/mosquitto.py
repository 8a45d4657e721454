"""A real MQTT broker, and an MES that listens to it."""

import json
import os
import shutil
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from time import perf_counter
from typing import Any

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion

from harness.loopback import LOOPBACK, free_port, is_listening
from harness.waiting import wait_for


class Mosquitto:
    """It keeps the MES's session over a restart, as a factory's would. `settings` is the station's [mes] section."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.port, self._mes_port = folder, free_port(), free_port()
        self.settings = {"enabled": True, "host": LOOPBACK, "port": self.port}
        self.received: list[dict[str, Any]] = []
        self.arrived_s: dict[int, float] = {}  # when each record first came, by `perf_counter`
        self._process: subprocess.Popen[bytes] | None = None

    def start(self, *stations_listener: str) -> None:
        lines = [
            "user root",  # started by root, it would become a user who cannot reach the folder; others stay themselves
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
        program = shutil.which("mosquitto", path=os.pathsep.join([*os.get_exec_path(), "/usr/sbin"]))
        assert program, "this needs the package mosquitto"
        self._process = process = subprocess.Popen([program, "-c", file], stderr=subprocess.DEVNULL)
        wait_for(lambda: process.poll() is not None or is_listening(self._mes_port), "the broker")
        assert process.poll() is None, "the broker does not start"

    def stop(self) -> None:
        if self._process:
            self._process.terminate()
            self._process.wait()

    @contextmanager
    def mes_listening(self) -> Iterator[None]:
        subscribed = threading.Event()
        mes = Client(CallbackAPIVersion.VERSION2, "mes", clean_session=False)
        mes.on_subscribe = lambda *_: subscribed.set()
        mes.on_message = lambda _, __, message: self._take(message)
        mes.reconnect_delay_set(1, 1)
        mes.connect(LOOPBACK, self._mes_port)
        mes.subscribe("#", qos=1)
        mes.loop_start()
        try:
            wait_for(subscribed.is_set, "the subscription")
            yield
        finally:
            mes.disconnect()
            mes.loop_stop()

    def first_arrivals(self) -> list[int]:
        return list(self.arrived_s)

    def _take(self, message: MQTTMessage) -> None:
        self.received.append(fields := {"topic": message.topic, **json.loads(message.payload)})
        self.arrived_s.setdefault(fields["record_id"], perf_counter())


@contextmanager
def running_mes(folder: Path) -> Iterator[Mosquitto]:
    broker = Mosquitto(folder)
    try:
        broker.start()
        with broker.mes_listening():
            yield broker
    finally:
        broker.stop()
