"""Training on pairs, and evaluating."""

from pcb_inspector.cli.options.common import Commands, add_command, path


def add_commands(commands: Commands) -> None:
    train = add_command(commands, "train", "train a model on defect and clean pairs", "train:run_train")
    train.epilog = (
        "With no budget, compact trains for 14 minutes, and the paper's networks for 300 epochs, which takes a CPU "
        "weeks. A run that was stopped goes on from its checkpoint when the same command is given again."
    )
    train.add_argument("dataset", type=path, metavar="DATASET", help="HRIPCB, DeepPCB, or folders defect and clean")
    train.add_argument("--out", required=True, type=path, metavar="MODEL", help="the model file to write")
    train.add_argument(
        "--arch", choices=["compact", "paper", "paper-plain"], default="compact", help="the network (default: compact)"
    )
    budget = train.add_mutually_exclusive_group()
    budget.add_argument("--minutes", type=float, metavar="N", help="scale the schedule to this much training time")
    budget.add_argument("--epochs", type=int, metavar="N", help="or to this many epochs")
    train.add_argument("--crop", type=int, metavar="PX", help="the side of a training crop, up to 400")
    train.add_argument(
        "--leave-out", action="append", default=[], metavar="DESIGN", help="keep a design for testing; may be repeated"
    )
    train.add_argument("--seed", type=int, default=0, metavar="N", help="of the split, weights and crops (default: 0)")

    evaluate = add_command(commands, "evaluate", "measure a model or a recipe on known boards", "evaluate:run_evaluate")
    evaluate.add_argument(
        "dataset", type=path, metavar="DATASET", help="pairs as for train, folders good and bad, or VOC boxes"
    )
    standard = evaluate.add_mutually_exclusive_group(required=True)
    standard.add_argument("--model", type=path, metavar="MODEL", help="a model made by train")
    standard.add_argument("--recipe", metavar="NAME_OR_DIR", help="a recipe made by teach")
    evaluate.add_argument("--patches", action="store_true", help="the paper's test on patches, not whole boards")
    evaluate.add_argument(
        "--defect-patches",
        type=int,
        default=2000,
        metavar="N",
        help="how many; 95 %% as many are normal (default: 2000)",
    )
    evaluate.add_argument(
        "--design", action="append", default=[], metavar="DESIGN", help="this design only; may be repeated"
    )
    evaluate.add_argument("--threshold", type=float, metavar="T", help="in place of the calibrated one")
    evaluate.add_argument("--json", action="store_true", help="print one JSON line, and nothing else")
    evaluate.add_argument("--report", type=path, metavar="DIR", help="save the ROC curve and sheets of examples here")
