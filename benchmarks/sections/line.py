"""A station on a line: the camera's cycle with a PLC and an MES, and the reading of codes."""

import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from time import perf_counter

import numpy as np
import zxingcpp

from benchmarks.meters import median_s
from benchmarks.table import Table, ms, spread
from benchmarks.work import SIZES, Work
from harness import PROGRAM
from harness.camera import CAMERA, serve
from harness.loopback import is_listening
from harness.mosquitto import running_mes
from harness.plc import Plc
from harness.waiting import LOOK_EVERY_S, PATIENCE_S, wait_for
from pcb_inspector.inspection.values import Image
from pcb_inspector.line.codes import read_codes
from pcb_inspector.paths import data_folder
from pcb_inspector.sources.decode import read_image
from pcb_inspector.store.settings import save_settings, settings_from

_EMULATORS_LONGEST_PX = 4096
_SERIAL = "RLY-424242"


def measure(work: Work) -> Iterator[Table]:
    yield _cycles(work)
    yield _codes(work)


def _cycles(work: Work) -> Table:
    count = work.many(20)
    table = Table(
        "A camera's cycle",
        f"From the PLC's trigger, over {count} good boards: the median and the 95th percentile. The colour camera is "
        "pylon's emulator, which has no cable and no frame as large as 16 MP. The PLC is a Modbus client that "
        f"asks every {ms(LOOK_EVERY_S)}, and the broker is Mosquitto; both are on loopback and share the cores. "
        "The record and its evidence are on the disk before the PLC gets its verdict.",
        ["Frame", "Through", "Until the PLC has the verdict", "Until the MES has the record"],
    )
    for size in (size for size in work.sizes if max(SIZES[size][0]) <= _EMULATORS_LONGEST_PX):
        serve(work.saved_as(size, "png"))
        recipe = work.recipe(size)
        stations = {
            "command line": (*PROGRAM, "inspect", "--camera", CAMERA, "--recipe", recipe, "--count", count),
            "window": (sys.executable, "-m", "benchmarks.desk", "produce", recipe, count),
        }
        for name, command in stations.items():
            table.add(f"{size:g} MP", name, *map(spread, _run_line(command, count)))
    return table


def _run_line(command: tuple[object, ...], count: int) -> tuple[list[float], list[float]]:
    """Each board's time to the PLC, and to the MES."""
    shutil.rmtree(brokers := data_folder() / "broker", ignore_errors=True)
    brokers.mkdir()
    with running_mes(brokers) as mes, closing(Plc()) as plc:
        save_settings(settings_from({"plc": plc.settings, "mes": mes.settings}))
        station = subprocess.Popen([str(word) for word in command], stdout=subprocess.DEVNULL)
        try:
            wait_for(lambda: station.poll() is not None or is_listening(plc.port), "the station to listen")
            boards = [_one_board(plc, number) for number in range(1, count + 1)]
            wait_for(lambda: len(mes.arrived_s) == count, "the messages to the MES")
            station.wait(PATIENCE_S)
        finally:
            station.kill()
            station.wait()
    return [spent_s for _, _, spent_s in boards], [mes.arrived_s[record] - asked_s for record, asked_s, _ in boards]


def _one_board(plc: Plc, number: int) -> tuple[int, float, float]:
    """Its record, the moment of its trigger, and the time until its verdict."""
    plc.await_ready()
    asked_s = perf_counter()
    plc.write(number)
    answer = plc.await_answer(number)
    spent_s = perf_counter() - asked_s
    if answer.error:
        raise RuntimeError("a board was not inspected, so its time says nothing")
    plc.write(0)
    return answer.record_id, asked_s, spent_s


def _codes(work: Work) -> Table:
    runs = 1 if work.trial else 3
    table = Table(
        "Reading codes",
        f"What switching codes on adds to each board: the search of a whole frame. Medians of {runs}.",
        ["Frame", "With a Data Matrix code", "With a QR code", "With none"],
    )
    for size in (size for size in work.sizes if size <= work.large):
        board = read_image(work.boards(size, "good")[0])
        coded = [_stamped(board, kind) for kind in ("DataMatrix", "QRCode")]
        if any([code.text for code in read_codes(each)] != [_SERIAL] for each in coded):
            raise RuntimeError("a code was not read")
        table.add(f"{size:g} MP", *(ms(median_s(partial(read_codes, each), runs)) for each in (*coded, board)))
    return table


def _stamped(board: Image, kind: str) -> Image:
    code = np.array(zxingcpp.create_barcode(_SERIAL, zxingcpp.barcode_format_from_str(kind)).to_image(scale=6))
    stamped, top, left = board.copy(), len(board) // 5, board.shape[1] // 5
    stamped[top : top + code.shape[0], left : left + code.shape[1]] = code[..., None]
    return stamped
