"""The readers that `stress.fuzz` feeds, and the damage that it does to their files."""

from collections.abc import Callable
from pathlib import Path
from random import Random

Case = Callable[[Random], None]  # damages one sample and reads it; asserts what must hold if that succeeds
Target = Callable[[Path], Case]  # makes sound samples in an empty folder, which is also the data folder
