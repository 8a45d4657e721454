"""The errors that a user can mend. Each message names its cause and is fit to show as it is."""


class InspectorError(Exception):
    """The root of every expected failure."""


class FrameError(InspectorError):
    """One frame cannot be judged. Its verdict is ERROR, and the run goes on."""


class TeachError(InspectorError):
    """No recipe can be made from these boards."""


class DeviceError(InspectorError):
    """The chosen processor is absent, or a model cannot be run on it."""
