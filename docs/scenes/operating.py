"""The operator's workspace: a lot of the demo's boards, replayed, with an NG being verified."""

import shutil

from pcb_inspector.demo import DEMO_BOARDS


def scenes(stage):
    desk = stage.window.inspect
    boards = shutil.copytree(DEMO_BOARDS, stage.folder / "Relay boards")
    desk.open("Demo board", boards, demo=False)
    stage.wait(lambda: desk.status.ready)
    for text in ("Shift A", "L-0412"):
        desk.card.take_scan(text)
    stage.wait(lambda: desk.status.lot)

    def answer(*commands):
        stage.wait(lambda: not desk.run.just_appeared)
        for command in commands:
            command.trigger()
        stage.wait(lambda: not desk.verifier.job.busy)

    for number in range(1, 8):
        answer(*[desk.verifier.real] * (len(desk.run.shown.inspection.calls) if desk.run.shown else 0))
        desk.controls.take_scan(f"RB4-{1040 + number}")
        stage.wait(lambda number=number: desk.status.done == number and not desk.status.running)
    answer(desk.verifier.real, desk.verifier.real)
    yield "station"
