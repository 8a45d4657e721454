"""`pcb-inspector train`."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pcb_inspector.cli.progress import shown_progress
from pcb_inspector.cli.terminal import counted, note, say
from pcb_inspector.training.train import checkpoint_path, loss_plot_path, train


def run_train(options: Namespace) -> int:
    with _noting_a_checkpoint(options.out), shown_progress() as progress:
        card = train(
            options.dataset,
            options.out,
            architecture=options.arch,
            minutes=options.minutes,
            epochs=options.epochs,
            crop_px=options.crop,
            leave_out=options.leave_out,
            seed=options.seed,
            device=options.device,
            progress=progress,
        ).card
    split, effort = card.split, card.effort
    say(
        f"Trained {card.architecture} for {effort.minutes:.1f} minutes: {counted(effort.steps, 'step')}, "
        f"{effort.crops:,} crops of {effort.crop_px} px, from {counted(effort.defects, 'defect')}."
    )
    say(f"Images: {len(split.training)} training, {len(split.calibration)} calibration, {len(split.test)} test.")
    if split.left_out_designs:
        say(f"Designs left out: {', '.join(split.left_out_designs)}")
    say(f"Evidence of {card.board_limit:.1f} fails a board, and {card.patch_limit:.1f} a patch.")
    say(f"Saved as {options.out}, with {loss_plot_path(options.out).name}")
    return 0


@contextmanager
def _noting_a_checkpoint(model: Path) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        if checkpoint_path(model).exists():
            note(f"The same command goes on from {checkpoint_path(model)}. For other options, delete that file first.")
        raise
