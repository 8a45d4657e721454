"""Times every feature through each interface, and prints each figure beside its target as Markdown."""

import os
import subprocess
import sys
import tempfile
from argparse import ArgumentParser, Namespace
from importlib import import_module
from pathlib import Path
from time import perf_counter

from benchmarks.hardware import hardware
from benchmarks.work import RECIPES, SIZES, Work

SECTIONS = (
    *("inspection", "folder", "memory", "start", "line", "viewing", "review", "replay", "records", "care"),
    *("training", "teaching"),
)


def main() -> None:
    options = parse()
    if options.child:
        run_section(options.child, options)
        return
    print(f"{hardware()}\n", flush=True)
    if options.teach_again:
        work_of(options).forget_recipes()
    failed = []
    for name in options.sections or SECTIONS:
        # A process each, so that none inherits another's memory, threads or log.
        started = perf_counter()
        if subprocess.run([sys.executable, "-m", "benchmarks", *sys.argv[1:], "--child", name]).returncode:
            failed.append(name)
        print(f"{name} took {perf_counter() - started:.0f} s", file=sys.stderr)
    sys.exit(f"failed: {', '.join(failed)}" if failed else 0)


def parse() -> Namespace:
    parser = ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"{', '.join(SECTIONS)}; all by default")
    parser.add_argument(
        "--work",
        type=Path,
        default=Path("build", "benchmarks"),
        help="keeps the drawn inputs and the taught recipes for the next run (default: %(default)s)",
    )
    parser.add_argument("--teach-again", action="store_true", help="forget the kept recipes first")
    parser.add_argument("--megapixels", nargs="+", type=float, choices=SIZES, default=list(SIZES))
    parser.add_argument("--recipes", nargs="+", choices=RECIPES, default=RECIPES)
    parser.add_argument("--patchcore-python", type=Path, help="a Python that has anomalib, to time its PatchCore too")
    parser.add_argument("--trial", action="store_true", help="few and small inputs: shows only that it all runs")
    parser.add_argument("--child", help="run this one section in this process, with no heading")
    options = parser.parse_args()
    if unknown := set(options.sections) - set(SECTIONS):
        parser.error(f"no such section: {', '.join(sorted(unknown))}")
    return options


def work_of(options: Namespace) -> Work:
    sizes, recipes = ([min(SIZES)], ["quick"]) if options.trial else (sorted(options.megapixels), options.recipes)
    return Work(options.work.absolute(), sizes, recipes, options.trial, options.patchcore_python)


def run_section(name: str, options: Namespace) -> None:
    work = work_of(options)
    work.folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=work.folder) as home:  # on a real disk: the system's may be memory
        os.environ |= {"PCB_INSPECTOR_HOME": home, "PYLON_CAMEMU": "1"}
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        for table in import_module(f"benchmarks.sections.{name}").measure(work):
            print(table, flush=True)


if __name__ == "__main__":
    main()
