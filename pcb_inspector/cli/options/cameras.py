"""Finding cameras and saving their frames."""

from argparse import ArgumentParser, ArgumentTypeError

from pcb_inspector.cli.options.common import Commands, add_command, path

# The values of `Trigger` and `Transport`, whose module is too slow to import for --help.
TRIGGERS = ("software", "hardware", "auto")
TRANSPORTS = ("usb", "gige", "emulator", "genicam")


def add_commands(commands: Commands) -> None:
    cameras = add_command(commands, "cameras", "search for cameras and list them", "cameras:run_cameras", device=False)
    cameras.epilog = "The search for network cameras is a broadcast on every network interface."
    cameras.add_argument("--json", action="store_true", help="print one JSON line for each camera, and nothing else")
    cameras.add_argument(
        "--transport", action="append", default=[], choices=TRANSPORTS, help="search only this; may be repeated"
    )
    add_producer(cameras)

    capture = add_command(commands, "capture", "save a camera's frames as PNG", "cameras:run_capture", device=False)
    capture.epilog = "Exit status: 0 when all frames are saved, 2 when one failed or the camera cannot be used."
    capture.add_argument("--camera", required=True, metavar="ID", help="as listed by the command cameras")
    capture.add_argument("--count", type=positive_count, default=1, metavar="N", help="how many frames (default: 1)")
    capture.add_argument("--out", required=True, type=path, metavar="DIR", help="no file in it is overwritten")
    capture.add_argument(
        "--trigger", choices=TRIGGERS, default="software", help="what takes each frame (default: software, at once)"
    )
    add_line(capture)
    capture.add_argument("--recipe", metavar="NAME_OR_DIR", help="use this recipe's exposure, gain and white balance")
    add_producer(capture)


def add_line(command: ArgumentParser) -> None:
    command.add_argument("--line", default="Line1", metavar="NAME", help="the hardware trigger input (default: Line1)")


def add_producer(command: ArgumentParser) -> None:
    command.add_argument(
        "--producer",
        action="append",
        default=[],
        type=path,
        metavar="FILE",
        help="a GenTL producer (.cti), besides those in GENICAM_GENTL64_PATH and the settings; may be repeated",
    )


def positive_count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"{text!r} is not a whole number from 1 up")
    return int(text)
