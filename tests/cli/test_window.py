from pathlib import Path

import pytest


@pytest.mark.parametrize(
    ("arguments", "opened_with"),
    [
        ([], (None, None, False, "auto")),
        (["demo", "--device", "cpu"], (None, None, True, "cpu")),
        (["window", "--recipe", "relay", "--folder", "lot"], ("relay", Path("lot"), False, "auto")),
    ],
)
def test_the_window_is_opened_as_asked(run, monkeypatch, arguments, opened_with):
    monkeypatch.setattr(
        "pcb_inspector.cli.window.open_window", lambda recipe, folder, demo, device: (recipe, folder, demo, device)
    )
    assert run(*arguments).status == opened_with
