"""PyInstaller's description of the bundle, for Linux and Windows. `python -m installer.build` runs it."""

import os
import sys
from fnmatch import fnmatch
from pathlib import Path

from PyInstaller.depend.bindepend import resolve_library_path
from PyInstaller.utils.hooks import collect_data_files, collect_dynamic_libs, collect_submodules, copy_metadata
from PySide6.QtGui import QImage

sys.path.insert(0, str(Path(SPECPATH).parent))
from installer import HERE, ICON, ROOT, licences

SYSTEM32 = os.path.expandvars("%SYSTEMROOT%/System32")  # before PATH, where other programs have older copies
SYSTEM_LIBRARIES = {
    # PyInstaller leaves these out, for the sake of the graphics driver. The window draws without one.
    "linux": ["libEGL.so.1", "libGL.so.1", "libGLX.so.0", "libGLdispatch.so.0", "libxcb.so.1"],
    # One C++ runtime for all. Qt's own copy would load first, and torch and ONNX Runtime fail on an older one.
    "win32": ["msvcp140.dll", "msvcp140_1.dll", "msvcp140_2.dll", "vcruntime140_1.dll"],
}
# Libraries import these only when they are there, or only for features that are not used. readline is under the GPL.
UNUSED_MODULES = ["readline", "tkinter", "scipy", "pytest", "hypothesis", "mypy", "pip", "setuptools"]
UNUSED_MODULES += [f"PySide6.Qt{name}" for name in ("Network", "Qml", "Quick", "Test", "UiTools")]
UNUSED_FILES = [
    "torch/test/*",
    "torch/include/*",
    "torch/bin/[!t]*",  # torch insists on torch_shm_manager
    "torch/bin/test*",
    "torch/lib/*test*",
    "*libonnxruntime.so*",  # for C programs; the Python module has its own copy
    "pypylon/*[dD]ata[pP]rocessing*",  # Basler's vision tools, which are licensed separately
    "*libPylonDataProcessing*",
    "pypylon/docs/*",
    "PySide6/msvcp140*.dll",
    "shiboken6/msvcp140*.dll",
    "PySide6/opengl32sw.dll",
    "cv2/opencv_videoio_ffmpeg*",
]


def is_used(name: str, source: str, kind: str) -> bool:
    if kind == "SYMLINK" and source.startswith("pypylon/"):
        return False  # loaded through a link, pylon would look for its transport layers beside the link
    return not any(fnmatch(Path(name).as_posix(), unused) for unused in UNUSED_FILES)


analysis = Analysis(
    [HERE / "launch.py"],
    pathex=[ROOT],
    binaries=[
        *((resolve_library_path(name, [SYSTEM32]), ".") for name in SYSTEM_LIBRARIES[sys.platform]),
        *collect_dynamic_libs("pypylon", search_patterns=["pylon-libusb*"]),  # its hook misses what USB cameras need
    ],
    datas=[
        (ROOT / "models", "pcb_inspector/models"),
        (ROOT / "resources", "pcb_inspector/resources"),
        *collect_data_files("pcb_inspector"),
        *collect_data_files("qtawesome"),
        *copy_metadata("pcb-inspector", recursive=True),
        *(entry for camera in ("pypylon", "harvesters", "genicam") for entry in copy_metadata(camera)),
    ],
    hiddenimports=collect_submodules("pcb_inspector"),  # commands are imported by name
    hookspath=[HERE / "hooks"],
    hooksconfig={"matplotlib": {"backends": ["Agg", "SVG"]}},
    excludes=UNUSED_MODULES,
)
files = [entry for entry in analysis.binaries + analysis.datas if is_used(*entry)]

icon = str(Path(workpath, "pcb-inspector.ico"))
QImage(str(ICON)).save(icon)
modules = PYZ(analysis.pure)
# A Windows program either has a console or has none, so the menu's and the command line's are two.
consoles = {"pcb-inspector": True} | ({"pcb-inspector-window": False} if sys.platform == "win32" else {})
options = [("X utf8", None, "OPTION")]  # file names and redirected output are UTF-8, whatever the system's locale
programs = [
    EXE(modules, analysis.scripts, options, exclude_binaries=True, name=name, console=console, icon=icon, upx=False)
    for name, console in consoles.items()
]
bundle = COLLECT(*programs, files, name="pcb-inspector", upx=False)
licences.gather([Path(source) for _, source, _ in files + analysis.pure if source], Path(bundle.name, "licences"))
