"""`pcb-inspector recipe`."""

from argparse import Namespace

from pcb_inspector.cli.pin import require_pin, typed
from pcb_inspector.cli.progress import shown_progress
from pcb_inspector.cli.terminal import counted, note, say
from pcb_inspector.store.archive import export_recipe, import_recipe
from pcb_inspector.store.history import Entry, history, roll_back
from pcb_inspector.store.log import Log
from pcb_inspector.store.pin import PinError, set_pin
from pcb_inspector.store.recipes import Recipe, list_recipes, load_recipe, recipes_folder, revise
from pcb_inspector.store.search import local_text
from pcb_inspector.teaching.cost import cost_of
from pcb_inspector.teaching.learn import Lesson, learn
from pcb_inspector.teaching.replay import Replay, replay


def run_list(_: Namespace) -> int:
    if not (folders := list_recipes()):
        note(f"There is no recipe in {recipes_folder()} yet.")
    for folder in folders:
        say(f"{folder.name}  revision {_described(history(folder)[-1])}")
    return 0


def run_history(options: Namespace) -> int:
    for entry in history(options.recipe):
        say(_described(entry))
    return 0


def run_rollback(options: Namespace) -> int:
    if options.dry_run:
        return _replayed(load_recipe(options.recipe, options.revision), options)
    require_pin()
    return _saved(roll_back(options.recipe, options.revision, who=options.who, why=options.why))


def run_export(options: Namespace) -> int:
    export_recipe(options.recipe, options.out)
    say(f"Saved {options.out}")
    return 0


def run_import(options: Namespace) -> int:
    require_pin()
    return _saved(import_recipe(options.file, options.recipe, update=options.update, who=options.who, why=options.why))


def run_learn(options: Namespace) -> int:
    recipe = load_recipe(options.recipe)
    if not options.dry_run:
        require_pin()
    with Log() as log, shown_progress() as progress:
        lesson = learn(recipe, log, device=options.device, progress=progress)
    for line in _lesson_lines(lesson):
        say(line)
    if not lesson.changes_anything:
        say("There is nothing new to learn.")
        return 0
    if options.dry_run:
        return _replayed(lesson.draft, options)
    why = options.why or f"learned from {counted(lesson.false_calls, 'false call')}"
    return _saved(revise(lesson.draft, who=options.who, why=why))


def run_pin(options: Namespace) -> int:
    current, new = require_pin(), None
    if not options.remove:
        new = typed("new PIN", "PCB_INSPECTOR_NEW_PIN")
        if new != typed("new PIN again", "PCB_INSPECTOR_NEW_PIN"):
            raise PinError("the two new PINs differ")
    set_pin(new, current=current)
    say("No PIN is set." if new is None else "The PIN is set.")
    return 0


def _described(entry: Entry) -> str:
    if entry.damaged:
        return f"{entry.revision}  damaged: {entry.why}"
    changes = "; ".join(entry.changes)
    why = entry.why if changes in ("", entry.why) else f"{entry.why} ({changes})"
    return f"{entry.revision}  {local_text(entry.created)}  {entry.who or '-'}  threshold {entry.threshold:g}  {why}"


def _lesson_lines(lesson: Lesson) -> list[str]:
    cost = cost_of(lesson.draft)
    return [
        f"Verified boards: {lesson.boards}"
        + f", and {lesson.skipped} that can no longer be judged" * bool(lesson.skipped),
        f"False calls: {lesson.false_calls}, of which {lesson.false_calls_left} would still be made",
        f"Confirmed defects: {lesson.defects}, of which {lesson.defects_found} are found; none is lost by learning",
        f"Marks that only just reach the threshold would pass on {cost.dulled_share:.1%} of the board"
        + f", in places with scores up to {cost.highest_passed:.2f}" * bool(cost.dulled_share),
        f"Places where a mark that looks like the false call would pass at any score: {cost.variants}",
    ]


def _replayed(draft: Recipe, options: Namespace) -> int:
    with Log() as log, shown_progress() as progress:
        outcome = replay(draft, log, device=options.device, progress=progress)
    for line in _replay_lines(outcome):
        say(line)
    return 0


def _replay_lines(outcome: Replay) -> list[str]:
    lines = [f"Of {counted(outcome.boards, 'stored board')}, {len(outcome.flips)} would flip."]
    for flip in outcome.flips:
        human = f"verified {flip.human}" if flip.human else "not verified"
        warning = "  A BAD BOARD WOULD PASS" * flip.is_escape
        lines.append(f"{flip.before} to {flip.after}  record {flip.record_id}  {flip.source}  ({human}){warning}")
    if outcome.skipped:
        lines.append(f"Not replayed, for want of a picture: {counted(outcome.skipped, 'board')}.")
    return [*lines, "Nothing was saved."]


def _saved(recipe: Recipe) -> int:
    say(f"Saved as revision {recipe.revision} in {recipe.folder}")
    return 0
