"""The demo boards and their recipe."""

from pcb_inspector.paths import RESOURCES
from pcb_inspector.store.errors import RecipeError
from pcb_inspector.store.files import create_folder, replace_file
from pcb_inspector.store.recipes import Recipe, load_recipe, recipes_folder

DEMO_BOARDS = RESOURCES / "demo" / "boards"
SHIPPED_RECIPE = RESOURCES / "demo" / "recipe"


def demo_recipe() -> Recipe:
    """The user's own copy, made on first use, so that a revision never changes the shipped files."""
    folder = recipes_folder() / "Demo board"
    if not folder.exists():
        try:
            with create_folder(folder) as draft:
                for path in SHIPPED_RECIPE.iterdir():
                    replace_file(draft / path.name, path.read_bytes())  # a plain copy would not outlast a power cut
        except OSError as error:
            if not folder.exists():  # otherwise another process made the copy first
                raise RecipeError(f"cannot copy the demo recipe to {folder}: {error}") from error
    return load_recipe(folder)
