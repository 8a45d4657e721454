import json
from dataclasses import dataclass

import pytest

from pcb_inspector.cli.main import main


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def lines(self):
        return [json.loads(line) for line in self.out.splitlines()]

    @property
    def verdicts(self):
        return [line["verdict"] for line in self.lines]


@pytest.fixture
def run(capfd):
    """The command line, in this process."""

    def run(*arguments):
        return Outcome(main(list(map(str, arguments))), *capfd.readouterr())

    return run
