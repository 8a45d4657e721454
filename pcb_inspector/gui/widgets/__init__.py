"""Widgets that any workspace may use. All of them belong to the GUI thread."""
