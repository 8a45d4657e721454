"""The Records workspace: searching the log, evidence, charts, export and report."""
