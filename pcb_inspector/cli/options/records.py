"""Getting records out of the log."""

from argparse import ArgumentParser

from pcb_inspector.cli.options.common import Commands, add_command, path


def add_commands(commands: Commands) -> None:
    summary = "write the log's records as CSV or JSON Lines, or verified defects as VOC boxes"
    export = add_command(commands, "export", summary, "export:run_export", device=False)
    export.add_argument("--out", required=True, type=path, metavar="FILE", help=".csv, .jsonl, or .zip for VOC boxes")
    export.add_argument("--format", type=str.lower, choices=["csv", "jsonl", "voc"], help="whatever the file's ending")
    export.add_argument(
        "--separator", choices=[",", ";"], default=",", metavar="CHAR", help="for CSV: , or, with decimal commas, ;"
    )
    _add_filters(export)

    summary = "write a lot or shift report with charts and pictures"
    report = add_command(commands, "report", summary, "report:run_report", device=False)
    report.add_argument("--out", required=True, type=path, metavar="FILE", help=".html or .pdf")
    _add_filters(report)


def _add_filters(command: ArgumentParser) -> None:
    filters = command.add_argument_group("which records")
    filters.add_argument("--serial", metavar="TEXT", help="a serial number; * stands for any text")
    for name in ("lot", "recipe", "operator"):
        filters.add_argument(f"--{name}", metavar="NAME")
    filters.add_argument("--verdict", type=str.upper, choices=["OK", "NG", "ERROR"], help="the machine's")
    filters.add_argument("--review", type=str.lower, choices=["unverified", "verified", "false-alarm", "escape"])
    filters.add_argument("--mode", type=str.lower, choices=["production", "offline", "demo"], help="default: all three")
    filters.add_argument("--since", metavar="WHEN", help="local time, such as 2026-03-14, 'yesterday 22:00' or 06:00")
    filters.add_argument("--until", metavar="WHEN", help="a day with no time counts up to its end")
