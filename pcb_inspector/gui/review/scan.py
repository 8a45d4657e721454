"""Listing a folder and taking it through the station. All of it runs on a job's thread."""

from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path

from pcb_inspector import __version__
from pcb_inspector.errors import InspectorError
from pcb_inspector.gui.review.shared_inspector import SharedInspector
from pcb_inspector.gui.widgets.job import Progress, explained
from pcb_inspector.sources.folder import FolderSource
from pcb_inspector.station import Station
from pcb_inspector.store.recipes import Recipe, load_recipe
from pcb_inspector.store.reviews import Board, Choice, Reviews


@dataclass(frozen=True)
class Listing:
    recipe: Recipe | None = None
    judge: str = ""  # names all that decides a score, and so which stored results hold
    boards: tuple[Board, ...] = ()
    faults: tuple[str, ...] = ()


def last_choice() -> Choice:
    with Reviews() as reviews:
        return reviews.last_choice()


def list_boards(choice: Choice) -> Listing:
    """Reads no picture. A damaged recipe still leaves the pictures to look at, and a missing folder the recipe."""
    listing = Listing()
    with Reviews() as reviews:
        reviews.remember(choice)
        try:
            if choice.recipe:
                recipe = load_recipe(choice.recipe)
                listing = Listing(recipe, f"{__version__} {recipe.fingerprint}")
        except InspectorError as error:
            listing = Listing(faults=(explained(error),))
        try:
            images = FolderSource(choice.paths).images if choice.paths else []
        except InspectorError as error:
            return replace(listing, faults=(*listing.faults, explained(error)))
        boards = tuple(reviews.look_up(images, listing.judge))
        reviews.prune(boards, listing.judge)
        return replace(listing, boards=boards)


def inspect_boards(
    listing: Listing, inspector: SharedInspector | None, progress: Progress, *, retry_errors: bool
) -> None:
    """Delivers each board once its result is stored. Without a recipe it only finds the labels of moved files."""

    def settled(board: Board) -> bool:
        if listing.recipe is None:
            return board.content is not None
        return board.result is not None and not (retry_errors and board.result.score is None)

    waiting = [board for board in listing.boards if not settled(board)]
    total, done = len(listing.boards), len(listing.boards) - len(waiting)
    in_hand: deque[Board] = deque()  # the station works ahead
    twins: list[Path] = []  # copies of a picture that was in hand, whose result they will share

    def deliver(board: Board) -> None:
        nonlocal done
        done += 1
        progress.deliver(board)
        progress(done, total)

    def unknown_files() -> Iterator[Path]:
        for listed in waiting:
            board = reviews.recognise(listed.path, listing.judge)
            if settled(board) or listing.recipe is None:
                deliver(board)
            elif board.content and any(other.content == board.content for other in in_hand):
                twins.append(board.path)
            else:
                in_hand.append(board)
                yield board.path

    progress(done, total)
    with ExitStack() as stack:
        reviews = stack.enter_context(Reviews())
        if listing.recipe is None or inspector is None or not waiting:
            list(unknown_files())
            return
        inspector.open()  # here, so that a failure ends the run instead of making every board an ERROR
        station = stack.enter_context(Station(listing.recipe, inspector=inspector))
        for _, inspection in stack.enter_context(closing(station.run_files(unknown_files()))):
            deliver(reviews.keep_result(in_hand.popleft(), listing.judge, inspection))
            del _, inspection  # or their pixels would stay while the next board is awaited
        for path in twins:
            deliver(reviews.recognise(path, listing.judge))
