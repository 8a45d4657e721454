"""Work off the GUI thread: its order, its cancelling, its failures."""

import threading

import pytest
from PySide6.QtWidgets import QWidget

from pcb_inspector.errors import InspectorError
from pcb_inspector.gui.widgets.job import Job, JobBar

PATIENCE_MS = 120_000


@pytest.fixture
def job(themed):
    owner = QWidget()
    job = Job(owner)
    yield job
    job.finish()


def endless(progress):
    while True:
        progress(1, 4, "working")
        threading.Event().wait(0.005)


def test_only_the_latest_start_is_answered_and_on_the_gui_thread(job, qtbot):
    answers = []
    job.start(endless, answers.append)
    job.start(lambda _: "stale", answers.append)
    job.start(lambda _: threading.current_thread(), lambda thread: answers.extend((thread, threading.current_thread())))
    qtbot.waitUntil(lambda: not job.busy, timeout=PATIENCE_MS)
    assert [thread is threading.main_thread() for thread in answers] == [False, True]


def test_the_bar_shows_progress_and_cancels(job, qtbot):
    bar = JobBar(job)
    qtbot.addWidget(bar)
    job.start(endless)
    qtbot.waitUntil(lambda: bar.text.text() == "working", timeout=PATIENCE_MS)
    assert (bar.isVisible(), bar.bar.value(), bar.bar.maximum()) == (True, 1, 4)
    bar.cancel.trigger()
    qtbot.waitUntil(bar.isHidden, timeout=PATIENCE_MS)


def test_writes_outlast_cancel_and_finish(job):
    written = []
    job.start(endless)
    for number in range(3):
        job.enqueue(lambda _, number=number: written.append(number))
    job.finish()
    assert written == [0, 1, 2]


def test_a_failure_is_reported_after_the_parts_that_were_delivered(job, qtbot):
    def fail(progress):
        progress.deliver("half")
        raise InspectorError("the disk is full")

    heard = []
    job.delivered.connect(heard.append)
    job.failed.connect(heard.append)
    job.start(fail, heard.append)
    qtbot.waitUntil(lambda: not job.busy, timeout=PATIENCE_MS)
    assert heard == ["half", "the disk is full"]
