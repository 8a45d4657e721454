"""Looking after the station."""

from argparse import SUPPRESS

from pcb_inspector.care.findings import CHECKS
from pcb_inspector.cli.options.common import Commands, add_command, path


def add_commands(commands: Commands) -> None:
    doctor = add_command(commands, "doctor", "check this station, and say what to mend", "doctor:run_doctor")
    doctor.epilog = "It changes nothing. Exit status: 0 when all is well, 1 for warnings alone, 2 for a fault."
    doctor.add_argument("--only", action="append", choices=CHECKS, help="make only this check; may be repeated")
    doctor.add_argument("--json", action="store_true", help="print one JSON line for each finding, and nothing else")
    doctor.add_argument("--here", action="store_true", help=SUPPRESS)  # in this process: how the doctor calls itself
    doctor.set_defaults(logged=False)

    backup = add_command(
        commands, "backup", "copy the data folder, also during a run", "backup:run_backup", device=False
    )
    backup.epilog = "Exit status: 0 when it is complete, 1 when it lacks evidence of production, 2 when none was made."
    backup.add_argument("place", type=path, metavar="DIR", help="the backup is a new folder in it, named by the time")
    backup.add_argument("--no-evidence", action="store_true", help="leave out the records' pictures")

    restore = add_command(commands, "restore", "make a data folder from a backup", "backup:run_restore", device=False)
    restore.epilog = "It overwrites nothing: the folder must be new or empty."
    restore.add_argument("backup", type=path, metavar="BACKUP", help="the folder that the command backup made")
    how = restore.add_mutually_exclusive_group()
    how.add_argument("--to", type=path, metavar="DIR", help="default: the data folder")
    how.add_argument("--check", action="store_true", help="only verify the backup")
    restore.set_defaults(logged=False)  # the diagnostic log would be the first file in the data folder
