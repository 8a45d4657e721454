"""The workspace that runs a recipe over a folder of boards."""
