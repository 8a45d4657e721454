"""An installed PCB Inspector, run as on a station: in a home of its own, with no Python within reach."""

import os
import sqlite3
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

PATIENCE_S = 600  # only bounds a hang
# All else is dropped, PATH and PYTHONPATH included. The first three are Windows's own.
_KEPT_VARIABLES = ("SYSTEMROOT", "WINDIR", "USERNAME", "DISPLAY", "XAUTHORITY", "QT_QPA_PLATFORM")


def expect(condition: object, otherwise: str) -> None:
    if not condition:
        raise SystemExit(f"FAILED: {otherwise}")


class Program:
    def __init__(self, file: Path, home: Path) -> None:
        self.home, self.data = home, home / "data"
        self._file = file.absolute()
        self._environment = {name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ}
        self._environment |= dict.fromkeys(("HOME", "USERPROFILE", "TEMP", "TMPDIR", "PATH"), str(home))
        self._environment |= {"PCB_INSPECTOR_HOME": str(self.data), "PYLON_CAMEMU": "1"}

    def run(self, *arguments: str | Path, status: int = 0) -> str:
        """Returns its standard output."""
        ended = subprocess.run(
            [self._file, *arguments],
            cwd=self.home,
            env=self._environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=PATIENCE_S,
        )
        expect(ended.returncode == status, f"{arguments} ended with {ended.returncode}\n{ended.stdout}{ended.stderr}")
        return ended.stdout

    @contextmanager
    def window(self, *arguments: str) -> Iterator["Window"]:
        """Afterwards the window must close when asked, and have met no unexpected error."""
        output = self.home / "window.log"
        windowed = self._file.with_name("pcb-inspector-window.exe")  # what the menu starts on Windows
        command = [str(windowed if windowed.exists() else self._file), *arguments]
        with output.open("wb") as file:
            process = subprocess.Popen(command, cwd=self.home, env=self._environment, stdout=file, stderr=file)
        window = Window(process, self.home)
        try:
            yield window
            process.terminate()  # on Windows that is no request, and gives no status worth reading
            expect(process.wait(PATIENCE_S) == 0 or os.name == "nt", f"the window ended badly\n{window.said()}")
            window.check()
        finally:
            process.kill()
            process.wait()

    def records(self) -> int:
        uri = f"{(self.data / 'log.sqlite').as_uri()}?mode=ro"
        with suppress(sqlite3.OperationalError), closing(sqlite3.connect(uri, uri=True)) as log:  # not made yet
            return int(log.execute("SELECT count(*) FROM inspections").fetchone()[0])
        return 0


class Window:
    def __init__(self, process: subprocess.Popen[bytes], home: Path) -> None:
        self._process, self._home = process, home

    def said(self) -> str:
        return "".join(log.read_text("utf-8", "replace") for log in self._home.rglob("*.log"))

    def check(self) -> None:
        expect("Traceback" not in self.said(), f"the window met an error\n{self.said()}")

    def wait_until(self, condition: Callable[[], object], what: str) -> None:
        deadline = time.monotonic() + PATIENCE_S
        while not condition():
            self.check()
            expect(self._process.poll() is None and time.monotonic() < deadline, f"no sign of {what}\n{self.said()}")
            time.sleep(0.5)

    def focus(self, title: str) -> None:
        """Waits for this window of the program, and gives it the keys. This and the next two need X11."""
        search = ["search", "--all", "--onlyvisible", "--pid", str(self._process.pid), "--name", title]
        self.wait_until(lambda: _xdotool(*search, "windowfocus", "--sync"), f"the window {title!r}")

    def press(self, *keys: str) -> None:
        expect(_xdotool("key", *keys), f"cannot press {keys}")

    def type(self, text: str) -> None:
        expect(_xdotool("type", text), f"cannot type {text}")


def _xdotool(*arguments: str) -> bool:
    return subprocess.run(["xdotool", *arguments], stdout=subprocess.DEVNULL, check=False).returncode == 0
