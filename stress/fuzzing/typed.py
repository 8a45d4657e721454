"""What people type or edit: settings, the PIN, labels and the layout of datasets, dates, and feature files."""

import shutil
from pathlib import Path
from random import Random

from pcb_inspector.sources.camera.values import Transport
from pcb_inspector.store.alarms import Alarms
from pcb_inspector.store.dates import parse_since, parse_until
from pcb_inspector.store.pin import pin_matches, set_pin
from pcb_inspector.store.setting_values import Settings
from pcb_inspector.store.settings import load_settings, save_settings, settings_path
from pcb_inspector.training.datasets import find_boards, find_pairs
from pcb_inspector.training.labels import read_labels
from stress.fuzzing import Case, damage

_BOX = "<bndbox><xmin>10</xmin><ymin>20</ymin><xmax>30</xmax><ymax>40</ymax></bndbox>"
_LABELS = {
    "a.txt": "10 20 30 40 3\n5 5 9 9 1\n",
    "a.xml": '<?xml version="1.0" encoding="utf-8"?><annotation><size><width>64</width><height>64</height></size>'
    f"<object><name>short</name>{_BOX}</object></annotation>",
}
_FOLDERS = ["good", "Bad", "clean", "defect", "PCB_USED", "images", "Annotations", "PCBData", "g_not", "short", "x"]
_FILES = ["01.jpg", "01.PNG", "01.xml", "01.txt", "01_test.jpg", "01_temp.jpg", "01_short_01.jpg", "01_short_01.xml"]
_DATES = ["2026-03-14 06:00:30.5+01:00", "14.03.2026", "March 14, 2026 6 pm", "2026년 3월 14일", "yesterday 06:00"]


def settings(_: Path) -> Case:
    save_settings(Settings())
    sound = settings_path().read_text("utf-8").replace("recipes =", "recipes =\n\tRLY-* -> relay")

    def case(rng: Random) -> None:
        settings_path().write_bytes(damage.of_text(sound, rng))
        loaded = load_settings()
        Alarms(loaded.alarms)
        assert loaded.evidence.budget_bytes >= 0

    return case


def pin(folder: Path) -> Case:
    set_pin("2468")
    sound = (folder / "pin.json").read_bytes()

    def case(rng: Random) -> None:
        (folder / "pin.json").write_bytes(rng.choice([damage.of_bytes, damage.of_json])(sound, rng))
        assert not pin_matches(rng.choice(damage.WORDS)), "a damaged file let a wrong PIN in"

    return case


def labels(folder: Path) -> Case:
    def case(rng: Random) -> None:
        name, sound = rng.choice(list(_LABELS.items()))
        (folder / name).write_bytes(damage.of_text(sound, rng))
        boxes = [label.box for label in read_labels(folder / name).defects]
        assert all(x0 < x1 and y0 < y1 for x0, y0, x1, y1 in boxes)

    return case


def datasets(folder: Path) -> Case:
    def case(rng: Random) -> None:
        shutil.rmtree(root := folder / "dataset", ignore_errors=True)
        folders = [root.joinpath(*rng.choices(_FOLDERS, k=rng.randrange(3))) for _ in range(3)]
        for _ in range(rng.randint(1, 7)):
            path = rng.choice(folders) / rng.choice(_FILES)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(_LABELS.get(f"a{path.suffix}", "a picture"), "utf-8")
        samples = rng.choice([find_boards, find_pairs])(root)
        assert all(sample.is_bad for sample in samples if sample.labels and sample.labels.defects)

    return case


def dates(_: Path) -> Case:
    def case(rng: Random) -> None:
        text = damage.of_words(rng.choice(_DATES), rng)
        assert parse_since(text) <= parse_until(text)

    return case


def features(_: Path) -> Case:
    """On pylon's emulator, which opens no socket."""
    from pcb_inspector.sources.camera import basler

    serial = basler.list_cameras(Transport.EMULATOR)[0].serial
    basler.feature_file(serial).parent.mkdir()
    sound = "# {05D8C294-F295-4dfb-9D01-096BD04049F4}\nPixelFormat\tMono8\nWidth\t640\nHeight\t480\n# the end\n"

    def case(rng: Random) -> None:
        basler.feature_file(serial).write_bytes(damage.of_text(sound, rng))
        driver = basler.open_camera(Transport.EMULATOR, serial)
        assert driver
        driver.close()

    return case
