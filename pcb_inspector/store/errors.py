"""What can go wrong on disk."""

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
