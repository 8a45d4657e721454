"""A PLC. It follows docs/line.md by its addresses, and knows nothing of the station's code."""

from typing import NamedTuple

from pymodbus.client import ModbusTcpClient

from harness.loopback import LOOPBACK, free_port, is_listening
from harness.waiting import PATIENCE_S, wait_for


class Registers(NamedTuple):
    trigger: int
    ready: int
    busy: int
    ok: int
    ng: int
    error: int
    answered: int
    results: int
    heartbeat: int
    high: int
    low: int

    @property
    def verdict(self) -> str | None:
        return "OK" if self.ok else "NG" if self.ng else "ERROR" if self.error else None

    @property
    def record_id(self) -> int:
        return self.high << 16 | self.low


class _Client(ModbusTcpClient):
    _run_async = False  # or a request that the closing of the connection cuts off waits out the whole timeout


class Plc:
    """`settings` is the station's [plc] section for it. A broken connection raises ModbusException or OSError."""

    def __init__(self) -> None:
        self.port = free_port()
        self.settings = {"enabled": True, "address": LOOPBACK, "port": self.port, "timeout_s": PATIENCE_S}
        self.client = _Client(LOOPBACK, port=self.port, timeout=PATIENCE_S, retries=0)

    def connect(self) -> None:
        self.close()
        wait_for(lambda: is_listening(self.port) and self.client.connect(), "the station to listen")

    def close(self) -> None:
        self.client.close()

    def read(self) -> Registers:
        seen = Registers(*self.client.read_holding_registers(0, count=len(Registers._fields)).registers)
        assert seen.ready + seen.busy + seen.ok + seen.ng + seen.error <= 1
        return seen

    def write(self, trigger: int) -> None:
        assert not self.client.write_register(0, trigger).isError()

    def await_ready(self) -> None:
        wait_for(lambda: self.read().ready, "Ready")

    def await_answer(self, number: int) -> Registers:
        return wait_for(lambda: seen if (seen := self.read()).answered == number else None, "a verdict")

    def cycle(self, number: int) -> Registers:
        self.await_ready()
        self.write(number)
        answer = self.await_answer(number)
        self.write(0)
        return answer
