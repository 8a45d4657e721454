"""The networks, their fitting (torch) and the runtime that executes them (no torch)."""
