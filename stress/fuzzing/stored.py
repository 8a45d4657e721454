"""What programs write: pictures, recipes and their exports, models, checkpoints, evidence and reviews."""

import hashlib
import io
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from functools import cache
from pathlib import Path
from random import Random
from typing import Any

import cv2
import numpy as np
import PIL.Image

from pcb_inspector.autoencoder.runtime import open_inspector
from pcb_inspector.inspection.values import Area, Frame, Learned, Variant, Verdict
from pcb_inspector.sources.decode import read_image
from pcb_inspector.store import evidence as kept
from pcb_inspector.store.archive import export_recipe, import_recipe
from pcb_inspector.store.history import history
from pcb_inspector.store.log import Log, Mode
from pcb_inspector.store.recipes import Recipe, load_recipe, save_taught
from pcb_inspector.store.reviews import BoardLabel, Choice, Reviews, reviews_path
from pcb_inspector.store.search import local_text, read_record
from pcb_inspector.synthetic.samples import sample_boards
from pcb_inspector.teaching.report import Taught
from pcb_inspector.teaching.teach import teach
from pcb_inspector.teaching.untaught import untaught_reference
from stress.fuzzing import Case, damage

_SAVED_AS: list[tuple[str, str, dict[str, Any]]] = [
    *(("JPEG", "RGB", options) for options in ({}, {"progressive": True})),
    *(("PNG", mode, {}) for mode in ("RGB", "P", "I;16")),
    *(("BMP", mode, {}) for mode in ("RGB", "P")),
    *(("TIFF", mode, {}) for mode in ("RGB", "RGBA", "I;16")),
    *(("TIFF", "RGB", options) for options in ({"compression": "tiff_lzw"}, {"big_tiff": True})),
]


@cache
def _product() -> tuple[Taught, Frame]:
    """A recipe with every optional part, and a board with a bold spot."""
    board = sample_boards(1, good=1, bad=0, size=(320, 240))[0].pixels
    taught = teach([Frame("good", board)], quick=True)
    golden, tolerance = taught.reference.golden, taught.reference.tolerance
    learned = Learned(np.full_like(tolerance, 0.3), (Variant((8, 8, 24, 24), golden[8:24, 8:24]),))
    area = Area(((30.0, 30.0), (50.0, 30.0), (50.0, 50.0)), 2.0, "pads")
    reference = replace(taught.reference, learned=learned, areas=(area,), code_places=((60, 8, 80, 28),))
    return replace(taught, reference=reference), Frame("bad", cv2.circle(board.copy(), (200, 160), 9, (0, 0, 255), -1))


def _check_recipe(recipe: Recipe) -> None:
    """An engineer may set a threshold, size or area that passes the spot. No other change may."""
    taught, bad = _product()
    assert all(local_text(entry.created) for entry in history(recipe.folder))
    reference = replace(recipe.reference, min_size_px=0, areas=taught.reference.areas)
    inspection = open_inspector(reference, mm_per_px=recipe.mm_per_px).inspect(bad, 1)
    assert inspection.verdict is not Verdict.OK, "a bad board passed"


def pictures(folder: Path) -> Case:
    drawn, exif, samples = PIL.Image.effect_mandelbrot((48, 32), (-2, -1, 1, 1), 20), PIL.Image.Exif(), []
    exif[PIL.ExifTags.Base.Orientation] = 6
    for kind, mode, options in _SAVED_AS:
        drawn.convert(mode).save(file := io.BytesIO(), kind, exif=exif, **options)
        samples.append(file.getvalue())

    def case(rng: Random) -> None:
        (folder / "board.png").write_bytes(damage.of_picture(rng.choice(samples), rng))
        pixels = read_image(folder / "board.png")
        assert pixels.dtype == np.uint8 and pixels.shape[2] == 3

    return case


def recipes(folder: Path) -> Case:
    """A damaged file is named after its new content, as a hostile one would be."""
    sound = save_taught(folder / "sound", _product()[0], 0.05).folder

    def case(rng: Random) -> None:
        shutil.rmtree(copy := folder / "copy", ignore_errors=True)
        revision = shutil.copytree(sound, copy) / "revision-0001.json"
        file = rng.choice([revision] * 4 + sorted(copy.iterdir()) + [*copy.glob("*.onnx")] * 2)
        file.write_bytes(content := damage.of_file(file.name, file.read_bytes(), rng))
        if file != revision:
            stem = f"{file.stem.partition('-')[0]}-{hashlib.sha256(content).hexdigest()[:16]}"
            revision.write_text(revision.read_text().replace(file.stem, file.rename(file.with_stem(stem)).stem))
        _check_recipe(load_recipe(copy))

    return case


