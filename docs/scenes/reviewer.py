"""The Review and Records workspaces, on drawn boards and a made-up shift."""

import random
import shutil
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any
from unittest.mock import patch

from pcb_inspector.autoencoder.runtime import open_inspector
from pcb_inspector.demo import DEMO_BOARDS, demo_recipe
from pcb_inspector.gui.widgets.job import Job
from pcb_inspector.inspection.values import Verdict
from pcb_inspector.sources.folder import FolderSource
from pcb_inspector.store.database import stamp
from pcb_inspector.store.log import Log, Mode
from pcb_inspector.store.lots import Lot
from pcb_inspector.store.reviews import BoardLabel
from pcb_inspector.store.verification import verify_call

BOARDS_A_SHIFT = 320
WITH_EVIDENCE = 4  # the last ones


def scenes(stage: Any) -> Iterator[str]:
    def settle() -> None:
        for _ in range(3):  # a repaint asks for more thumbnails
            stage.window.grab()
            stage.wait(lambda: not any(job.busy for job in stage.window.shown.findChildren(Job)))

    stage.window.go_to("review")
    review = stage.window.review
    review.open([shutil.copytree(DEMO_BOARDS, stage.folder / "returns")], demo_recipe().folder)
    stage.wait(lambda: review.review.boards and not review.review.waiting)
    settle()
    boards = review.gallery.boards
    for judged in boards[:7]:
        review.labeller.give([judged.board], BoardLabel.BAD if judged.verdict is Verdict.NG else BoardLabel.GOOD)
    failed = [judged.board for judged in boards if judged.verdict is Verdict.NG]
    review.threshold.number.setValue(failed[-1].result.score + 0.02)
    review.gallery.choose([failed[0].path])
    settle()
    review.board.next_call.trigger()
    yield "review"

    record_a_shift()
    stage.window.go_to("records")
    records = stage.window.records
    records.filters.mode.setCurrentText("Production")
    records.refresh.trigger()
    settle()
    records.page.next_record.trigger()
    records.page.who.setText("Shift B")
    settle()
    records.page.verifier.undo.trigger()
    settle()
    yield "records"
    records.show_charts.trigger()
    settle()
    yield "records-charts"


def record_a_shift() -> None:
    """The demo boards over and over, with serials and times of their own. The last board is a repaired one."""
    recipe, chance = demo_recipe(), random.Random(1)
    inspector = open_inspector(recipe.reference, mm_per_px=recipe.mm_per_px)
    seen = [(frame, inspector.inspect(frame, recipe.threshold)) for frame in FolderSource([DEMO_BOARDS]).frames()]
    good, bad = ([pair for pair in seen if pair[1].verdict is verdict] for verdict in (Verdict.OK, Verdict.NG))
    shift = [chance.choice(bad if chance.random() < 0.07 else good) for _ in range(BOARDS_A_SHIFT - 2)]
    start = datetime(2026, 3, 16, 6).astimezone()
    with Log() as log:
        for number, (frame, inspection) in enumerate([*shift, bad[0], good[0]], start=1):
            now = stamp(start + timedelta(seconds=88 * number))
            inspection = replace(
                inspection, source=f"camera #{number}", serial=f"A{min(number, BOARDS_A_SHIFT - 1):06}"
            )
            evidence = frame if number > BOARDS_A_SHIFT - WITH_EVIDENCE else None
            with (
                patch("pcb_inspector.store.log.stamp", return_value=now),
                patch("pcb_inspector.store.verification.stamp", return_value=now),
            ):
                lot = Lot("L-0316", "Shift A")
                record_id = log.record(inspection, Mode.PRODUCTION, recipe=recipe, frame=evidence, lot=lot)
                for call in range(len(inspection.calls) if number % 5 else 0):
                    verify_call(log, record_id, call + 1, real=True, who="Shift A")
