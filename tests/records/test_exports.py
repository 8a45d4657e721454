import csv
import io
import json
import re
import subprocess
import sys
import tracemalloc
import zipfile
from datetime import UTC, datetime
from html import unescape
from pathlib import Path
from xml.etree import ElementTree

import pytest
from pypdf import PdfReader

from pcb_inspector.cli.main import main
from pcb_inspector.inspection.values import Kind
from pcb_inspector.reports import content
from pcb_inspector.reports.export import export
from pcb_inspector.reports.report import report
from pcb_inspector.reports.spreadsheet import write_csv
from pcb_inspector.store.log import Mode
from pcb_inspector.store.search import RecordFilter
from pcb_inspector.store.verification import mark_missed, verify_call

SERIALS = ["=1+1", "<b>x", "007", "기판-基板-Плата", 'a,"b"&amp;']


@pytest.fixture
def run(capfd, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: (main(list(map(str, arguments))), capfd.readouterr().err)


@pytest.fixture
def shift(log, add):
    """An escape, a verified NG, a false alarm, an unverified NG and an ERROR."""
    verdicts = ["OK", "NG", "NG", "NG", "ERROR"]
    for hour, (verdict, serial) in enumerate(zip(verdicts, SERIALS, strict=True)):
        moment = datetime(2026, 3, 14, min(20 + hour, 23), hour, tzinfo=UTC)
        add(verdict, serial, at=moment, lot="<i>L1", kinds=[Kind.SHORT, Kind.OTHER][: 1 + (hour == 1)], kept=True)
    mark_missed(log, 1, (20, 30, 30, 40), Kind.PIN_HOLE, who="Shift B")
    verify_call(log, 2, 1, real=True, who="Shift B", kind=Kind.SPUR)
    verify_call(log, 2, 2, real=False, who="Shift B")
    verify_call(log, 3, 1, real=False, who="Shift B")


def read_csv(path, separator=","):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter=separator))


def test_csv_is_what_excel_expects(shift, run, tmp_path, central_europe):
    assert run("export", "--out", "a.CSV") == run("export", "--out", "new/b.csv", "--separator", ";") == (0, "")
    assert (tmp_path / "a.CSV").read_bytes().startswith(b"\xef\xbb\xbfid,time,")
    rows = read_csv(tmp_path / "a.CSV")
    assert [row["serial"] for row in rows] == ["'=1+1", "<b>x", "'007", *SERIALS[3:]]
    expected = {"time": "2026-03-14 22:01:00", "verdict": "NG", "human_verdict": "NG", "verified_by": "Shift B"}
    assert rows[1].items() >= (expected | {"score": "2.0", "calls": "2", "false_calls": "1", "kinds": "spur"}).items()
    assert read_csv(tmp_path / "new" / "b.csv", ";")[0]["score"] == "0,25"


def test_text_that_a_spreadsheet_would_change_is_marked_as_text():
    marked = ["+1", "-A", "@x", " =x", "\tx", "'x", "1234567890123456789", "1E5", "3-4", "MAR1", "1 Sept", "6 am"]
    marked += ["true", "#N/A", "(5)", "50%"]
    plain = ["SN007", "Shift A", "E5", "May", "a=b", "2026-03-14T20:00:00+00:00", ""]
    file = io.BytesIO()
    write_csv(file, [[*marked, *plain, "a;=1+1", -1.5]])
    (row,) = csv.reader(io.StringIO(file.getvalue().decode("utf-8-sig")))
    assert row == [*(f"'{text}" for text in marked), *plain, "a;'=1+1", "-1.5"]


