"""The Modbus TCP server through which the PLC reaches the handshake."""

import asyncio
import socket
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager

from pymodbus.constants import ExcCodes
from pymodbus.server import ModbusTcpServer
from pymodbus.simulator import DataType, SimData, SimDevice

from pcb_inspector.line.handshake import Handshake, Register
from pcb_inspector.line.values import LineError, Link
from pcb_inspector.store.setting_values import PlcSettings

LINGER_S = 5.0  # how long the end of a run waits for the PLC to take the last verdict
_REGISTER_FUNCTIONS = (3, 4, 6, 16, 23)
_ANY_UNIT = 0


class PlcServer:
    """It answers on a thread of its own, so the PLC never waits for an inspection."""

    def __init__(self, settings: PlcSettings, handshake: Handshake) -> None:
        self._settings, self._handshake = settings, handshake
        self._last_request: float | None = None

    @property
    def link(self) -> Link:
        if self._last_request is None:
            return Link()
        if time.monotonic() - self._last_request > self._settings.timeout_s:
            return Link(fault=f"the PLC has been silent for over {self._settings.timeout_s:g} s")
        return Link(up=True)

    @contextmanager
    def serving(self) -> Iterator[None]:
        """Raises LineError when the port cannot be had."""
        started: Future[ModbusTcpServer] = Future()
        thread = threading.Thread(target=lambda: asyncio.run(self._serve(started)), name="plc", daemon=True)
        thread.start()
        server = started.result()
        try:
            yield
            self._handshake.wait_until_taken(LINGER_S if self.link.up else 0)
        finally:
            asyncio.run_coroutine_threadsafe(server.shutdown(), server.loop)
            thread.join()

    async def _serve(self, started: Future[ModbusTcpServer]) -> None:
        address = (self._settings.address, self._settings.port)
        try:
            socket.create_server(address).close()  # pymodbus would not say why it cannot listen
            server = self._server(address)
            await server.serve_forever(background=True)
        except Exception as error:
            started.set_exception(LineError(f"cannot listen for the PLC on {address[0]}, port {address[1]}: {error}"))
            return
        started.set_result(server)
        await server.serving

    def _server(self, address: tuple[str, int]) -> ModbusTcpServer:
        registers = [
            SimData(int(register), datatype=DataType.REGISTERS, readonly=register is not Register.TRIGGER)
            for register in Register
        ]
        return ModbusTcpServer(
            SimDevice(_ANY_UNIT, registers, action=self._on_request),
            address=address,
            # A pulled cable closes nothing, so silence closes the connection, and a new one counts as a break too.
            max_silence=self._settings.timeout_s,
            trace_connect=lambda connected: self._handshake.withdraw(),
        )

    async def _on_request(
        self,
        function: int,
        first: int,
        address: int,
        count: int,
        registers: list[int],
        written: list[int] | list[bool] | None,
    ) -> ExcCodes | None:
        if function not in _REGISTER_FUNCTIONS:
            return ExcCodes.ILLEGAL_FUNCTION
        self._last_request = time.monotonic()
        if written:
            self._handshake.set_trigger(written[0])
        registers[: len(Register)] = self._handshake.registers()
        return None