def archives(folder: Path) -> Case:
    export_recipe(save_taught(folder / "sound", _product()[0]).folder, file := folder / "sound.pcbrecipe")
    sound, before = file.read_bytes(), {*folder.iterdir(), folder / "recipes"}

    def case(rng: Random) -> None:
        shutil.rmtree(folder / "recipes", ignore_errors=True)
        file.write_bytes(damage.of_zip(sound, rng))
        try:
            recipe = import_recipe(file)
        finally:
            assert set(folder.iterdir()) <= before, "a file was written outside the recipe"
        assert recipe.folder.parent == folder / "recipes"
        _check_recipe(recipe)

    return case


def evidence(_: Path) -> Case:
    """Of a small board, and of one that is large enough to be kept as its frame and placing."""
    taught, bad = _product()
    large = sample_boards(2, good=1, bad=0, size=(1300, 1000))[0].pixels
    as_jpeg = Frame("large", large, jpeg=cv2.imencode(".jpg", large)[1].tobytes())
    log, samples = Log(), []
    for reference, frame in (
        (taught.reference, replace(bad, masked=((1, 2, 30, 40),))),
        (untaught_reference(large), as_jpeg),
    ):
        number = log.record(open_inspector(reference).inspect(frame, 1), Mode.PRODUCTION, frame=frame)
        samples.append((read_record(log, number), path := kept.evidence_path(log, number), path.read_bytes()))
    inspector = open_inspector(taught.reference)

    def case(rng: Random) -> None:
        record, path, sound = rng.choice(samples)
        path.write_bytes(damage.of_zip(sound, rng))
        if shown := kept.read_pictures(log, record):
            assert shown.board.shape == shown.restored.shape == shown.golden.shape
            assert np.multiply(shown.defect_map.shape, 4).tolist() == list(shown.golden.shape[:2])
        if (frame := kept.read_frame(log, record)) and record.source == bad.source:
            inspector.inspect(frame, 1)

    return case


def reviews(folder: Path) -> Case:
    taught, bad = _product()
    (picture := folder / "bad.png").write_bytes(b"a picture")
    with Reviews() as file:
        board = file.keep_result(file.recognise(picture, "j"), "j", open_inspector(taught.reference).inspect(bad, 1))
        file.set_labels([replace(board, label=BoardLabel.BAD)])
        file.remember(Choice((folder,), folder))
    sound = reviews_path().read_bytes()
    cells = {"results": "threshold score reason peaks marks", "labels": "label", "last_choice": "paths recipe"}

    def case(rng: Random) -> None:
        for path in folder.glob("reviews.sqlite*"):
            path.unlink()
        reviews_path().write_bytes(sound)
        if rng.random() < 0.3:
            reviews_path().write_bytes(damage.of_bytes(sound, rng))
        else:
            table = rng.choice(["results"] * 2 + list(cells))
            _damage_cell(table, rng.choice(cells[table].split()), rng)
        with Reviews() as file:
            file.last_choice()
            if result := file.recognise(picture, "j").result:
                assert result.verdict(1) is not Verdict.OK, "a bad board passed"
                assert all(map(np.isfinite, result.peaks.values()))
                result.calls(1)

    return case


def _damage_cell(table: str, column: str, rng: Random) -> None:
    with closing(sqlite3.connect(reviews_path(), isolation_level=None)) as connection:
        connection.executescript("PRAGMA ignore_check_constraints = ON; PRAGMA synchronous = OFF")
        (old,) = connection.execute(f"SELECT {column} FROM {table}").fetchone()
        new = rng.choice([0, -1, 0.5, float("inf"), "", "x", "[1]", "null", b"\xff"])
        if str(old).startswith(("[", "{")) and rng.random() < 0.7:
            new = damage.of_json(old, rng).decode()
        connection.execute(f"UPDATE {table} SET {column} = ?", [new])
