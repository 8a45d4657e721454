"""A pymodbus peer against the whole station, on pylon's emulated camera."""

import json
import threading
from contextlib import contextmanager

import pytest
from pymodbus.exceptions import ModbusException

from pcb_inspector.production import Production
from pcb_inspector.sources.camera.source import CameraSource
from pcb_inspector.sources.camera.values import Trigger
from pcb_inspector.station import Mode, Station
from pcb_inspector.store.errors import LogError
from pcb_inspector.store.log import Log
from pcb_inspector.store.recipes import load_recipe


@pytest.fixture(autouse=True)
def good_then_bad(emulator, product, plc, configure):
    emulator.serve([min(product.good.iterdir()), min(product.bad.iterdir())])
    configure(plc=plc.settings, evidence={"ok_days": 0}, alarms={"repeats": 0})


@pytest.fixture
def running(emulator, product, plc, wait):
    """The station on a thread, as the window runs it."""

    @contextmanager
    def running(trigger=Trigger.SOFTWARE, failures=None):
        made = []

        def work():
            with (
                Station(load_recipe(product.recipe), mode=Mode.PRODUCTION) as station,
                Production(station, CameraSource(emulator.id, trigger)) as production,
            ):
                made.append(production)
                try:
                    list(production.run())
                except LogError as error:
                    failures.append(error)

        (thread := threading.Thread(target=work)).start()
        production = wait(lambda: made)[0]
        try:
            plc.connect()
            yield production
        finally:
            production.stop()
            thread.join()

    return running


def test_a_hundred_handshakes_with_the_station_killed_in_mid_cycle(station_process, emulator, product, plc, query):
    arguments = ("--camera", emulator.id, "--recipe", product.recipe)
    station = station_process(*arguments)
    plc.connect()
    answers = [plc.cycle(number) for number in range(1, 50)]
    assert answers[-1].ok  # the verdict that must not outlive the station

    with Log() as log, log.writing():  # board 50 cannot be recorded, so the station stays in mid-cycle
        plc.write(50)
        assert plc.read().busy
        station.kill()
        station.wait()
    with pytest.raises((ModbusException, OSError)):
        plc.read()

    station = station_process(*arguments, "--count", 51)
    plc.connect()
    fresh = plc.read()
    assert (fresh.verdict, fresh.answered, fresh.results) == (None, 0, 0)
    answers += [plc.cycle(number) for number in range(50, 101)]

    served = ["OK", "NG"] * 26
    assert [answer.verdict for answer in answers] == served[:49] + served[:51]
    assert [answer.results for answer in answers] == [*range(1, 50), *range(1, 52)]
    records = query("SELECT id, verdict FROM inspections WHERE mode = 'production' ORDER BY id")
    assert records == [(answer.record_id, answer.verdict) for answer in answers]
    assert [json.loads(line)["record_id"] for line in station.stdout] == [each.record_id for each in answers[49:]]
    assert station.wait() == 1


def test_a_board_triggered_by_key_does_not_answer_the_plc(running, plc):
    with running() as production:
        production.trigger()  # takes the good board
        answer = plc.cycle(1)
    assert (answer.verdict, answer.record_id, answer.results) == ("NG", 2, 1)


def test_with_a_hardware_trigger_the_pulse_after_the_request_answers_it(running, plc, emulator, wait, query):
    with running(Trigger.HARDWARE) as production:
        emulator.pulse()  # takes the good board
        wait(lambda: query("SELECT id FROM inspections"))
        production.scan("SN-2")
        plc.write(1)
        assert plc.read().busy
        emulator.pulse()
        assert plc.await_answer(1).verdict == "NG"
        plc.write(0)
    assert query("SELECT serial, verdict FROM inspections") == [(None, "OK"), ("SN-2", "NG")]


def test_the_late_picture_of_an_abandoned_hardware_cycle_releases_no_other_board(running, plc, emulator, query):
    with running(Trigger.HARDWARE):
        for trigger in (1, 0, 2):
            plc.write(trigger)
        emulator.pulse()  # the good board's picture comes only now, with the bad board under the camera
        assert plc.await_answer(2).verdict == "ERROR"
        plc.write(3)
        emulator.pulse()
        assert plc.await_answer(3).verdict == "NG"
        plc.write(0)
    assert "may show the earlier board" in query("SELECT reason FROM inspections")[0][0]


@pytest.mark.parametrize("trigger", [Trigger.SOFTWARE, Trigger.HARDWARE])
def test_without_its_camera_the_station_is_not_ready_and_answers_error(running, plc, emulator, wait, query, trigger):
    with running(trigger) as production:
        emulator.unplug()
        wait(lambda: not plc.read().ready)
        production.scan("SN-1")
        plc.write(1)
        assert plc.await_answer(1).verdict == "ERROR"
        plc.write(0)
        emulator.plug_in()
        wait(lambda: plc.read().ready)
        plc.write(2)
        if trigger is Trigger.HARDWARE:
            emulator.pulse()
        assert plc.await_answer(2).verdict == "OK"
        plc.write(0)
    assert query("SELECT serial, verdict FROM inspections") == [("SN-1", "ERROR"), (None, "OK")]


def test_a_board_that_cannot_be_recorded_is_never_answered(running, plc, wait, query):
    with running(failures=(failures := [])):
        query("CREATE TRIGGER full BEFORE INSERT ON inspections BEGIN SELECT RAISE(FAIL, 'disk is full'); END")
        with pytest.raises((ModbusException, OSError)):
            plc.write(1)
            wait(lambda: plc.read().ok)
    assert "disk is full" in str(failures[0])


def test_a_watched_folder_cannot_answer_the_plc(command, product, tmp_path):
    status, lines, notes = command("inspect", "--watch", tmp_path, "--recipe", product.recipe, "--json")
    assert (status, lines) == (2, [])
    assert "cannot answer the PLC" in notes
