"""`python -m stress.tour FOLDER` runs the demo in the window, and opens each workspace."""

import sys
from pathlib import Path

from pcb_inspector.gui.widgets.job import Job
from stress.window import operator


def main(folder: Path) -> int:
    with operator() as user:
        window = user.window
        user.desk.open(None, None, demo=True)
        user.watch_until(lambda: user.boards >= 2)
        assert user.desk.status.recipe
        window.review.open([folder], user.desk.status.recipe.folder)
        for name in ("setup", "review", "records", "inspect"):
            window.go_to(name)
            window.grab()
            user.watch_until(lambda: not any(job.busy for job in window.findChildren(Job)))
        return user.exit_status()


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
