"""Printing that keeps users' text as text, and the exit statuses that are no verdicts."""

import logging
import re
import sys

FAILED = 2
INTERRUPTED = 130  # as a shell reports SIGINT
PIPE_CLOSED = 141  # and SIGPIPE

# Controls could steer the terminal, and line breaks in a file name could forge a line of results.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")

_logger = logging.getLogger(__name__)


def escaped(text: str) -> str:
    """The escapes are JSON's, so a JSON line keeps its meaning."""
    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def say(line: str) -> None:
    """One line of results."""
    print(escaped(line), flush=True)


def note(line: str) -> None:
    """One line that is not a result. The diagnostic log gets it too."""
    _logger.info("%s", line)
    print(escaped(line), file=sys.stderr, flush=True)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
