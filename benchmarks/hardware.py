"""The machine, in one line."""

import platform
from importlib.metadata import version

import cpuinfo
import psutil

from pcb_inspector.inspection.workers import CORES


def hardware() -> str:
    processor = cpuinfo.get_cpu_info()
    vectors = [name.upper() for name in ("avx2", "avx512f", "avx512_vnni") if name in processor.get("flags", ())]
    libraries = ", ".join(f"{name} {version(name)}" for name in ("onnxruntime", "opencv-python-headless"))
    return (
        f"{CORES} cores of {processor['brand_raw']} ({', '.join(vectors)}), "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB, {platform.system()}, "
        f"Python {platform.python_version()}, {libraries}. No GPU is used."
    )
