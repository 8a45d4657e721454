"""Which golden image goes with which board, when there is no recipe."""

import unicodedata
from collections import defaultdict
from itertools import takewhile
from pathlib import Path

from pcb_inspector.errors import FrameError
from pcb_inspector.paths import as_text
from pcb_inspector.sources.folder import FolderSource


class GoldenImages:
    """One file for every board, or a folder matched by file name. Raises SourceError when there is no image."""

    def __init__(self, file_or_folder: Path) -> None:
        self._path = file_or_folder
        self._one_for_all = not file_or_folder.is_dir()
        self._by_stem: dict[str, list[Path]] = defaultdict(list)
        for image in FolderSource([file_or_folder]).images:
            self._by_stem[_folded(image.stem)].append(image)

    def match(self, source: str) -> Path:
        """Raises FrameError unless one golden image fits the board's name better than all others."""
        if self._one_for_all:
            return self._path
        board = Path(source)
        likeness = {golden: _likeness(board, golden) for golden in self._by_stem.get(_folded(board.stem), [])}
        if len(likeness) > 1:  # the lot lies inside the golden folder, and a board always equals itself
            likeness = {golden: like for golden, like in likeness.items() if golden.resolve() != board.resolve()}
        if not likeness:
            raise FrameError(f"no golden image named {board.name} in {self._path}")
        best = [golden for golden in likeness if likeness[golden] == max(likeness.values())]
        if len(best) > 1:
            raise FrameError(f"several golden images fit {board.name}: {', '.join(map(str, best))}")
        return best[0]


def _likeness(board: Path, golden: Path) -> tuple[int, bool, bool]:
    """Like-named subfolders count first, since top/1.png and bottom/1.png are different products."""
    folders = zip(reversed(board.absolute().parent.parts), reversed(golden.absolute().parent.parts), strict=False)
    shared_folders = len(list(takewhile(lambda pair: _folded(pair[0]) == _folded(pair[1]), folders)))
    return shared_folders, board.name == as_text(golden.name), _folded(board.name) == _folded(golden.name)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", as_text(name)).casefold()  # macOS spells accents apart from their letters
