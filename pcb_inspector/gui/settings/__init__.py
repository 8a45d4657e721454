"""The dialog for the station's settings."""
