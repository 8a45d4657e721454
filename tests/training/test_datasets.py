import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pcb_inspector.inspection.geometry import overlap, window_of
from pcb_inspector.inspection.values import Kind
from pcb_inspector.training.datasets import find_boards, find_pairs
from pcb_inspector.training.labels import DatasetError, Label, read_labels
from pcb_inspector.training.pairs import load_pair
from pcb_inspector.training.split import split, unseen
from pcb_inspector.training.train import train

STEM = "01_spurious_copper_07"
IMAGE, LABELS = f"images/Spurious_copper/{STEM}.jpg", f"Annotations/Spurious_copper/{STEM}.xml"


def test_hripcb_is_read_without_its_rotated_repeats(hripcb):
    samples = find_pairs(hripcb)
    assert [sample.design for sample in samples] == ["01"] * 12 + ["10"] * 3
    assert {sample.reference.name for sample in samples} == {"01.JPG", "10.JPG"}
    assert {label.kind for sample in samples for label in sample.labels.defects} == {Kind.SPURIOUS_COPPER}


def test_deeppcb_is_read_as_published_and_a_missing_template_is_named(tmp_path, drawing):
    group = tmp_path / "PCBData" / "group00041"
    drawing.save(group / "00041" / "00041000_test.jpg", drawing.design(0))
    drawing.save(group / "00041" / "00041000_temp.jpg", drawing.design(0))
    drawing.save(group / "00041_not" / "00041000.txt", "10 20 30 40 1\n50 60 70 80 6\n")
    (sample,) = find_pairs(tmp_path)
    assert (sample.design, sample.reference.name) == ("00041", "00041000_temp.jpg")
    assert sample.labels.defects == (Label((10, 20, 30, 40), Kind.OPEN_CIRCUIT), Label((50, 60, 70, 80), Kind.PIN_HOLE))
    sample.labels.file.write_text("\n")
    with pytest.raises(DatasetError, match=r"00041000\.txt are malformed: the file is empty"):
        find_pairs(tmp_path)
    sample.reference.unlink()
    with pytest.raises(DatasetError, match=r"00041000_test\.jpg has no reference"):
        find_pairs(tmp_path)


@pytest.mark.parametrize(("defect", "clean"), [("defect", "clean"), ("Defective", "GOOD"), ("input", "target")])
def test_paired_folders_need_no_labels(tmp_path, drawing, defect, clean):
    marred, boxes = drawing.with_spots(drawing.design(0), np.random.default_rng(0))
    drawing.save(tmp_path / defect / "a" / "Board.PNG", marred)
    drawing.save(tmp_path / clean / "a" / "board.png", drawing.design(0))
    pair = load_pair(*find_pairs(tmp_path))
    assert pair.sample.design == "a"
    assert [sum(bool(overlap(box, label.box)) for label in pair.defects) for box in boxes] == [1, 1]
    assert np.array_equal(pair.target(), drawing.design(0))
    drawing.save(tmp_path / clean / "a" / "lonely.png", drawing.design(0))
    with pytest.raises(DatasetError, match=r"lonely\.png has no defective picture"):
        find_pairs(tmp_path)


def test_the_target_takes_only_the_labelled_boxes_from_the_reference(own_hripcb, drawing):
    marred, (labelled, unlabelled) = drawing.with_spots(drawing.design(0), np.random.default_rng(5))
    drawing.save(own_hripcb / IMAGE, marred)
    drawing.save(own_hripcb / LABELS, drawing.voc([labelled]))
    pair = load_pair(next(sample for sample in find_pairs(own_hripcb) if sample.name == IMAGE))
    marred[window_of(labelled)] = drawing.design(0)[window_of(labelled)]
    assert np.array_equal(pair.target(), marred)
    assert [bool(overlap(stray, unlabelled)) for stray in pair.strays] == [True]


