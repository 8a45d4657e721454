"""Run by test_limits.py in a child: offers tiny files that claim huge pictures to every route, under a memory cap."""

import hashlib
import json
import shutil
import struct
import sys
import zipfile
import zlib
from pathlib import Path

import cv2
import numpy as np

import pcb_inspector
from pcb_inspector.errors import InspectorError
from pcb_inspector.gui.review.thumbnails import read_thumbnail
from pcb_inspector.store import evidence
from pcb_inspector.store.log import Log
from pcb_inspector.store.recipes import load_recipe
from pcb_inspector.store.search import read_record
from pcb_inspector.training.datasets import Sample
from pcb_inspector.training.pairs import load_pair
from stress.fuzz import memory_cap


def claims(width, height):
    png, jpeg, bmp = (
        cv2.imencode(kind, np.zeros((8, 8, 3), np.uint8))[1].tobytes() for kind in (".png", ".jpg", ".bmp")
    )
    header, frame = b"IHDR" + struct.pack(">II", width, height) + png[24:29], jpeg.index(b"\xff\xc0") + 5
    tags = {256: width, 257: height, 258: 8, 262: 1, 273: 8, 279: 1}
    table = b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in tags.items())
    return {
        "png": png[:12] + header + zlib.crc32(header).to_bytes(4) + png[33:],
        "jpg": jpeg[:frame] + struct.pack(">HH", height, width) + jpeg[frame + 4 :],
        "bmp": bmp[:18] + struct.pack("<ii", width, height) + bmp[26:],
        "tif": b"II*\0" + struct.pack("<IH", 8, len(tags)) + table + bytes(4),
    }


def as_golden_of_recipe(file):
    copy = shutil.copytree(recipe.folder, file.with_suffix(".recipe"))
    name = f"golden-{hashlib.sha256(file.read_bytes()).hexdigest()[:16]}.png"
    shutil.copy(file, copy / name)
    revision = json.loads((copy / "revision-0001.json").read_text())
    revision["assets"]["golden"] = name
    (copy / "revision-0001.json").write_text(json.dumps(revision))
    load_recipe(copy)


def as_evidence(file):
    with Log() as log:
        with zipfile.ZipFile(evidence.evidence_path(log, 1), "w") as archive:
            archive.write(file, "frame.png")
            archive.writestr("masked.json", "[]")
        evidence.read_frame(log, read_record(log, 1))


def answer(route, given):
    try:
        return route(given)
    except InspectorError as error:
        return str(error)


folder, recipe, board = Path(sys.argv[1]), load_recipe(sys.argv[2]), Path(sys.argv[3])
ARRAY_ROUTES = {
    "inspect": lambda given: next(pcb_inspector.inspect(given, recipe=recipe)).reason,
    "teach": lambda given: pcb_inspector.teach(given, "new", quick=True),
}
FILE_ROUTES = ARRAY_ROUTES | {
    "golden": lambda file: next(pcb_inspector.inspect(board, golden=file)).reason,
    "dataset": lambda file: load_pair(Sample("", file, "", None, file)),
    "recipe": as_golden_of_recipe,
    "evidence": as_evidence,
    "thumbnail": lambda file: read_thumbnail(file).image.isNull(),
}
next(pcb_inspector.inspect(board, recipe=recipe))  # makes record 1, and starts the threads
answers = {}
with memory_cap(2**30):
    for width, height in [(60_000, 60_000), (13_000, 12_500), (32_761, 100)]:
        for kind, content in claims(width, height).items():
            (file := folder / f"{width}-{kind}.{kind}").write_bytes(content)
            answers |= {f"{name} {file.name}": answer(route, file) for name, route in FILE_ROUTES.items()}
        array = np.broadcast_to(np.uint8(7), (height, width, 3))
        answers |= {f"{name} {width}": answer(route, array) for name, route in ARRAY_ROUTES.items()}
print(json.dumps(answers))
