"""Results through a real mosquitto."""

import socket
import subprocess

import pytest

from pcb_inspector.inspection.values import Frame
from pcb_inspector.production import Production
from pcb_inspector.sources.camera.source import CameraSource
from pcb_inspector.station import Mode, Station
from pcb_inspector.store.lots import Lot
from pcb_inspector.store.recipes import load_recipe


@pytest.fixture
def record_boards(product):
    def record_boards(count, mode=Mode.PRODUCTION):
        with Station(load_recipe(product.recipe), mode=mode) as station:
            list(station.run([Frame("camera", None, "no picture")] * count))

    return record_boards


@pytest.fixture(scope="module")
def certificates(tmp_path_factory):
    """Three self-signed ones."""
    folder = tmp_path_factory.mktemp("certificates")
    for name in ("broker", "station", "other"):
        request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2"
        details = f"-subj /CN={name} -addext subjectAltName=IP:127.0.0.1 -keyout {name}.key -out {name}.pem"
        subprocess.run(f"{request} {details}".split(), cwd=folder, check=True, capture_output=True)
    return folder


def test_every_record_arrives_though_the_broker_is_stopped_in_mid_lot(
    mosquitto, configure, emulator, product, wait, query
):
    configure(station={"id": "AOI 2"}, mes=mosquitto.settings)
    emulator.serve([min(product.good.iterdir()), min(product.bad.iterdir())])
    mosquitto.start()
    with (
        mosquitto.mes_listening(),
        Station(load_recipe(product.recipe), mode=Mode.PRODUCTION, lot=Lot("L-17", "Shift A")) as station,
        Production(station, CameraSource(emulator.id)) as production,
    ):
        boards = production.run()

        def inspect(numbers):
            for number in numbers:
                production.trigger(f"SN-{number}")
                next(boards)

        inspect(range(1, 5))
        wait(lambda: mosquitto.received)
        mosquitto.stop()
        inspect(range(5, 9))
        wait(lambda: production.state.mes.fault and production.state.waiting >= 4)
        mosquitto.start()
        inspect(range(9, 13))
        wait(lambda: len(mosquitto.first_arrivals()) == 12 and not query("SELECT * FROM outbox"))
        wait(lambda: production.state.mes.up and production.state.waiting == 0)
        log_id = station.log.identity
    assert mosquitto.first_arrivals() == list(range(1, 13))
    told = {(each["record_id"], each["serial"], each["verdict"], each["score"]) for each in mosquitto.received}
    assert told == set(query("SELECT id, serial, verdict, score FROM inspections"))
    ng = next(each for each in mosquitto.received if each["verdict"] == "NG")
    assert (ng["topic"], ng["station_id"], ng["log_id"]) == ("pcb-inspector/AOI 2/results", "AOI 2", log_id)
    assert (ng["lot"], ng["operator"], ng["recipe"], ng["revision"]) == ("L-17", "Shift A", "recipe", 1)
    assert len(ng["defects"][0]["box"]) == 4


def test_a_broker_that_never_answers_holds_up_nothing(
    mosquitto, configure, command, emulator, product, query, monkeypatch, wait
):
    monkeypatch.setattr("pcb_inspector.line.broker.ANSWER_TIMEOUT_S", 1e6)
    monkeypatch.setattr("pcb_inspector.line.mes.FAREWELL_S", 0.1)
    configure(mes=mosquitto.settings | {"protocol": "3.1.1"})
    emulator.serve([product.golden])
    with socket.create_server(("127.0.0.1", mosquitto.port)):
        status, lines, notes = command(
            "inspect", "--camera", emulator.id, "--recipe", product.recipe, "--count", 2, "--json"
        )
    assert (status, len(lines)) == (0, 2)
    assert "Not yet sent to the MES: 2 records" in notes

    status, _, notes = command("send")
    assert (status, "cannot be reached" in notes) == (2, True)
    mosquitto.start()
    with mosquitto.mes_listening():
        assert command("send")[0] == 0
        wait(lambda: mosquitto.first_arrivals() == [1, 2])
    assert query("SELECT * FROM outbox") == []


def test_only_production_with_the_mes_on_fills_the_outbox(mosquitto, configure, record_boards, query):
    record_boards(1)
    configure(mes=mosquitto.settings)
    for mode in (Mode.OFFLINE, Mode.DEMO, Mode.PRODUCTION):
        record_boards(1, mode)
    assert query("SELECT * FROM outbox") == [(4,)]


def test_tls_and_login_and_each_way_of_getting_them_wrong(
    mosquitto, certificates, configure, record_boards, command, query, wait
):
    passwords, rights = mosquitto.folder / "passwords", mosquitto.folder / "rights"
    subprocess.run(["mosquitto_passwd", "-c", "-b", passwords, "aoi", "hush 1"], check=True, capture_output=True)
    rights.write_text("user aoi\ntopic write pcb-inspector/#\n")
    mosquitto.start(
        f"password_file {passwords}",
        f"acl_file {rights}",
        f"certfile {certificates / 'broker.pem'}",
        f"keyfile {certificates / 'broker.key'}",
        f"cafile {certificates / 'station.pem'}",
        "require_certificate true",
    )
    right = mosquitto.settings | {"username": "aoi", "password": "hush 1", "tls": True}
    right |= {"ca_file": certificates / "broker.pem"}
    right |= {"certificate_file": certificates / "station.pem", "key_file": certificates / "station.key"}
    configure(mes=right)
    record_boards(2)
    with mosquitto.mes_listening():
        for slip, cause in [
            ({"password": "hush 2"}, "refused the login"),
            ({"topic": "elsewhere"}, "refused a message to elsewhere: not authorized"),
            ({"ca_file": certificates / "other.pem"}, "certificate verify failed"),
            ({"ca_file": ""}, "certificate verify failed"),
            ({"host": "localhost"}, "Hostname mismatch"),
            ({"ca_file": certificates / "typo.pem"}, "cannot use the certificate"),
            ({"certificate_file": "", "key_file": ""}, "the MES broker at"),
        ]:
            configure(mes=right | slip)
            status, _, notes = command("send")
            assert (status, cause in notes, "hush" in notes) == (2, True, False), notes
        assert len(query("SELECT * FROM outbox")) == 2
        configure(mes=right)
        assert command("send")[0] == 0
        wait(lambda: mosquitto.first_arrivals() == [1, 2])
