"""`python -m stress COMMAND`. The exit status is 1 at the first breach, and its files are kept."""

import argparse
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from harness.waiting import Hang
from stress.checks import Breach

# Each command's summary, its full size, and what that counts.
COMMANDS = {
    "kills": ("kill inspecting, teaching and saving at random moments", 200, "kills"),
    "faults": ("fill the disk, make the folder read-only, lock the log, delete it", 32, "cases"),
    "sharing": ("run windows and command lines in one data folder at once", 300, "boards for each process"),
    "soak": ("watch memory, threads and file handles through a long run of the window", 20_000, "boards"),
    "fuzz": ("feed damaged files to every reader", 5000, "files for each reader"),
    "network": ("watch the commands for network connections", 100, "commands at most"),
}
# With these, the user is root in namespaces of the command's own, yet is refused by a folder's permissions.
ISOLATED = ["unshare", "--map-root-user", "--mount", "--net", "setpriv", "--bounding-set=-dac_override"]
LOOPBACK_UP = ["sh", "-c", 'PATH="$PATH:/usr/sbin" ip link set lo up && exec "$@"', "sh"]
# The commands that run so, each with a trial of what else it needs the system to allow.
_MOUNTING = "mount -t tmpfs stress /run"
ISOLATED_COMMANDS = {"faults": _MOUNTING, "sharing": "true", "network": f"{_MOUNTING} && strace -o /dev/null true"}
NOT_ALLOWED = 77  # the exit status on a system that forbids it


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m stress", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    for name, (summary, size, counted) in COMMANDS.items():
        command = commands.add_parser(name, help=summary)
        command.add_argument("--size", type=int, default=size, help=f"how many {counted} (default: {size})")
        command.add_argument("--seed", type=int, default=0)
        command.add_argument("--isolated", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.command in ISOLATED_COMMANDS and not options.isolated:
        trial = [*ISOLATED, *LOOPBACK_UP, "sh", "-c", ISOLATED_COMMANDS[options.command]]
        if not shutil.which(ISOLATED[0]) or subprocess.run(trial, check=False).returncode:
            print(f"Nothing was tried: this system cannot run {shlex.join(trial)}", file=sys.stderr)
            return NOT_ALLOWED
        os.execvp(ISOLATED[0], [*ISOLATED, *LOOPBACK_UP, sys.executable, "-m", "stress", *sys.argv[1:], "--isolated"])
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    os.environ["PYLON_CAMEMU"] = "1"
    folder = Path(tempfile.mkdtemp(prefix="pcb-stress-")).resolve()
    try:
        import_module(f"stress.{options.command}").run(folder, options.size, options.seed)
    except (Breach, Hang) as breach:
        print(f"BREACH: {breach}\nThe files are in {folder}", file=sys.stderr)
        return 1
    shutil.rmtree(folder)
    print("No breach.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
