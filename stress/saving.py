"""Ways of saving a recipe, to kill, and what must hold of the recipes afterwards."""

import os
import shutil
import time
from functools import partial
from pathlib import Path

from pcb_inspector.store.archive import export_recipe
from pcb_inspector.store.files import is_draft
from pcb_inspector.store.history import history
from pcb_inspector.store.recipes import list_recipes, load_recipe, recipes_folder, revise, save_taught
from pcb_inspector.teaching.report import Taught
from stress.checks import require
from stress.children import Child, command
from stress.killer import Job
from stress.rig import RECIPE, Rig
from stress.window import apply_threshold

_TWO_DAYS_S = 2 * 86400


class Saving:
    """Each job starts from the same recipes. What it makes of them when it is left alone is the new state."""

    def __init__(self, rig: Rig) -> None:
        self._rig = rig
        self._old: dict[str, object] = {}
        self._new: dict[str, dict[str, object]] = {}
        self._boards = sorted(rig.stock.iterdir())[:3]
        Child(rig, command("teach", *self._boards, "--quick", "--recipe", rig.folder / "other")).succeed()
        revise(load_recipe(rig.folder / "other"), threshold=1.25)
        export_recipe(rig.folder / "other", rig.folder / "other.pcbrecipe")

    def jobs(self) -> list[Job]:
        teach = ("teach", *self._boards, "--quick", "--recipe")
        take_in = ("recipe", "import", self._rig.folder / "other.pcbrecipe", "--recipe")
        works = {
            "teach: a new recipe": (command(*teach, "new"), 2),
            "teach: a recipe again": (command(*teach, RECIPE), 2),
            "recipe import: a new one": (command(*take_in, "new"), 1),
            "recipe import: an update": (command(*take_in, RECIPE, "--update"), 2),
            "recipe rollback": (command("recipe", "rollback", RECIPE, 1), 1),
            "window: Apply a threshold": (apply_threshold, 1),
        }
        return [Job(name, work, self._reset, partial(self._check, name), n) for name, (work, n) in works.items()]

    def _reset(self) -> None:
        shutil.rmtree(home := self._rig.folder / "engineer", ignore_errors=True)
        self._rig.new_home(home)
        revise(load_recipe(RECIPE), threshold=1.5)
        self._old = _recipes()

    def _check(self, name: str, child: Child) -> None:
        found = _recipes()
        new = self._new.setdefault(name, found)
        require(new != self._old, f"{name} changed nothing")
        allowed = [new] if "Saved" in child.output else [new, self._old]
        require(found in allowed, f"{name} left {found}, where the old was {self._old} and the new is {new}")
        for draft in filter(is_draft, self._rig.home.rglob("*")):
            os.utime(draft, (time.time() - _TWO_DAYS_S,) * 2)
        Child(self._rig, partial(_save_again, self._rig.recipe.folder)).succeed()
        drafts = list(filter(is_draft, self._rig.home.rglob("*")))
        require(not drafts, f"drafts outlast a save two days later: {drafts}")


def _recipes() -> dict[str, object]:
    """Every revision of every recipe, each loaded whole."""
    folders = [path for path in recipes_folder().iterdir() if not is_draft(path)]
    require(set(folders) == set(list_recipes()), f"not all of {folders} are recipes")
    loaded = [load_recipe(folder, entry.revision) for folder in folders for entry in history(folder)]
    return {f"{recipe.name} {recipe.revision}": (recipe.fingerprint, recipe.threshold) for recipe in loaded}


def _save_again(folder: Path) -> int:
    recipe = load_recipe(folder)
    for name in (RECIPE, "new", "another"):
        save_taught(name, Taught(recipe.reference, recipe.report))
    return 0
