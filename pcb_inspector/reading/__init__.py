"""Reads what anybody may have written, in bounded time and memory. docs/formats.md lists the limits."""
