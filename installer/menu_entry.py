#!/usr/bin/env python3
"""Adds this checkout's PCB Inspector to the current user's Linux application menu, or removes it."""

import argparse
import os
import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def entry_text(program: str, icon: str) -> str:
    lines = [
        "[Desktop Entry]",
        "Type=Application",
        "Name=PCB Inspector",
        "Comment=Optical inspection of circuit boards",
        f"Exec={program} window",
        f"Icon={icon}",
        "StartupWMClass=pcb-inspector",
        "Categories=Science;Electronics;",
    ]
    return "\n".join(lines) + "\n"


def _quoted(path: Path) -> str:
    """An Exec line is unescaped twice: as a value, and then as an argument."""
    argument = re.sub(r'["`$\\]', r"\\\g<0>", str(path))
    return '"' + argument.replace("\\", "\\\\").replace("\n", "\\n").replace("%", "%%") + '"'


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--remove", action="store_true", help="remove the entry")
    options = parser.parse_args()
    data_home = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share")
    entry = data_home / "applications" / "pcb-inspector.desktop"
    try:
        if options.remove:
            entry.unlink(missing_ok=True)
        else:
            entry.parent.mkdir(parents=True, exist_ok=True)
            text = entry_text(f"python3 {_quoted(ROOT / 'run.py')}", "applications-engineering")
            entry.write_text(text, encoding="utf-8")
    except OSError as error:
        sys.exit(f"cannot change {entry}: {error.strerror}")
    print(f"{'Removed' if options.remove else 'Wrote'} {entry}")


if __name__ == "__main__":
    main()
