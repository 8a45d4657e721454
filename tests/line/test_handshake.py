"""The registers, through a real Modbus connection. The test itself plays the camera and the inspection."""

import select
from contextlib import contextmanager
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pcb_inspector.inspection.values import Inspection
from pcb_inspector.line.handshake import Handshake, Register
from pcb_inspector.line.plc import PlcServer
from pcb_inspector.line.values import LineError
from pcb_inspector.store.setting_values import PlcSettings

GOOD = Inspection("board", 1.0, 0.0, score=0.1, record_id=70_000)
BAD = Inspection("board", 1.0, 0.0, score=2.0, record_id=70_001)


@contextmanager
def station_for(plc, **changes):
    handshake = Handshake(count(1).__next__, lambda: True)
    server = PlcServer(PlcSettings(**plc.settings | changes), handshake)
    with server.serving():
        plc.connect()
        try:
            yield handshake, server
        finally:
            handshake.set_trigger(0)


def test_a_cycle_goes_from_ready_through_busy_to_a_verdict(plc, wait):
    with station_for(plc) as (handshake, server):
        first = plc.read()
        assert (first.ready, first.results, server.link.up) == (1, 0, True)
        plc.write(41)
        plc.write(41)  # as on every scan: it must not take a second picture
        assert plc.read().busy
        handshake.answer(1, GOOD)
        seen = plc.read()
        assert (seen.verdict, seen.answered, seen.results, seen.record_id) == ("OK", 41, 1, 70_000)
        assert plc.client.read_input_registers(3, count=1, device_id=255).registers == [1]
        plc.write(0)
        seen = plc.read()
        assert (seen.ready, seen.answered, seen.results, seen.record_id) == (1, 0, 1, 0)
        wait(lambda: plc.read().heartbeat != first.heartbeat)
        both = plc.client.readwrite_registers(read_address=0, read_count=3, write_address=0, values=[42])
        assert both.registers == [42, 0, 1]
        plc.client.write_registers(0, [0])
        assert plc.read().ready


def test_the_late_ok_of_an_abandoned_cycle_does_not_answer_the_next(plc):
    with station_for(plc) as (handshake, _):
        for trigger in (1, 0, 1):
            plc.write(trigger)
        handshake.answer(1, GOOD)
        assert plc.read().busy
        handshake.answer(2, BAD)
        assert plc.read().verdict == "NG"


@pytest.mark.parametrize("verdict_comes", ["before the break", "after it"])
def test_a_broken_link_turns_an_ok_into_an_error(plc, verdict_comes):
    with station_for(plc) as (handshake, _):
        plc.write(7)
        if verdict_comes == "before the break":
            handshake.answer(1, GOOD)
            assert plc.read().ok
        plc.connect()
        plc.write(7)
        handshake.answer(1, GOOD)
        seen = plc.read()
        assert (seen.verdict, seen.answered, seen.results) == ("ERROR", 7, 1)


def test_silence_is_a_broken_link(plc, wait):
    with station_for(plc, timeout_s=1) as (handshake, server):
        plc.write(7)
        handshake.answer(1, GOOD)
        assert "silent" in wait(lambda: server.link.fault)
        wait(lambda: select.select([plc.client.socket], [], [], 0)[0])  # the station has closed the connection
        plc.connect()
        assert plc.read().verdict == "ERROR"


def test_a_write_to_the_wrong_place_is_refused_and_changes_nothing(plc):
    with station_for(plc):
        for reply in (
            plc.client.write_register(3, 1),
            plc.client.write_registers(0, [5, 1]),
            plc.client.write_coil(0, True),
        ):
            assert reply.isError()
        assert plc.read().ready


def test_a_port_in_use_is_named(plc):
    with station_for(plc), pytest.raises(LineError, match=f"port {plc.port}: .*in use"), station_for(plc):
        pass


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([0, 1, 2, "good", "bad", "break"]), max_size=30))
def test_ok_is_shown_only_for_the_last_picture_over_an_unbroken_link(events):
    pictures, judged, broken = [], [], False
    handshake = Handshake(lambda: pictures.append(None) or len(pictures), lambda: True)
    for event in events:
        if event == "break":
            handshake.withdraw()
            broken = True
        elif isinstance(event, int):
            before = len(pictures)
            handshake.set_trigger(event)
            broken &= len(pictures) == before
        elif len(judged) < len(pictures):
            judged.append(event)
            handshake.answer(len(judged), GOOD if event == "good" else BAD)
        registers = handshake.registers()
        deserved = registers[Register.TRIGGER] and not broken and judged[len(pictures) - 1 :] == ["good"]
        assert registers[Register.OK] == bool(deserved)
