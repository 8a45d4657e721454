"""Teaching in a child process, which can be ended at any moment and takes torch and its memory with it.

The parent writes the request as a line of JSON, and the child answers in lines of JSON. The child saves only once the
parent has sent a second line, and ends when its input does, so it never outlives its parent.
"""

import json
import logging
import os
import subprocess
import sys
import tempfile
import traceback
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Event, Thread
from typing import IO, Any

from pydantic import ConfigDict, TypeAdapter

from pcb_inspector.errors import InspectorError, TeachError
from pcb_inspector.line.identity import identified
from pcb_inspector.sources.folder import FolderSource
from pcb_inspector.store.recipes import Recipe, check_target, load_recipe
from pcb_inspector.store.settings import load_settings
from pcb_inspector.teaching.order import Order, teach_recipe
from pcb_inspector.teaching.report import Progress

_POLL_S = 0.1
_BYTES_AS_TEXT = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64", ser_json_inf_nan="constants")
_ORDERS = TypeAdapter(list[Order], config=_BYTES_AS_TEXT)  # a list, since a bare dataclass takes no configuration

_logger = logging.getLogger(__name__)


def teach_in_child(paths: Sequence[Path], order: Order, progress: Progress = lambda *_: None) -> Recipe:
    """Blocks, and calls `progress` several times a second. If that raises, the child is ended and nothing is saved."""
    folder = check_target(order.recipe)
    # The json module carries paths that are not Unicode, and pydantic does not.
    request = {"paths": list(map(str, paths)), "folder": str(folder)}
    request["order"] = _ORDERS.dump_json([replace(order, recipe="")]).decode()
    command = [sys.executable, "-P", "-m", __name__]
    with (
        tempfile.TemporaryFile() as errors,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors) as child,
    ):
        assert child.stdin and child.stdout
        messages: SimpleQueue[dict[str, Any]] = SimpleQueue()
        reader = Thread(target=_read_messages, args=(child.stdout, messages), name="teaching")
        reader.start()
        try:
            _send(child.stdin, request)
            outcome = _follow(messages, child.stdin, progress)
        finally:
            child.kill()
            reader.join()
            with suppress(OSError):  # it still holds what a dead child did not take
                child.stdin.close()
        if "revision" in outcome:
            return load_recipe(folder, outcome["revision"])
        errors.seek(0)
        said = errors.read().decode(errors="replace").strip()
    _logger.info("teaching failed: %s\n%s", outcome.get("error"), said)
    last_words = said.rpartition("\n")[2]
    raise TeachError(outcome.get("error") or f"teaching ended unexpectedly: {last_words or 'memory may have run out'}")


def _follow(messages: SimpleQueue[dict[str, Any]], to_child: IO[bytes], progress: Progress) -> dict[str, Any]:
    """Returns the first message that is not progress."""
    message: dict[str, Any] = {"stage": "Starting", "share": 0}
    while "stage" in message:
        progress(message["stage"], message["share"])
        if message["share"] == 1:
            _send(to_child, {"save": True})
            return messages.get()
        with suppress(Empty):
            message = messages.get(timeout=_POLL_S)
    return message


def _read_messages(lines: IO[bytes], messages: SimpleQueue[dict[str, Any]]) -> None:
    for line in lines:
        with suppress(ValueError):  # a library's own output, or half a line from a killed child
            messages.put(json.loads(line))
    messages.put({})


def _send(pipe: IO[bytes], message: dict[str, Any]) -> None:
    with suppress(OSError):  # the other end has died, which its reader will notice
        pipe.write(json.dumps(message).encode() + b"\n")
        pipe.flush()


def _take_input() -> IO[bytes]:
    """On Windows, a library that looks at standard input as it loads would hang while a thread waits there."""
    from_parent = os.fdopen(os.dup(0), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    return from_parent


def _serve() -> None:
    from_parent = _take_input()
    request, may_save = json.loads(from_parent.readline()), Event()

    def watch_parent() -> None:
        for _ in from_parent:
            may_save.set()
        os._exit(1)

    def report(stage: str, share: float) -> None:
        _send(sys.stdout.buffer, {"stage": stage, "share": share})
        if share == 1:
            may_save.wait()

    Thread(target=watch_parent, name="parent").start()
    try:
        (order,) = _ORDERS.validate_json(request["order"])
        frames = identified(FolderSource(map(Path, request["paths"])).frames(), load_settings().codes)
        recipe = teach_recipe(frames, replace(order, recipe=Path(request["folder"])), report)
        _send(sys.stdout.buffer, {"revision": recipe.revision})
    except InspectorError as error:
        _send(sys.stdout.buffer, {"error": str(error)})
    except Exception as error:
        traceback.print_exc()  # for the parent's diagnostic log
        _send(sys.stdout.buffer, {"error": f"teaching ended unexpectedly: {type(error).__name__}: {error}"})


if __name__ == "__main__":
    _serve()
