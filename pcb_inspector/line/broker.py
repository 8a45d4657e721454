"""One connection to an MQTT broker, on which each step either succeeds or says why not."""

import ssl
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from paho.mqtt.client import Client, MQTTv5, MQTTv311
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from pcb_inspector.line.values import LineError
from pcb_inspector.store.setting_values import MesSettings

ANSWER_TIMEOUT_S = 15.0
_KEEPALIVE_S = 15
_AT_LEAST_ONCE = 1
_POLL_S = 0.1


class Broker:
    """Use it from one thread. After a LineError, make a new one: the outbox remembers, so this need not."""

    def __init__(self, settings: MesSettings, is_cancelled: Callable[[], bool] = lambda: False) -> None:
        self._settings, self._is_cancelled = settings, is_cancelled
        self._port = settings.port or (8883 if settings.tls else 1883)
        self._answer: ReasonCode | None = None
        self._client = Client(
            CallbackAPIVersion.VERSION2,
            f"pcbinspector{uuid.uuid4().hex[:11]}",  # a broker throws out the older of two clients of one name
            protocol=MQTTv5 if settings.protocol == "5" else MQTTv311,
            reconnect_on_failure=False,
        )
        self._client.on_connect = self._client.on_publish = self._on_answer

    @contextmanager
    def connected(self) -> Iterator[None]:
        settings = self._settings
        if settings.username:
            self._client.username_pw_set(settings.username, settings.password.get_secret_value() or None)
        if settings.tls:
            self._client.tls_set_context(_tls_context(settings))
        try:
            self._client.connect(settings.host, self._port, _KEEPALIVE_S)
        except (OSError, ValueError) as error:
            raise self._failure(f"cannot be reached: {getattr(error, 'strerror', None) or error}") from error
        try:
            self._await_answer("the login")
            yield
        finally:
            self._client.disconnect()

    def publish(self, topic: str, message: bytes) -> None:
        """Returns once the broker has taken the message."""
        self._client.publish(topic, message, _AT_LEAST_ONCE)
        self._await_answer(f"a message to {topic}")

    def idle(self) -> None:
        """Takes a moment, and keeps the connection alive."""
        if self._client.loop(_POLL_S) and self._answer is None:
            raise self._failure("closed the connection")

    def _await_answer(self, asked: str) -> None:
        deadline = time.monotonic() + ANSWER_TIMEOUT_S
        while self._answer is None:
            if time.monotonic() > deadline or self._is_cancelled():
                raise self._failure("does not answer")
            self.idle()
        answer, self._answer = self._answer, None
        if answer.is_failure:
            raise self._failure(f"refused {asked}: {str(answer).lower()}")

    def _on_answer(self, client: Client, userdata: object, about: object, reason: ReasonCode, more: object) -> None:
        self._answer = reason

    def _failure(self, what: str) -> LineError:
        return LineError(f"the MES broker at {self._settings.host}, port {self._port}, {what}")


def _tls_context(settings: MesSettings) -> ssl.SSLContext:
    """It checks the broker's certificate and name."""
    file = settings.ca_file
    try:
        context = ssl.create_default_context(cafile=file)
        if file := settings.certificate_file:
            context.load_cert_chain(file, settings.key_file, password="")  # or OpenSSL would ask on the terminal
    except OSError as error:
        raise LineError(f"cannot use the certificate {file}: {error.strerror}") from error
    return context
