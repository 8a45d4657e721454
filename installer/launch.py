"""Where the bundle's programs start."""

import os
import runpy
import sys


def module_and_arguments(arguments: list[str]) -> tuple[str, list[str]]:
    """The product starts its children as `sys.executable -P -m MODULE`, and in a bundle that is this program."""
    match arguments:
        case ["-P", "-m", module, *rest] if module.partition(".")[0] == "pcb_inspector":
            return module, rest
    return "pcb_inspector", arguments


if __name__ == "__main__":
    for stream in ("stdout", "stderr"):
        if getattr(sys, stream) is None:  # a Windows program without a console
            setattr(sys, stream, open(os.devnull, "w", encoding="utf-8"))  # noqa: PTH123, SIM115
    module, sys.argv[1:] = module_and_arguments(sys.argv[1:])
    runpy.run_module(module, run_name="__main__")
