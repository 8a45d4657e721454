"""From good boards to a calibrated recipe, and from drawn boards to the shipped models."""
