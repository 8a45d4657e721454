"""Choosing a camera and looking through it. Several workspaces embed these."""
