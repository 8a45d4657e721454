"""Sends the log's outbox to the MES: oldest first, each record until the broker has taken it."""

import json
import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from pcb_inspector.errors import InspectorError
from pcb_inspector.line.broker import Broker
from pcb_inspector.line.message import message_for
from pcb_inspector.line.values import Link
from pcb_inspector.store.log import Log
from pcb_inspector.store.outbox import count_waiting, mark_sent, oldest_waiting
from pcb_inspector.store.search import read_record
from pcb_inspector.store.setting_values import Settings

RETRY_S = 1.0
FAREWELL_S = 3.0  # how long the end of a run waits for the last records to leave

_logger = logging.getLogger(__name__)


def send_waiting(broker: Broker, log: Log, settings: Settings) -> Iterator[int]:
    """Yields each record's ID once it has been taken. A crash just then sends that one record again."""
    station = settings.station.id
    topic = settings.mes.topic.replace("{station}", station)
    while (record_id := oldest_waiting(log)) is not None:
        message = message_for(read_record(log, record_id), station, log.identity)
        broker.publish(topic, json.dumps(message).encode())
        mark_sent(log, record_id)
        yield record_id


class MesSender:
    """It shares nothing with the inspection but the log, so no outage can stall a board. Any thread may read it."""

    def __init__(self, settings: Settings) -> None:
        self.link = Link()
        self.waiting = 0
        self._settings = settings
        self._finishing = threading.Event()
        self._cancelled = threading.Event()

    def recount(self, log: Log) -> None:
        """For whoever adds to the outbox: the sender cannot look while it waits for the broker."""
        self.waiting = count_waiting(log)

    @contextmanager
    def sending(self) -> Iterator[None]:
        # A daemon, since looking up a host name cannot be interrupted.
        thread = threading.Thread(target=self._keep_sending, name="mes", daemon=True)
        thread.start()
        try:
            yield
        finally:
            self._finishing.set()
            thread.join(FAREWELL_S)
            self._cancelled.set()
            thread.join(RETRY_S)

    def _keep_sending(self) -> None:
        while True:
            last_try = self._finishing.is_set()
            try:
                with Log() as log:
                    self.recount(log)
                    return self._send_until_finished(log)
            except InspectorError as error:
                self.link = Link(fault=str(error))
            except Exception as error:  # this thread's end would go unseen
                _logger.exception("unexpected failure in sending to the MES")
                self.link = Link(fault=f"unexpected failure in sending to the MES: {type(error).__name__}: {error}")
            if last_try or self._cancelled.is_set():
                return
            self._finishing.wait(RETRY_S)

    def _send_until_finished(self, log: Log) -> None:
        broker = Broker(self._settings.mes, self._cancelled.is_set)
        with broker.connected():
            while True:
                last_round = self._finishing.is_set()
                for _ in send_waiting(broker, log, self._settings):
                    self.link, self.waiting = Link(up=True), max(0, self.waiting - 1)
                self.link, self.waiting = Link(up=True), 0
                if last_round:
                    return
                broker.idle()
