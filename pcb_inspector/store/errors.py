"""What can go wrong on disk."""

from collections.abc import Iterator
from contextlib import contextmanager

from pcb_inspector.errors import InspectorError


class RecipeError(InspectorError):
    """A recipe cannot be found, read or saved, or one of its settings is out of range."""


class LogError(InspectorError):
    """The log cannot be opened or written. The run stops, since no verdict may go unrecorded."""


class OverlayError(InspectorError):
    """An overlay picture cannot be saved."""


class RecordError(InspectorError):
    """A record, a lot, a filter or a verification is not as it must be. The log itself is sound."""


class ExportError(InspectorError):
    """An export or a report cannot be written."""


@contextmanager
def explained(failure: str, kind: type[InspectorError] = RecipeError) -> Iterator[None]:
    """Turns a fault of the disk, or a damaged file, into an error of this kind."""
    try:
        yield
    except OSError as error:
        # Which file it was, unless the words name it already.
        file = f" ({error.filename})" if error.filename and str(error.filename) not in failure else ""
        raise kind(f"{failure}: {error.strerror or error}{file}") from error
    except ValueError as error:
        raise kind(f"{failure}: {error}") from error