FAULTS = {
    "no labels": (lambda root, d: (root / LABELS).unlink(), f"{STEM}.jpg has no labels"),
    "no picture": (lambda root, d: (root / IMAGE).unlink(), f"{STEM}.xml have no picture"),
    "no reference": (lambda root, d: (root / "PCB_USED/10.JPG").unlink(), "PCB_USED/10.JPG is missing"),
    "no references": (lambda root, d: shutil.rmtree(root / "PCB_USED"), "PCB_USED/01.JPG is missing"),
    "other size": (lambda root, d: d.save(root / IMAGE, d.design(0)[:-8]), f"{STEM}.jpg has 464 x 412 pixels"),
    "cut short": (lambda root, d: (root / IMAGE).write_bytes((root / IMAGE).read_bytes()[:999]), f"{STEM}.jpg: the"),
    "not XML": (lambda root, d: d.save(root / LABELS, "<annotation>"), f"{STEM}.xml are malformed"),
    "a word": (lambda root, d: d.save(root / LABELS, d.voc([(1, 2, "x", 4)])), "object 1 lacks four numbers"),
    "inside out": (lambda root, d: d.save(root / LABELS, d.voc([(9, 9, 5, 20)])), "object 1 has an empty box"),
    "outside": (lambda root, d: d.save(root / LABELS, d.voc([(9, 9, 900, 20)])), f"{STEM}.xml has the box"),
    "for another size": (lambda root, d: d.save(root / LABELS, d.voc([], (50, 50))), "labels a picture of 50 x 50"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_in_the_dataset_is_named_before_training_starts(own_hripcb, tmp_path, drawing, fault):
    spoil, message = FAULTS[fault]
    spoil(own_hripcb, drawing)
    stages = set()
    with pytest.raises(DatasetError, match=message):
        train(own_hripcb, tmp_path / "out" / "model.onnx", progress=lambda stage, _: stages.add(stage))
    assert stages <= {"Checking the pairs"}
    assert not list(tmp_path.glob("out/*"))


def test_labels_as_people_save_them_read_as_clean_ones(tmp_path, drawing):
    wanted = (Label((10, 20, 30, 40), Kind.MOUSE_BITE),)
    files = {
        "a.txt": b"\xef\xbb\xbf\r\n10,20,30,40,3\r\n\r\n",
        "title.txt": 'Board 7\r\nx0;y0;x1;y1;kind\r\n;;;;\r\n"10";"20";"30";"40";"3"'.encode("utf-16"),
        "nested.xml": drawing.voc([(10, 20, 30, 40)], kind="mouse_bite")
        .replace("<object>", "<objects><object>")
        .replace("</object>", "</object></objects>")
        .encode(),
        "b.TXT": b"10\t20\t30.0\t40\t3.0",
        "c.XML": b"\xef\xbb\xbf" + drawing.voc([(" 10 ", 20.2, 30, 40)], kind="Mouse Bite").upper().encode(),
        "d.xml": drawing.voc([(10, 20, 30, 40)], kind="mousebite").replace("\n", "\r\n").encode("utf-16"),
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
        assert read_labels(tmp_path / name).defects == wanted


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.sampled_from([".txt", ".xml"]), st.lists(st.text("0123456789.-einfa ,<>²", max_size=6), min_size=5, max_size=5)
)
def test_any_label_file_gives_sound_boxes_or_a_message(tmp_path_factory, drawing, suffix, words):
    file = tmp_path_factory.getbasetemp() / f"labels{suffix}"
    file.write_text(" ".join(words) if suffix == ".txt" else drawing.voc([words[:4]], (words[4], 9)), "utf-8")
    try:
        assert all(x0 < x1 and y0 < y1 for x0, y0, x1, y1 in (label.box for label in read_labels(file).defects))
    except DatasetError as error:
        assert file.name in str(error)


def test_the_split_is_seeded_by_source_image_and_can_leave_a_design_out(own_hripcb):
    for source in (IMAGE, LABELS):  # the same picture twice must not land on both sides
        shutil.copy(own_hripcb / source, own_hripcb / source.replace("_07", "_99"))
    samples = find_pairs(own_hripcb)
    dealt = split(samples, 0, ["010"])
    assert [len(part) for part in (dealt.training, dealt.calibration, dealt.test)] == [7, 2, 3]
    assert len({*dealt.training.values(), *dealt.calibration.values(), *dealt.test.values()}) == 12
    assert dealt == split(samples, 0, ["10"])
    assert dealt.test != split(samples, 1, ["10"]).test
    assert {s.digest for s in unseen(samples, dealt) if s.design == "01"} == set(dealt.test.values())
    with pytest.raises(DatasetError, match="no design 7; it has 01, 10"):
        split(samples, 0, ["7"])


def test_boards_are_good_or_bad_by_their_folder_or_their_boxes(tmp_path, drawing):
    for name in ("Good/1.png", "BAD/1.png", "BAD/2.png", "JPEGImages/3.png", "JPEGImages/4.png"):
        drawing.save(tmp_path / name, drawing.design(0))
    for name, boxes in {"1.xml": [(1, 1, 9, 9)], "3.xml": [(1, 1, 9, 9)], "4.xml": []}.items():
        drawing.save(tmp_path / "Annotations" / name, drawing.voc(boxes))
    assert {sample.name: (sample.is_bad, sample.labels is not None) for sample in find_boards(tmp_path)} == {
        "Good/1.png": (False, False),
        "BAD/1.png": (True, True),
        "BAD/2.png": (True, False),
        "JPEGImages/3.png": (True, True),
        "JPEGImages/4.png": (False, True),
    }
    drawing.save(tmp_path / "JPEGImages" / "5.png", drawing.design(0))
    with pytest.raises(DatasetError, match=r"5\.png is not known as good or bad"):
        find_boards(tmp_path)


def lay_out(root, *names):
    """Finding a dataset decodes no picture, so each holds only its own path."""
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("1 1 9 9 1" if name.endswith(".txt") else str(root / name))
    return root


def test_the_whole_hripcb_download_is_read_alike_from_any_folder_above(hripcb, tmp_path):
    home = shutil.copytree(hripcb, tmp_path / "images" / "PCB_DATASET")
    rotated = f"rotation/Spurious_copper_rotation/{STEM}.jpg"
    lay_out(home, rotated, "rotation/Spurious_copper_angles.txt", "rotate.py", "pom.xml", "../cover.png")
    assert split(find_pairs(tmp_path), 0) == split(find_pairs(hripcb), 0)
    lay_out(tmp_path, "deep/1/1_test.jpg", "deep/1/1_temp.jpg")
    with pytest.raises(DatasetError, match="more than one dataset"):
        find_pairs(tmp_path)


def test_hripcb_without_references_is_still_boards_with_voc_boxes(own_hripcb):
    for folder in ("PCB_USED", "rotation"):
        shutil.rmtree(own_hripcb / folder)
    assert [len(sample.labels.defects) for sample in find_boards(own_hripcb)] == [2] * 15


def test_the_whole_deeppcb_repository_is_read_without_its_examples(tmp_path):
    data = ["g/1/10_test.jpg", "g/1/10_temp.jpg", "g/1/11_temp.jpg", "g/1_not/10.txt", "g/1_not/Thumbs.db", "test.txt"]
    lay_out(tmp_path / "DeepPCB" / "PCBData", *data)
    lay_out(tmp_path / "DeepPCB", "tools/examples/7_test.jpg", "tools/examples/7_temp.jpg", "fig/test.jpg")
    assert [sample.name for sample in find_pairs(tmp_path)] == ["g/1/10_test.jpg"]
    (tmp_path / "DeepPCB" / "PCBData" / data[0]).unlink()
    with pytest.raises(DatasetError, match=r"10\.txt have no picture 10_test"):
        find_pairs(tmp_path)


def test_like_named_files_in_several_folders_stay_with_their_own(tmp_path, drawing):
    home = lay_out(
        tmp_path / "input", "train/defect/1.png", "train/clean/1.jpg", "test/defect/1.png", "test/clean/1.bmp"
    )
    drawing.save(home / "test" / "labels" / "1.xml", drawing.voc([(1, 1, 9, 9)]))
    drawing.save(home / "camera.xml", "<camera/>")
    for root in (home, tmp_path):
        found = [(sample.design, sample.reference.name, sample.labels is not None) for sample in find_pairs(root)]
        assert found == [("test", "1.bmp", True), ("train", "1.jpg", False)]
    (home / "train/clean/1.jpg").unlink()
    with pytest.raises(DatasetError, match=r"train.defect.1\.png has no clean picture"):
        find_pairs(home)


def test_other_pictures_beside_good_and_bad_are_passed_over_with_a_warning(tmp_path, caplog):
    lay_out(tmp_path, "bad/solder_test.png", "good/low_temp.png", "golden/solder_test.png", "report/roc.png")
    assert [(sample.name, sample.is_bad) for sample in find_boards(tmp_path)] == [
        ("bad/solder_test.png", True),
        ("good/low_temp.png", False),
    ]
    assert "neither good nor bad: 2, such as" in caplog.text


def test_what_was_learned_is_no_test_even_as_a_good_twin_but_another_lots_namesakes_are(tmp_path, caplog):
    names = [f"{folder}/{number}.png" for folder in ("bad", "good") for number in range(8)]
    first, second = (lay_out(tmp_path / lot, *names) for lot in "ab")
    dealt = split(find_pairs(first), 0)
    (first / min(dealt.training)).write_text("saved again")
    twins = {f"good/{Path(name).name}" for name in dealt.test}
    assert {sample.name for sample in unseen(find_boards(first), dealt)} == {*dealt.test, *twins}
    assert not caplog.text
    assert len(unseen(find_boards(second), dealt)) == 16
    assert "named as training pictures were: 6" in caplog.text
