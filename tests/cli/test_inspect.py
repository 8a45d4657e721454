import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import cv2
import pytest

from pcb_inspector.inspection.values import Kind
from pcb_inspector.store.log import log_path
from pcb_inspector.store.recipes import load_recipe


@pytest.fixture
def lot(product, tmp_path):
    """A good board, a bad one, a broken file and a file that is no image."""
    folder = tmp_path / "lot"
    folder.mkdir()
    shutil.copy(min(product.good.iterdir()), folder / "1 기판.PNG")
    shutil.copy(min(product.bad.iterdir()), folder / "2 [bold].png")
    (folder / "3.jpg").touch()
    (folder / "Thumbs.db").touch()
    return folder


def test_json_lines_describe_each_image_and_match_the_log(run, product, lot):
    outcome = run("inspect", lot, "--recipe", product.recipe, "--json", "--mm-per-px", 0.1)
    good, bad, broken = outcome.lines
    assert (outcome.status, outcome.verdicts) == (2, ["OK", "NG", "ERROR"])
    assert "1 기판.PNG" in outcome.out
    assert good["score"] < good["threshold"] <= bad["score"]
    assert good["defects"] == []
    assert good["elapsed_ms"] > 0
    for defect in bad["defects"]:
        x0, y0, x1, y1 = defect["box"]
        assert x0 < x1 and y0 < y1 and Kind(defect["kind"])
        assert defect["length_mm"] == pytest.approx(defect["length_px"] / 10, abs=0.01)
    assert broken == {"image": str(lot / "3.jpg"), "verdict": "ERROR", "reason": "the file is empty"}
    assert "Thumbs.db" in outcome.err
    with closing(sqlite3.connect(log_path())) as log:
        records = log.execute("SELECT source, verdict, score, mode FROM inspections").fetchall()
    assert records == [(line["image"], line["verdict"], line.get("score"), "offline") for line in outcome.lines]


@pytest.mark.parametrize(("boards", "status"), [(1, 0), (2, 1), (3, 2)])
def test_the_worst_verdict_is_the_exit_status(run, product, lot, boards, status):
    worst_first = sorted(lot.iterdir())[:boards][::-1]
    assert run("inspect", *worst_first, "--recipe", product.recipe).status == status


@pytest.mark.skipif(os.name == "nt", reason="Windows refuses such names")
def test_the_summary_is_readable_and_names_stay_text(run, product, lot):
    (lot / "3.jpg").rename(lot / "3\x1b[2J\nOK.jpg")
    out = run("inspect", lot, "--recipe", product.recipe).out
    assert f"NG     {lot / '2 [bold].png'}: score" in out
    assert r"3\u001b[2J\u000aOK.jpg: the file is empty" in out
    assert "1 OK, 1 NG, 1 ERROR" in out


def test_a_threshold_holds_for_one_run_only(run, product, lot):
    (line,) = run("inspect", lot / "1 기판.PNG", "--recipe", product.recipe, "--json", "--threshold", 2.5).lines
    assert (line["threshold"], load_recipe(product.recipe).threshold) == (2.5, 1.0)


def test_overlays_beside_the_originals_change_nothing(run, product, lot):
    originals = {path: path.read_bytes() for path in lot.iterdir()}
    runs = [run("inspect", lot, "--recipe", product.recipe, "--json", "--overlays", lot) for _ in range(2)]
    assert runs[0].verdicts == runs[1].verdicts
    overlays = {Path(line["overlay"]) for outcome in runs for line in outcome.lines[:2]}
    assert overlays == set(lot.iterdir()) - originals.keys()
    assert len(overlays) == 4
    assert all(path.read_bytes() == content for path, content in originals.items())


def test_one_golden_image_needs_no_recipe(run, product, lot):
    assert run("inspect", lot, "--golden", product.golden, "--json").verdicts == ["OK", "NG", "ERROR"]


def test_a_golden_folder_is_matched_by_name_and_a_bad_golden_costs_one_board(run, product, tmp_path):
    boards, goldens = tmp_path / "boards", tmp_path / "goldens"
    boards.mkdir()
    goldens.mkdir()
    for name in "abcd":
        shutil.copy(min(product.good.iterdir()), boards / f"{name}.png")
    cv2.imwrite(str(goldens / "A.bmp"), cv2.imread(str(product.golden)))
    (goldens / "b.png").touch()
    shutil.copy(product.golden, goldens / "d.png")
    outcome = run("inspect", boards, "--golden", goldens, "--json")
    assert outcome.verdicts == ["OK", "ERROR", "ERROR", "OK"]
    assert "unusable: the file is empty" in outcome.lines[1]["reason"]
    assert "no golden image named c.png" in outcome.lines[2]["reason"]


def test_a_run_that_cannot_start_says_why_and_prints_no_result(run, product, tmp_path):
    (empty := tmp_path / "empty").mkdir()
    recipe = ("--recipe", product.recipe)
    for arguments, cause in [
        ((empty, *recipe), "no JPEG, PNG, BMP or TIFF images"),
        ((product.good, empty / "typo", *recipe), "no such file or folder"),
        ((product.good, "--recipe", "typo"), "there is no recipe"),
        ((product.good, "--golden", empty / "typo.png"), "no such file or folder"),
        ((product.good, *recipe, "--threshold", "nan"), "the threshold must be"),
        ((product.good, *recipe, "--overlays", product.golden), "cannot make the overlay folder"),
    ]:
        outcome = run("inspect", *arguments, "--json")
        assert (outcome.status, outcome.out) == (2, "")
        assert cause in outcome.err
        assert "Traceback" not in outcome.err


def test_a_failure_of_our_own_is_not_mistaken_for_ng(run, product, monkeypatch):
    monkeypatch.setattr("pcb_inspector.cli.inspect.print_text", None)
    assert run("inspect", product.good, "--recipe", product.recipe).status == 2
