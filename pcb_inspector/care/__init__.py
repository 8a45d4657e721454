"""Looking after a station: the doctor's checks, backup and restore."""