@pytest.mark.parametrize(
    ("filters", "ids"),
    [
        ([], [1, 2, 3, 4, 5]),
        (["--serial", "007"], [3]),
        (["--verdict", "ng", "--lot", "<I>l1", "--recipe", "recipes/alpha/", "--operator", "shift a"], [2, 3, 4]),
        (["--review", "false-alarm"], [3]),
        (["--mode", "demo"], []),
        (["--until", "14.03.2026"], [1, 2, 3]),
        (["--since", "2026-03-14 22:01", "--until", "2026-03-15 00:04"], [2, 3, 4]),
    ],
)
def test_json_lines_hold_the_chosen_records_exactly(shift, run, tmp_path, central_europe, filters, ids):
    status, errors = run("export", "--out", "a.jsonl", *filters)
    lines = [json.loads(line) for line in (tmp_path / "a.jsonl").read_bytes().splitlines()]
    assert [(line["id"], line["serial"]) for line in lines] == [(number, SERIALS[number - 1]) for number in ids]
    assert (status, "Found nothing" in errors) == (0, not ids)
    for line in (line for line in lines if line["id"] == 2):
        assert line["defects"][0].items() >= {"kind": "short", "corrected_kind": "spur", "real": True}.items()


def test_voc_boxes_are_the_verified_defects(shift, run, tmp_path):
    assert run("export", "--out", "boxes.zip") == (0, "")
    with zipfile.ZipFile(tmp_path / "boxes.zip") as archive:
        boards = [ElementTree.fromstring(archive.read(name)) for name in archive.namelist() if name.endswith(".xml")]
        assert all(archive.read(f"JPEGImages/{board.findtext('filename')}") for board in boards)
    assert {
        board.findtext("serial"): [
            (o.findtext("name"), [int(e.text) for e in o.find("bndbox")]) for o in board.iter("object")
        ]
        for board in boards
    } == {"=1+1": [("pin_hole", [31, 41, 40, 50])], "<b>x": [("spur", [19, 19, 26, 26])], "007": []}
    assert boards[0].findtext("size/width") == "116"


def test_an_export_needs_no_more_memory_for_more_records(log, add, tmp_path):
    peaks = []
    for _ in range(2):
        for _ in range(400 + 1200 * len(peaks)):
            add("OK")
        tracemalloc.start()
        export(log, RecordFilter(), tmp_path / "a.csv")
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 2 * peaks[0]


@pytest.mark.parametrize(("write", "name"), [(export, "a.csv"), (report, "a.html")])
def test_cancelling_leaves_the_earlier_file(log, shift, tmp_path, write, name):
    def cancel(stage, share):
        raise KeyboardInterrupt

    (tmp_path / name).write_text("earlier")
    with pytest.raises(KeyboardInterrupt):
        write(log, RecordFilter(), tmp_path / name, progress=cancel)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_bad_requests_name_their_cause_and_write_nothing(log, shift, run, tmp_path):
    for arguments, cause in [
        (["export", "--out", "a.xlsx"], ".csv, .jsonl"),
        (["report", "--out", "a.docx"], ".html or .pdf"),
        (["export", "--out", ".", "--format", "csv"], "not an ordinary file"),
        (["export", "--out", log.path, "--format", "csv"], "part of the log"),
        (["export", "--out", log.path / "a.csv"], "cannot write"),
        (["export", "--out", "a.csv", "--lot", ""], "--lot is empty"),
        (["report", "--out", "a.pdf", "--since", "01/02/2026"], "could be"),
        (["report", "--out", "a.pdf", "--since", "2026-02-02", "--until", "2026-02-01"], "must come before"),
    ]:
        status, errors = run(*arguments)
        assert (status, cause in errors) == (2, True), errors
    assert not list(tmp_path.iterdir())


def test_the_html_report_is_self_contained(shift, add, run, tmp_path):
    add("NG", lot="<i>L1", mode=Mode.DEMO)
    status, errors = run("report", "--out", "a.html", "--lot", "<i>L1", "--mode", "production")
    page = (tmp_path / "a.html").read_text(encoding="utf-8")
    assert (status, errors) == (0, "")
    assert not re.search("<b>|<i>|<script|href=|https?:", page)
    assert re.findall(r'src="(.{5})', page) == ["data:"] * (4 + 4 + 5)  # charts, boards and close-ups
    assert all(f"<td>{serial}</td>" in unescape(page) for serial in SERIALS)
    assert all(text in page for text in ["25.0 % (1 of 4)", "1 of 2 verified NG", "NG by Shift B", "too dark"])


