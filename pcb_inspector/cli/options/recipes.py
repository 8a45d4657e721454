"""Making and managing recipes."""

from argparse import ArgumentParser

from pcb_inspector.cli.options.common import Commands, add_command, path


def add_commands(commands: Commands) -> None:
    teach = add_command(commands, "teach", "make a recipe from good boards", "teach:run_teach")
    teach.add_argument("boards", nargs="+", type=path, metavar="GOOD", help="images of good boards, or folders")
    teach.add_argument(
        "--recipe", required=True, metavar="NAME_OR_DIR", help="where to save it; an existing recipe gains a revision"
    )
    teach.add_argument("--quick", action="store_true", help="calibrate the base model in seconds, without training")
    teach.add_argument("--model", type=path, help="calibrate this model, made by `train`, in place of the base model")
    teach.add_argument("--mm-per-px", type=float, metavar="X", help="the images' scale, for sizes in millimetres")
    _add_signature(teach)

    recipe = commands.add_parser("recipe", help="list, roll back, export, import or improve recipes")
    _add_actions(recipe.add_subparsers(dest="action", metavar="ACTION", required=True))


def _add_actions(actions: Commands) -> None:
    def add(name: str, summary: str, *, of_recipe: bool = True, replays: bool = False) -> ArgumentParser:
        action = add_command(actions, name, summary, f"recipe:run_{name}", device=replays)
        if of_recipe:
            action.add_argument("recipe", metavar="NAME_OR_DIR")
        if replays:
            action.add_argument(
                "--dry-run", action="store_true", help="list the verdicts that would flip; save nothing"
            )
            _add_signature(action)
        return action

    add("list", "list the recipes in the data folder", of_recipe=False)
    add("history", "list a recipe's revisions: when, who and why")
    rollback = add("rollback", "put an older revision in force again, as a new one", replays=True)
    rollback.add_argument("revision", type=int, metavar="REVISION")
    export = add("export", "write a recipe with its history as one file")
    export.add_argument("--out", required=True, type=path, metavar="FILE", help="such as relay.pcbrecipe")
    imported = add("import", "take in a recipe that was exported", of_recipe=False)
    imported.add_argument("file", type=path, metavar="FILE")
    imported.add_argument("--recipe", metavar="NAME_OR_DIR", help="where to save it (default: under its own name)")
    imported.add_argument("--update", action="store_true", help="if that recipe exists, make this its next revision")
    _add_signature(imported)
    add("learn", "stop verified false calls from recurring, while confirmed defects stay found", replays=True)
    pin = add("pin", "set the PIN that guards recipes and thresholds", of_recipe=False)
    pin.add_argument("--remove", action="store_true", help="remove it instead")


def _add_signature(command: ArgumentParser) -> None:
    command.add_argument("--who", metavar="NAME", help="for the recipe's history (default: the login name)")
    command.add_argument("--why", default="", metavar="TEXT", help="for the recipe's history")
