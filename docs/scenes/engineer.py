"""Teaching a drawn product, tuning it, and replaying a change."""

import cv2

from pcb_inspector.gui.setup.shapes import rectangle
from pcb_inspector.sources.folder import FolderSource
from pcb_inspector.station import Station
from pcb_inspector.store.log import Log
from pcb_inspector.store.verification import verify_call
from pcb_inspector.synthetic.samples import sample_boards

TAUGHT, GOOD, BAD = 5, 12, 10


def draw_boards(root):
    samples = sample_boards(1, good=TAUGHT + GOOD, bad=BAD, size=(800, 520), pitch_px=12, defects=2)
    for number, (kind, sample) in enumerate(
        zip(["teach"] * TAUGHT + ["good"] * GOOD + ["bad"] * BAD, samples, strict=True)
    ):
        (root / kind).mkdir(exist_ok=True)
        cv2.imwrite(str(root / kind / f"board_{number + 1:02}.png"), sample.pixels)


def teach_by_wizard(stage):
    wizard = stage.window.setup.wizard
    stage.window.setup.new_product()
    wizard.boards.name.setText("Relay board")
    wizard.boards.add_boards_in(stage.folder / "teach")
    stage.wait(wizard.next.isEnabled)
    wizard.next.trigger()
    stage.wait(lambda: wizard.look)
    wizard.next.trigger()
    areas = wizard.editor.areas
    for name, corners, ignored in (
        ("Date code", ((125, 420), (240, 480)), True),
        ("Connector", ((288, 462), (678, 535)), False),
    ):
        areas.take_drawn(rectangle(*corners))
        areas.name.setText(name)
        (areas.ignore if ignored else areas.weigh).click()
    yield "setup-areas"
    wizard.next.trigger()
    wizard.editor.scale.pixel.setValue(100)
    wizard.next.trigger()
    wizard.teach.quick.setChecked(True)
    wizard.teach.who.setText("Process engineering")
    wizard.next.trigger()
    stage.wait(lambda: wizard.recipe and stage.window.setup.draft.recipe)
    wizard.next.trigger()


def run_and_verify(recipe, root):
    with Station(recipe) as station, Log() as log:
        for inspection in station.run(FolderSource([root / "good", root / "bad"]).frames()):
            is_bad = inspection.source.startswith(str(root / "bad"))
            for number, _ in enumerate(inspection.calls, 1):
                verify_call(log, inspection.record_id, number, real=is_bad, who="Shift A")


def scenes(stage):
    draw_boards(stage.folder)
    stage.window.go_to("setup")
    yield from teach_by_wizard(stage)
    setup = stage.window.setup
    tune, replay = setup.pages.tune, setup.pages.replay
    run_and_verify(setup.draft.recipe, stage.folder)
    setup.pages.go_to("tune")
    tune.boards.add_folder(stage.folder / "good", good=True)
    tune.boards.add_folder(stage.folder / "bad", good=False)
    stage.wait(lambda: len(tune.trials) == GOOD + BAD)
    # Just above the third lowest of the bad boards, so that there are escapes to show.
    lowest = sorted(trial.inspection.score for trial in tune.trials if not trial.specimen.good)
    tune.tuning.threshold.setValue(lowest[2] + 0.01)
    tune.table.chosen.emit(1)
    stage.wait(lambda: tune.board.inspection)
    yield "setup-tune"
    setup.pages.bar.replay.trigger()
    stage.wait(lambda: replay.board.inspection)
    yield "setup-replay"