def test_with_no_filter_a_report_covers_what_an_export_does_and_keeps_the_modes_apart(add, run, tmp_path):
    def rows():
        page = (tmp_path / "a.html").read_text(encoding="utf-8")
        return [re.findall("<td>(.*?)</td>", row) for row in page.split("<tr")]

    add("OK", mode=Mode.OFFLINE, operator="shift a", at=datetime(2026, 3, 14, tzinfo=UTC))
    assert run("report", "--out", "a.html") == (0, "")
    assert ["offline", "1", "1", "0", "0", "100.0 % (1 of 1)"] in rows()
    add("NG")
    assert "counts 1 record from outside production" in run("report", "--out", "a.html")[1]
    assert ["production", "1", "0", "1", "0", "0.0 % (0 of 1)"] in rows()
    assert [row[1:] for row in rows() if row and row[0].lower() == "shift a"] == [
        ["2", "1", "1", "0", "50.0 % (1 of 2)"]
    ]
    run("export", "--out", "a.csv")
    assert len(read_csv(tmp_path / "a.csv")) == 2


def test_a_board_that_passed_is_not_reported_to_have_reached_the_threshold(log, add, tmp_path):
    add("OK", score=0.998)
    report(log, RecordFilter(), tmp_path / "a.html")
    assert "<td>OK</td><td>0.99</td>" in (tmp_path / "a.html").read_text(encoding="utf-8")


def test_a_model_alone_is_named_and_has_a_map_of_its_own(log, add, made_up, tmp_path):
    add("NG")
    log.record(made_up(), Mode.OFFLINE, model=Path("bare.onnx"))
    report(log, RecordFilter(), tmp_path / "a.html")
    page = (tmp_path / "a.html").read_text(encoding="utf-8")
    assert "Defects on bare.onnx: 1" in page and "judged by bare.onnx" in page


def test_the_pdf_report_keeps_every_script_and_any_length(shift, add, run, tmp_path):
    add("OK", "ก" + "long" * 1000, at=datetime(2026, 3, 14, 23, tzinfo=UTC), mode=Mode.DEMO)
    assert run("report", "--out", "a.pdf")[0] == 0
    pages = PdfReader(tmp_path / "a.pdf").pages
    text = "".join(page.extract_text() for page in pages)
    for expected in [*SERIALS, "<i>L1", "\\u0e01long", "40.0 % (2 of 5)", "not the figures of production alone"]:
        assert expected in text
    assert any(page.images for page in pages)


def test_a_long_report_says_what_it_leaves_out(log, shift, add, tmp_path, monkeypatch):
    monkeypatch.setattr(content, "BOARDS_LISTED", 5)
    monkeypatch.setattr(content, "BOARDS_PICTURED", 1)
    add("OK", "a good one")
    report(log, RecordFilter(), tmp_path / "a.html")
    page = (tmp_path / "a.html").read_text(encoding="utf-8")
    assert all(text in page for text in ["show 1 of the 4", "5 of 6", "Escape: =1+1"])
    assert "a good one" not in page
    monkeypatch.setattr(content, "BOARDS_LISTED", 3)
    report(log, RecordFilter(), tmp_path / "a.html")
    assert "3 of 6: good boards, and 2 of the others, are" in (tmp_path / "a.html").read_text(encoding="utf-8")


def test_an_empty_log_gives_a_report_that_says_so_without_qt_or_torch(tmp_path):
    script = """
import sys
from pcb_inspector.cli.main import main
sys.exit(main(["report", "--out", "a.pdf"]) or bool({"PySide6", "torch"} & set(sys.modules)))
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert "No record matches" in PdfReader(tmp_path / "a.pdf").pages[0].extract_text()
