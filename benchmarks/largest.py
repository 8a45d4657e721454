"""Teaches and inspects through the command line at the limits on a picture's size, and prints the peak memory.

python -m benchmarks.largest [WIDTH HEIGHT]
"""

import json
import os
import sys
import tempfile
from pathlib import Path

import cv2
import numpy as np

from benchmarks.meters import usage
from benchmarks.table import mb, whole_s
from harness import PROGRAM
from harness.blots import blotted
from pcb_inspector.inspection.geometry import overlap
from pcb_inspector.inspection.values import Image
from pcb_inspector.synthetic.samples import sample_boards

LONGEST, LARGEST = (32_760, 800), (14_600, 10_958)
_PIECE_PX = 400
_GOOD_BOARDS = 3


def patchwork(width: int, height: int) -> Image:
    """Random pieces of one drawn board: drawing all of it would take longer than the measurement."""
    rng = np.random.default_rng(0)
    drawn = sample_boards(1, good=1, bad=0, size=(1400, 1400))[0].pixels[200:-200, 200:-200]
    board = np.empty((height, width, 3), np.uint8)
    for top in range(0, height, _PIECE_PX):
        for left in range(0, width, _PIECE_PX):
            place = board[top : top + _PIECE_PX, left : left + _PIECE_PX]
            x, y = rng.integers(0, len(drawn) - _PIECE_PX, 2)
            place[:] = np.rot90(drawn, int(rng.integers(4)))[y : y + place.shape[0], x : x + place.shape[1]]
    return board


def write_boards(folder: Path, width: int, height: int) -> None:
    """Each a little aside of the last. The bad one has a spot of 12 pixels near its far corner."""
    board = patchwork(width + 8, height + 8)
    for number, name in enumerate([*(f"teach/{n}" for n in range(_GOOD_BOARDS)), "lot/good", "lot/spot"]):
        if name == "lot/spot":
            board = blotted(board, (width - 200, height - 200), 6)
        (folder / name).parent.mkdir(exist_ok=True)
        cv2.imwrite(str(folder / f"{name}.jpg"), board[number : number + height, number : number + width])


def run(*arguments: object) -> list[bytes]:
    with tempfile.TemporaryFile() as output:
        spent_s, peak = usage(*PROGRAM, *arguments, output=output)
        print(f"  {arguments[0]}: {mb(peak)}, {whole_s(spent_s)}")
        output.seek(0)
        return output.readlines()


def measure(width: int, height: int) -> bool:
    print(f"{width} x {height} pixels", flush=True)
    with tempfile.TemporaryDirectory() as temporary:
        folder, os.environ["PCB_INSPECTOR_HOME"] = Path(temporary), temporary
        write_boards(folder, width, height)
        run("teach", folder / "teach", "--recipe", "largest", "--quick")
        lines = run("inspect", folder / "lot", "--recipe", "largest", "--json")
    boards = [json.loads(line) for line in lines]
    for board in boards:
        calls = [call["box"] for call in board.get("defects", [])]
        print(f"  {Path(board['image']).stem}: {board['verdict']} {board.get('reason') or calls}", flush=True)
    spot = (width - 210, height - 210, width - 198, height - 198)
    found = any(overlap(call["box"], spot) for call in boards[-1].get("defects", []))
    return found and [board["verdict"] for board in boards] == ["OK", "NG"]


if __name__ == "__main__":
    sizes = [tuple(map(int, sys.argv[1:]))] if sys.argv[1:] else [LONGEST, LARGEST]
    sys.exit(sum(not measure(*size) for size in sizes))
